// CUDA lets a number be a __grid_constant__, and clang marks it with no byval.
// REQUIRES: llvm-20+
// RUN: %cuda %with_plugin --offload-arch=sm_90 -O2 -S %s -o - | FileCheck %s
// CHECK: .entry k(

#include "device.h"

GLOBAL void k(const __attribute__((grid_constant)) int n, int *out) {
  *out = n;
}
