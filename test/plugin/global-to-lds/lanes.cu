// One thread's copy is a direct load only where the lanes are proved to fit.
// REQUIRES: llvm-21+
// RUN: %hip %with_plugin --offload-arch=gfx950 -O2 -S -emit-llvm %s -o %t && FileCheck %s < %t
// RUN: %backend gfx950 < %t
// RUN: %hip %with_plugin --offload-arch=gfx950 -O0 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=O0

#include "device.h"

#define SHAPE(X) __attribute__((annotate("gpufix.workgroup-size=" X)))

static __attribute__((shared, aligned(16))) float tile[8192];

// CHECK-LABEL: @in_order(
// CHECK: @llvm.amdgcn.global.load.lds({{.*}}, i32 16, i32 0, i32 0)
// O0-LABEL: @in_order(
// O0: @llvm.amdgcn.global.load.lds({{.*}}, i32 16, i32 0, i32 0)
GLOBAL SHAPE("128,1,1") void in_order(const float *in) {
  int t = __gpufix_thread_id(0);
  __gpufix_copy_async(tile + (4 * t), in + (40 * t), 16, 16);
}

// CHECK-LABEL: @rows_in_a_loop(
// CHECK: @llvm.amdgcn.global.load.lds({{.*}}, i32 4, i32 0, i32 0)
GLOBAL SHAPE("16,8,1") void rows_in_a_loop(const float *in, int n) {
  for (int i = (16 * __gpufix_thread_id(1)) + __gpufix_thread_id(0); i < n;
       i += 128)
    __gpufix_copy_async(tile + i, in + i, 4, 4);
}

// CHECK-LABEL: @same_for_each_row(
// CHECK-NOT: load.lds
GLOBAL SHAPE("16,8,1") void same_for_each_row(const float *in) {
  __gpufix_copy_async(tile + __gpufix_thread_id(0), in, 4, 4);
}

// CHECK-LABEL: @unknown_shape(
// CHECK-NOT: load.lds
GLOBAL void unknown_shape(const float *in) {
  __gpufix_copy_async(tile + __gpufix_thread_id(0), in, 4, 4);
}

// CHECK-LABEL: @strided(
// CHECK-NOT: load.lds
GLOBAL SHAPE("64,1,1") void strided(const float *in) {
  __gpufix_copy_async(tile + (2 * __gpufix_thread_id(0)), in, 4, 4);
}

// CHECK-LABEL: @loaded_offset(
// CHECK-NOT: load.lds
GLOBAL SHAPE("64,1,1") void loaded_offset(const float *in, const int *offsets) {
  int t = __gpufix_thread_id(0);
  __gpufix_copy_async(tile + offsets[t] + t, in, 4, 4);
}

// Lane 0's address would lie below the tile.
// CHECK-LABEL: @base_below_zero(
// CHECK-NOT: load.lds
// CHECK: ret void
GLOBAL SHAPE("64,1,1") void base_below_zero(const float *in) {
  int t = __gpufix_thread_id(0);
  if (t >= 8)
    __gpufix_copy_async(tile + t - 8, in, 4, 4);
}

// CHECK-LABEL: @three_words(
// CHECK: @llvm.amdgcn.global.load.lds({{.*}}, i32 12, i32 0, i32 0)
GLOBAL SHAPE("64,1,1") void three_words(const float *in) {
  __gpufix_copy_async(tile + (4 * __gpufix_thread_id(0)), in, 12, 4);
}

// CHECK-LABEL: @tail_in_a_buffer(
// CHECK: @llvm.amdgcn.global.load.lds({{.*}}, i32 16, i32 0, i32 0)
GLOBAL SHAPE("64,1,1") void tail_in_a_buffer(const float *in, int n) {
  int t = __gpufix_thread_id(0);
  if (t < n)
    __gpufix_copy_async(tile + (4 * t) + (256 * n), in, 16, 16);
}
