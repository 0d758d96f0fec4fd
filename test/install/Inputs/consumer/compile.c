#include <gpufix/compile.h>
#include <string.h>

int main(void) {
  const char *ir = "define void @k() \"gpufix.kernel\" { ret void }";
  gpufix_compilation *made =
      gpufix_compile(ir, strlen(ir), "gfx942", 3, NULL, GPUFIX_OUTPUT_LOADABLE);
  const void *code = gpufix_compilation_code(made, NULL);
  int is_wrong = !code || memcmp(code, "\177ELF", 4) != 0;
  gpufix_compilation_free(made);
  return is_wrong;
}
