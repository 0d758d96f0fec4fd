// In whole warps, a reduction has no more SASS instructions than one written
// with CUDA's intrinsics. The other kernels show what each doubt costs.
// REQUIRES: ptxas
// RUN: %cuda %with_plugin -O3 -S --offload-arch=sm_80 %s -o %t.ptx
// RUN: ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: python3 %S/Inputs/sass_cost.py %t.cubin | FileCheck %s
// CHECK: marker_add_f32

#include "device.h"

// What __shfl_xor_sync comes to.
template <typename T> static DEVICE T readPartner(T value, int mask) {
  int words[sizeof(T) / 4];
  __builtin_memcpy(words, &value, sizeof(T));
  for (int &word : words)
    word = __nvvm_shfl_sync_bfly_i32(-1, word, mask, 31);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}

#define STEP_add(a, b) ((a) + (b))
#define STEP_min __builtin_elementwise_min
#define STEP_max __builtin_elementwise_max
#define OWN data[__gpufix_thread_id(0)]
#define WHOLE GLOBAL __attribute__((annotate("gpufix.workgroup-size=64"))) void

#define BY_SHUFFLES(op, name, T)                                               \
  WHOLE marker_##op##_##name(T data[]) {                                       \
    OWN = __gpufix_reduce_##op##_##name(OWN);                                  \
  }                                                                            \
  WHOLE cuda_##op##_##name(T data[]) {                                         \
    T all = OWN;                                                               \
    for (int mask = 16; mask != 0; mask /= 2)                                  \
      all = STEP_##op(all, readPartner(all, mask));                            \
    OWN = all;                                                                 \
  }

// redux needs no stated size.
#define KERNELS(op)                                                            \
  BY_SHUFFLES(op, f32, float)                                                  \
  BY_SHUFFLES(op, f64, double)                                                 \
  BY_SHUFFLES(op, i64, long long)                                              \
  GLOBAL void marker_##op##_i32(int *data) {                                   \
    OWN = __gpufix_reduce_##op##_i32(OWN);                                     \
  }                                                                            \
  GLOBAL void cuda_##op##_i32(int *data) {                                     \
    OWN = __nvvm_redux_sync_##op(OWN, -1);                                     \
  }

KERNELS(add)
KERNELS(min)
KERNELS(max)

GLOBAL void no_reduction(float *data) { OWN = OWN + 1; }

GLOBAL void no_stated_size(float *data) { OWN = __gpufix_reduce_add_f32(OWN); }

WHOLE some_return(float *data, int count) {
  if (__gpufix_thread_id(0) < count)
    OWN = __gpufix_reduce_add_f32(OWN);
}
