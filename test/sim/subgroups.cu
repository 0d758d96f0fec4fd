// The subgroup markers, their width, and how NVIDIA's lanes stay apart.

// RUN: %cuda --offload-arch=sm_80 -O0 -emit-llvm -S %s -o %t.cuda.ll
// RUN: %hip --offload-arch=gfx942 -O0 -emit-llvm -S %s -o %t.hip.ll
// RUN: sed '/^target /d; s/"target-[a-z]*"="[^"]*"//g' %t.cuda.ll > %t.neutral.ll
// RUN: sed 's/sm_80/sm_60/' %t.cuda.ll > %t.sm60.ll
// RUN: sed 's/gfx942/gfx1100/; s/wavefrontsize64/wavefrontsize32/' %t.hip.ll \
// RUN:   > %t.gfx11.ll
// DEFINE: %{launch} = --grid 1 --block 6 --arg buffer=i32:6 --print
// RUN: %gpufix_sim %t.cuda.ll %t.hip.ll %{launch} --kernel ballots \
// RUN:   --kernel shuffles --kernel integers --kernel floats | FileCheck %s
// RUN: %gpufix_sim %t.cuda.ll %t.hip.ll %{launch} --block 8,5 --kernel width \
// RUN:   --kernel needs64 | FileCheck %s --check-prefix=UNLIKE
// RUN: %gpufix_sim %t.neutral.ll %t.hip.ll %{launch} --block 8,5 \
// RUN:   --kernel width | FileCheck %s --check-prefix=ADOPTED
// RUN: %gpufix_sim %t.neutral.ll %t.gfx11.ll %{launch} --kernel needs64 \
// RUN:   | FileCheck %s --check-prefix=UNSELECTED
// RUN: %gpufix_sim %t.gfx11.ll %{launch} --kernel needs64 \
// RUN:   | FileCheck %s --check-prefix=STATED
// DEFINE: %{warp} = %{launch} --kernel redux --kernel trusting \
// DEFINE:   --kernel synchronized --kernel absent
// RUN: %gpufix_sim %t.cuda.ll %{warp} | FileCheck %s --check-prefix=SM80
// RUN: %gpufix_sim %t.sm60.ll %{warp} | FileCheck %s --check-prefix=SM60

#include "Inputs/kernels.h"

// CHECK: ballots: argument 0: 6300 6334 6300 6334 6300 6334
GLOBAL void ballots(int *Out) {
  int T = threadId();
  int Odd = T % 2 ? __gpufix_ballot(T != 3) : 0;
  Out[T] = Odd + 100 * __gpufix_ballot(1);
}

// CHECK-NEXT: shuffles: argument 0: 11 12 13 0 1 1
GLOBAL void shuffles(int *Out) {
  int T = threadId();
  Out[T] = T < 4 ? __gpufix_shuffle_i64((10LL + T) << 32, T + 65) >> 32
                 : __gpufix_shuffle_f64(T / 4.0, 4);
}

// CHECK-NEXT: integers: argument 0: 15 -2 3 -2147483648 3 -3
GLOBAL void integers(int *Out) {
  int T = threadId();
  Out[0] = __gpufix_reduce_add_i32(T);
  Out[1] = __gpufix_reduce_min_i32(T - 2);
  Out[2] = __gpufix_reduce_max_i32(T - 2);
  Out[3] = __gpufix_reduce_add_i32(1 << 30);
  Out[4] = __gpufix_reduce_add_i64(1LL << 31) >> 32;
  Out[5] = __gpufix_reduce_min_i64((T - 3) * (1LL << 32)) >> 32;
}

// The tree loses two ones, where a sum from the left would lose one.
// CHECK-NEXT: floats: argument 0: 2 4 1 5 1 1
GLOBAL void floats(int *Out) {
  int T = threadId();
  float X = T == 0 ? 1e8F : T == 2 ? -1e8F : 1, NaN = __builtin_nanf("");
  Out[0] = __gpufix_reduce_add_f32(X);
  Out[1] = __gpufix_reduce_add_f64(X);
  Out[2] = __gpufix_reduce_min_f32(T ? T : NaN);
  Out[3] = __gpufix_reduce_max_f64(T == 1 ? NaN : T);
  Out[4] = __builtin_isnan(__gpufix_reduce_max_f32(NaN));
  Out[5] = 1 / __gpufix_reduce_add_f32(-0.0F) < 0;
}
// CHECK-NEXT: exit 0

// UNLIKE: width: argument 0: 7 32 8
// UNLIKE: the modules differ at argument 0, element 0
// UNLIKE-NEXT: which has 32 lanes in the first module and 64 in the second
// ADOPTED: width: argument 0: 39 64 40
// ADOPTED-NEXT: exit 0
GLOBAL void width(int *Out) {
  int Count = __gpufix_reduce_add_i32(1);
  if (threadId() == 7 && __gpufix_thread_id(1) == 4) {
    Out[0] = __gpufix_lane_id();
    Out[1] = __gpufix_subgroup_size();
    Out[2] = Count;
  }
}

// UNLIKE: has no subgroups of the kernel's gpufix.subgroup-size of 64
// UNSELECTED: needs subgroups of 64 lanes, but is built for 32
// STATED: needs64: argument 0: 64
GLOBAL GPUFIX_SUBGROUP_SIZE(64) void needs64(int *Out) {
  *Out = __gpufix_subgroup_size();
}

#ifdef __NVPTX__
// SM80: redux: argument 0: 12 -1 -1 6 1 6
// SM60: 'redux': {{.*}} sm_60 does not have llvm.nvvm.redux.sync
GLOBAL void redux(int *Out) {
  int T = threadId();
  if (T >= 3) {
    Out[0] = __nvvm_redux_sync_add(T, 0x38);
    Out[1] = __nvvm_redux_sync_min(T - 4, 0x38);
    Out[2] = __nvvm_redux_sync_umax(T - 4, 0x38);
  } else {
    Out[3] = __nvvm_redux_sync_or(2 * T, 7);
    Out[4] = __nvvm_redux_sync_and(2 * T + 1, 7);
    Out[5] = __nvvm_redux_sync_xor(T * T + 1, 7);
  }
}

// SM80: 'trusting': the runs differ at argument 0, element 0: 63 {{.*}} but 21
// SM60-NOT: 'trusting'
GLOBAL void trusting(int *Out) {
  if (threadId() % 2)
    Out[threadId()] = 0;
  Out[threadId()] = __nvvm_activemask();
}

// SM80-NEXT: activemask is trusted after divergence
// SM80-NEXT: synchronized: argument 0: 6363 6363 6363 6363 6363 6363
// SM80-NOT: 'synchronized'
GLOBAL void synchronized(int *Out) {
  int T = threadId();
  if (T % 2)
    Out[T] = 0;
  __nvvm_bar_warp_sync(63);
  Out[T] = __nvvm_activemask();
  if (T < 2)
    Out[T] = 63;
  __syncthreads();
  Out[T] += 100 * __nvvm_activemask();
}

// SM80: 'absent': {{.*}} not all lanes of the mask 0x3f reach this operation
// SM60: 'absent'
GLOBAL void absent(int *Out) {
  if (threadId())
    *Out = __nvvm_redux_sync_add(1, 63);
  __syncthreads();
}
#endif
