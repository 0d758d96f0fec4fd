// RUN: %cuda --offload-arch=sm_80 %with_plugin -O3 -S -emit-llvm %s -o %t.ll
// RUN: FileCheck %s --implicit-check-not='add nsw i64' < %t.ll
// RUN: %backend sm_80 < %t.ll | FileCheck %s --check-prefix=PTX
// RUN: %agree %s --chips sm_80 --blocks 3,1,1 -- --grid 1 --arg buffer=i32:256 --arg buffer=i32:3 --arg i32=-2

#include "device.h"

__attribute__((shared)) unsigned tile[256];

// The base is negative in two threads, so their unsigned sums wrap.
template <unsigned Count, bool IsShared, unsigned Bases = 1>
__attribute__((device, always_inline)) static void
gather(const unsigned *in, unsigned *out, unsigned shift) {
  unsigned thread = __gpufix_thread_id(0), hash = 0;
#pragma nounroll
  for (unsigned i = thread; i < 256; i += 3)
    tile[i] = in[i] + i;
  __gpufix_barrier();
#pragma unroll
  for (unsigned i = 1; i <= Count; ++i) {
    unsigned base = (thread + shift) ^ (i % Bases);
    hash = hash * 31 ^ (IsShared ? tile : in)[base + i * 16];
  }
  out[thread] = hash;
}

#define KERNEL(name, ...)                                                      \
  extern "C" __attribute__((global)) void name(const unsigned *in,             \
                                               unsigned *out, int shift) {     \
    gather<__VA_ARGS__>(in, out, shift);                                       \
  }

// CHECK-LABEL: @neighbours(
// CHECK-COUNT-8: add nsw i64
// PTX-LABEL: .entry neighbours(
// PTX: ld.shared{{.*}} [[[ADDRESS:%rd[0-9]+]]+64]
// PTX: ld.shared{{.*}} [[[ADDRESS]]+512]
KERNEL(neighbours, 8, true)

// CHECK-LABEL: @few(
KERNEL(few, 7, true)

// CHECK-LABEL: @a_base_each(
KERNEL(a_base_each, 8, true, 8)

// An array in global memory may have more than 2^31 elements.
// CHECK-LABEL: @global_memory(
KERNEL(global_memory, 8, false)
