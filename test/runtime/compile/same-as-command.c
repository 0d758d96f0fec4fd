// The library's code and manifest are the command's, byte for byte.
//
// The command is slow under the sanitizers.
// UNSUPPORTED: sanitized
// RUN: clang -D_GNU_SOURCE -pthread %s %with_compile -o %t
// DEFINE: %{same} = bash %S/Inputs/same-as-command %t
// RUN: %{same} %root/docs/examples/tile-copy.ll sm_90+ptx80 3 '' ptx
// RUN: %{same} %root/docs/examples/tile-copy.ll gfx942:xnack- 3 '' hsaco
// RUN: %{same} %root/docs/examples/matmul.ll gfx1100 2 assume-noalias s
// RUN: %{same} %root/docs/examples/matmul.ll sm_80 0 '' ll
//
// IR that AMDGPU's verifier rejects, and that states a mode:
// RUN: %{same} %S/Inputs/unverified.ll gfx90a 1 '' hsaco
//
// A CPU's bitcode, with debug info:
// RUN: clang -O1 -g -c -emit-llvm %S/Inputs/scale.c -o %t.bc
// RUN: %{same} %t.bc sm_80 3 kernel=scale ptx
// RUN: %{same} %t.bc gfx942 3 kernel=scale hsaco

#include "Inputs/compiling.h"

// Writes the code to stdout, and the manifest to stderr.
int main(int argc, char **argv) {
  EXPECT(argc == 6);
  gpufix_output output = !strcmp(argv[5], "ll")  ? GPUFIX_OUTPUT_IR
                         : !strcmp(argv[5], "s") ? GPUFIX_OUTPUT_ASSEMBLY
                                                 : GPUFIX_OUTPUT_LOADABLE;
  size_t bytes = read_input(argv[1]);
  gpufix_compilation *made =
      gpufix_compile(input, bytes, argv[2], argv[3][0] - '0', argv[4], output);
  const char *code = gpufix_compilation_code(made, &bytes);
  if (code) {
    EXPECT(!code[bytes] && fwrite(code, 1, bytes, stdout) == bytes);
    fputs(gpufix_compilation_manifest(made), stderr);
  }
  EXPECT(ends(made, true, ""));
}
