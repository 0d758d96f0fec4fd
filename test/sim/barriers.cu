// RUN: %cuda --offload-arch=sm_80 -O0 -emit-llvm -S %s -o %t.ll
// DEFINE: %{sim} = %gpufix_sim %t.ll --grid 1 --block 70 --arg buffer=i32:3
// RUN: %{sim} --print --kernel ordered --kernel reductions --kernel counted \
// RUN:   --kernel spins | FileCheck %s
// RUN: %{sim} --kernel racy --kernel exits --kernel apart \
// RUN:   --kernel spinsForever --max-steps 10000 \
// RUN:   | FileCheck %s --check-prefix=BAD

#include "Inputs/kernels.h"

static DEVICE void reverse(int *Out, bool Synchronize) {
  SHARED int Cells[70];
  int T = threadId();
  Cells[T] = T;
  if (Synchronize)
    __gpufix_barrier();
  if (T < 3)
    Out[T] = Cells[69 - T];
}

// CHECK: ordered: argument 0: 69 68 67
GLOBAL void ordered(int *Out) { reverse(Out, true); }

// CHECK-NEXT: reductions: argument 0: 24 0 1
GLOBAL void reductions(int *Out) {
  Out[0] = __nvvm_bar0_popc(threadId() % 3 == 0);
  Out[1] = __nvvm_bar0_and(threadId() != 69);
  Out[2] = __nvvm_bar0_or(threadId() == 69);
}

// The first and the partial warp meet, at different instructions.
// CHECK-NEXT: counted: argument 0: 5 5 5
GLOBAL void counted(int *Out) {
  SHARED int Cell;
  int T = threadId();
  if (T >= 64) {
    Cell = 5;
    __nvvm_barrier_sync_cnt(1, 64);
  } else if (T < 32) {
    __nvvm_barrier_sync_cnt(1, 64);
    Out[T % 3] = Cell;
  }
}

// The threads take turns, from the last to the first.
// CHECK-NEXT: spins: argument 0: 2 1 0
GLOBAL void spins(int *Out) {
  SHARED int Turn;
  Turn = 69;
  __syncthreads();
  int T = threadId();
  while (__atomic_load_n(&Turn, __ATOMIC_ACQUIRE) != T) {
  }
  Out[2 - T % 3] = T;
  __atomic_fetch_sub(&Turn, 1, __ATOMIC_RELEASE);
}
// CHECK-NEXT: exit 0

// BAD: 'racy': the runs differ at argument 0, element 0
GLOBAL void racy(int *Out) { reverse(Out, false); }

// BAD: 'exits': {{.*}} not all threads reach this barrier: thread (5,0,0) has
GLOBAL void exits(int *Out) { reverse(Out, threadId() != 5); }

// BAD: 'apart': {{.*}} not all threads reach this barrier: {{.*}} at another
GLOBAL void apart(int *Out) {
  if (threadId() < 32)
    reverse(Out, true);
  else
    reverse(Out + 1, true);
}

// BAD: 'spinsForever': {{.*}} has not ended after 10000
GLOBAL void spinsForever(volatile int *Out) {
  *Out = 0;
  while (!*Out) {
  }
}
// BAD: exit 1
