// Exchanges within a wave, and how lanes reconverge for them.

// RUN: %cuda --offload-arch=sm_80 -O0 -emit-llvm -S %s -o %t.cuda.ll
// RUN: %hip --offload-arch=gfx942 -O0 -emit-llvm -S %s -o %t.hip0.ll
// RUN: %hip --offload-arch=gfx1100 -O3 -emit-llvm -S %s -o %t.hip3.ll
// DEFINE: %{launch} = --grid 1 --block 4 --arg buffer=i32:4 --print
// DEFINE: %{common} = %{launch} --kernel branches --kernel trips \
// DEFINE:   --kernel leaving
// RUN: %gpufix_sim %t.cuda.ll %t.hip0.ll %{common} | FileCheck %s
// RUN: %gpufix_sim %t.hip3.ll %{common} | FileCheck %s
// RUN: %gpufix_sim %t.cuda.ll %{launch} --kernel shuffles --kernel votes \
// RUN:   --kernel inactive --kernel outsideMask --kernel unmet \
// RUN:   | FileCheck %s --check-prefix=CUDA
// RUN: %gpufix_sim %t.hip0.ll %{launch} --kernel reads --kernel permutes \
// RUN:   --kernel inactive | FileCheck %s --check-prefix=HIP
// RUN: %gpufix_sim %t.hip0.ll %{launch} --block 100 --kernel wide \
// RUN:   | FileCheck %s --check-prefix=WAVE64
// RUN: %gpufix_sim %t.hip3.ll %{launch} --block 100 --kernel wide \
// RUN:   | FileCheck %s --check-prefix=WAVE32

#include "Inputs/kernels.h"

static NOINLINE int active() {
#ifdef __AMDGCN__
  return __builtin_amdgcn_ballot_w64(true);
#else
  return __gpufix_ballot(1);
#endif
}

// CHECK: branches: argument 0: 15005 15100 15005 15100
GLOBAL void branches(int *Out) {
  int T = threadId();
  int Inside = T % 2 ? 10 * active() : active();
  Out[T] = Inside + 1000 * active();
}

// Lanes that come to one call on different trips do not meet.
// CHECK-NEXT: trips: argument 0: 5 10 5 10
GLOBAL void trips(int *Out) {
  int T = threadId();
  for (volatile int I = 0; I < 2; I = I + 1)
    if (I == T % 2)
      Out[T] = active();
}

// CHECK-NEXT: leaving: argument 0: 1500 1514 1526 1534
GLOBAL void leaving(int *Out) {
  int T = threadId(), Sum = 0;
  for (int I = 0; I < T; ++I)
    Sum += active();
  Out[T] = Sum + 100 * active();
}
// CHECK-NEXT: exit 0

#ifdef __AMDGCN__
// HIP: reads: argument 0: 0 1030 1030 1030
GLOBAL void reads(int *Out) {
  int T = threadId();
  Out[T] = T ? 100 * __builtin_amdgcn_readfirstlane(10 * T) +
                   __builtin_amdgcn_readlane(10 * T, 3)
             : 0;
}

// The digits are gathered from the next lane, scattered to it, and swizzled.
// HIP-NEXT: permutes: argument 0: 202 311 424 33
GLOBAL void permutes(int *Out) {
  int T = threadId();
  Out[T] = 100 * __builtin_amdgcn_ds_bpermute(4 * (T + 1), T + 1) +
           10 * __builtin_amdgcn_ds_permute(4 * (T + 1), T + 1) +
           __builtin_amdgcn_ds_swizzle(T + 1, 0x041f);
}

// HIP: 'inactive': the runs differ
GLOBAL void inactive(int *Out) { *Out = __builtin_amdgcn_readlane(1, 9); }

// WAVE64: wide: argument 0: 35 64 36 64
// WAVE32: wide: argument 0: 3 96 4 32
GLOBAL void wide(int *Out) {
  int Lane = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
  int First = __builtin_amdgcn_readfirstlane(threadId());
  int Count = __builtin_popcountll(__builtin_amdgcn_ballot_w64(true));
  if (threadId() == 99) {
    Out[0] = Lane;
    Out[1] = First;
    Out[2] = Count;
    Out[3] = __builtin_amdgcn_wavefrontsize();
  }
}
#else
// The digits are up, down, butterfly and indexed, in segments of four.
// CUDA: shuffles: argument 0: 1233 1343 2413 3423
GLOBAL void shuffles(int *Out) {
  int T = threadId();
  Out[T] = 1000 * __nvvm_shfl_sync_up_i32(15, T + 1, 1, 0x1c00) +
           100 * __nvvm_shfl_sync_down_i32(15, T + 1, 1, 0x1c1f) +
           10 * __nvvm_shfl_sync_bfly_i32(15, T + 1, 2, 0x1c1f) +
           __nvvm_shfl_sync_idx_i32(15, T + 1, 6, 0x1c1f);
}

// CUDA-NEXT: votes: argument 0: 10 1 0 5
GLOBAL void votes(int *Out) {
  int T = threadId();
  Out[0] = __nvvm_vote_ballot_sync(15, T % 2);
  Out[1] = __nvvm_vote_any_sync(15, T == 3);
  Out[2] = __nvvm_vote_all_sync(15, T != 3) + __nvvm_vote_uni_sync(15, T);
  int Same = __nvvm_match_any_sync_i32(15, T % 2);
  if (T == 0)
    Out[3] = Same;
}

// CUDA: 'inactive': the runs differ
GLOBAL void inactive(int *Out) {
  *Out = __nvvm_shfl_sync_idx_i32(15, 1, 9, 31);
}

// CUDA: 'outsideMask': {{.*}} lane 3 is not in its own mask 0x7
GLOBAL void outsideMask(int *) { __nvvm_bar_warp_sync(7); }

// CUDA: 'unmet': {{.*}} not all lanes of the mask 0xf reach this operation
GLOBAL void unmet(int *) {
  if (threadId())
    __nvvm_bar_warp_sync(15);
  __syncthreads();
}
#endif
