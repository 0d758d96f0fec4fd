// A module takes the manifest that gpufix wrote for it, however odd its
// parameters are, and the stored sample of version 1.
// REQUIRES: cuda-headers, hip-headers
// RUN: %{build}
// DEFINE: %{samples} = %root/test/plugin/manifest
// DEFINE: %{compile} = gpufix compile -O0 --options manifest=%t.json

// RUN: %{compile} %{samples}/format.ll --arch sm_90 -o %t.ptx
// RUN: env IMAGE=%t.ptx %t.cuda %t.json
// RUN: env IMAGE=%t.ptx %t.cuda %{samples}/Inputs/version-1.json
// RUN: %{compile} %{samples}/layouts.ll --arch sm_90 -o %t.ptx
// RUN: env IMAGE=%t.ptx %t.cuda %t.json
// RUN: %{compile} %{samples}/layouts.ll --arch gfx90a -o %t.hsaco
// RUN: env IMAGE=%t.hsaco GPUFIX_BACKEND=hip %t.hip %t.json

#include "check.h"

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  gpufix_module *module = load_module();
  OK(gpufix_module_set_manifest(module, image, read_file(argv[1])));
}
