// RUN: %cuda --offload-arch=sm_80 %with_plugin -O3 -DMATRICES -S -emit-llvm %s -o %t.ll
// RUN: FileCheck %s --implicit-check-not=' asm "' < %t.ll
// RUN: %backend sm_80 < %t.ll
// A second run finds no counter left.
// RUN: %opt -passes=gpufix -S %t.ll | FileCheck %s --implicit-check-not=' asm "'
// RUN: %hip --offload-arch=gfx942 %with_plugin -O3 -S -emit-llvm %s -o - | not grep ' asm "'
// RUN: %agree %s --chips sm_80 --blocks 3,1,1 -- --grid 1 --arg buffer=i32:256 --arg buffer=i32:3 --arg i32=3

#include "device.h"

template <typename Index, int Sums, int Rows>
__attribute__((device, always_inline)) static void
fold(const unsigned *in, unsigned *out, Index n) {
  unsigned sum[Sums] = {};
#pragma nounroll
  for (Index i = 0; i < n; ++i)
#pragma unroll
    for (int s = 0; s < 48; ++s)
      sum[s % Sums] = (sum[s % Sums] ^ s) * 5 + in[s % Rows * n + i];
  unsigned hash = 0;
#pragma unroll
  for (unsigned part : sum)
    hash = hash * 31 ^ part;
  *out = hash;
}

#define KERNEL(name, ...)                                                      \
  extern "C" __attribute__((global)) void name(const unsigned *in,             \
                                               unsigned *out, int n) {         \
    fold<__VA_ARGS__>(in + __gpufix_thread_id(0), out + __gpufix_thread_id(0), \
                      n);                                                      \
  }

// CHECK-LABEL: @crowded(
// CHECK: call i32 asm "", "=r,0"(i32
KERNEL(crowded, int, 32, 6)

// CHECK-LABEL: @wide_index(
// CHECK: call i64 asm "", "=l,0"(i64
KERNEL(wide_index, long, 32, 6)

// CHECK-LABEL: @registers_to_spare(
KERNEL(registers_to_spare, int, 4, 6)

// CHECK-LABEL: @one_address(
KERNEL(one_address, int, 32, 1)

// A long loop is crowded with fewer sums.
// CHECK-LABEL: @long_loop(
// CHECK: call i32 asm "", "=r,0"(i32
KERNEL(long_loop, int, 18, 3)

#ifdef MATRICES
// The addresses of an intrinsic's loads get counters too.
// CHECK-LABEL: @matrices(
// CHECK: call i64 asm "", "=l,0"(i64
extern "C" __attribute__((global)) void matrices(const int *a, const int *b,
                                                 float *out, long n) {
  float sums[3][8] = {};
#pragma nounroll
  for (long i = 0; i < n; ++i)
#pragma unroll
    for (int s = 0; s < 3; ++s) {
      int left[8], right[8];
      __hmma_m16n16k16_ld_a(left, a + s * n + i * 8, 16, 0);
      __hmma_m16n16k16_ld_b(right, b + s * n + i * 8, 16, 0);
      __hmma_m16n16k16_mma_f32f32(sums[s], left, right, sums[s], 0, 0);
    }
#pragma unroll
  for (int s = 0; s < 3; ++s)
    __hmma_m16n16k16_st_c_f32(out + s * 256, sums[s], 16, 0);
}
#endif
