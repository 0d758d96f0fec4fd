#include <gpufix/compile.h>
#include <stdio.h>
#include <string.h>

static const char ir[] = "define void @fill(ptr %out) \"gpufix.kernel\" {\n"
                         "  store i32 7, ptr %out\n"
                         "  ret void\n"
                         "}\n";

int main(void) {
  gpufix_compilation *made =
      gpufix_compile(ir, strlen(ir), "sm_90", 3, NULL, GPUFIX_OUTPUT_LOADABLE);
  fputs(gpufix_compilation_diagnostics(made), stderr);
  size_t bytes;
  const void *code = gpufix_compilation_code(made, &bytes);
  if (code) {
    fwrite(code, 1, bytes, stdout);
    fputs(gpufix_compilation_manifest(made), stdout);
  }
  gpufix_compilation_free(made);
  return code ? 0 : 1;
}
