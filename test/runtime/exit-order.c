// MLIR unloads its modules in a destructor, which runs after those of a driver
// that was opened from a constructor.
// REQUIRES: cuda-headers
// RUN: mkdir -p %t.lib && clang++ -shared -fPIC %S/Inputs/mortal-hip.cpp -o %t.lib/libamdhip64.so.7
// RUN: clang %s %with_runtime -o %t
// RUN: env GPUFIX_BACKEND=hip LD_LIBRARY_PATH=%t.lib %t | FileCheck %s

// CHECK: HIP unloads
// CHECK-NEXT: HIP has ended
// CHECK-NEXT: unloaded

#include "gpufix/compat.h"
#include <stdio.h>

static void *module;

__attribute__((constructor)) static void load(void) {
  module = mgpuModuleLoad("image", 5);
}

__attribute__((destructor)) static void unload(void) {
  mgpuModuleUnload(module);
  puts("unloaded");
}

int main(void) { mgpuModuleUnload(mgpuModuleLoad("image", 5)); }
