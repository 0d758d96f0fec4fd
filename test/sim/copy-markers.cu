// RUN: %cuda --offload-arch=sm_80 -O0 -emit-llvm -S %s -o %t.cuda.ll
// RUN: %hip --offload-arch=gfx942 -O0 -emit-llvm -S %s -o %t.hip.ll
// DEFINE: %{launch} = --grid 2 --block 4 --arg buffer=i32:4
// RUN: %gpufix_sim %t.cuda.ll %t.hip.ll %{launch} --print --kernel tile \
// RUN:   --kernel own --kernel nothing | FileCheck %s
// RUN: %gpufix_sim %t.cuda.ll %{launch} --kernel noWait --kernel noBarrier \
// RUN:   --kernel pending --kernel disagree --kernel missed --kernel badPitch \
// RUN:   --kernel badAddress --kernel backwards \
// RUN:   | FileCheck %s --check-prefix=BAD

#include "Inputs/kernels.h"

alignas(16) DEVICE int In[8] = {1, 2, 3, 4, 5, 6, 7, 8};
alignas(16) SHARED int Tile[4];

static DEVICE void copyTile(int *Out, bool Wait, bool Barrier) {
  __gpufix_copy_tile(Tile, In + 1, 2, 8, 8, 16, 4);
  __gpufix_copy_commit();
  if (Wait)
    __gpufix_copy_wait(0);
  if (Barrier)
    __gpufix_barrier();
  Out[threadId()] = Tile[threadId()];
}

// CHECK: tile: argument 0: 2 3 6 7
GLOBAL void tile(int *Out) { copyTile(Out, true, true); }

static DEVICE void copyOwn() {
  __gpufix_copy_async(Tile + threadId(), In + 7 - threadId(), 4, 4);
  __gpufix_copy_commit();
}

// A count that is not a constant waits for all.
// CHECK-NEXT: own: argument 0: 8 7 6 5
GLOBAL void own(int *Out) {
  copyOwn();
  __gpufix_copy_wait(threadId());
  Out[threadId()] = Tile[threadId()];
}

// CHECK-NEXT: nothing:
GLOBAL void nothing(int *) {
  __gpufix_copy_async(nullptr, nullptr, -threadId(), 4);
}
// CHECK-NEXT: exit 0

// BAD: 'noWait': the runs differ
GLOBAL void noWait(int *Out) { copyTile(Out, false, true); }

// BAD: 'noBarrier': the runs differ
GLOBAL void noBarrier(int *Out) { copyTile(Out, true, false); }

// BAD: 'pending': the runs differ {{.*}} but 8 in the early run
GLOBAL void pending(int *Out) {
  copyOwn();
  __gpufix_copy_wait(1);
  Out[threadId()] = Tile[threadId()];
}

// BAD: 'disagree': {{.*}} __gpufix_copy_tile's rows is
GLOBAL void disagree(int *) {
  __gpufix_copy_tile(Tile, In, threadId(), 4, 4, 4, 4);
}

// BAD: 'missed': {{.*}} thread (0,0,0): the thread misses this
GLOBAL void missed(int *Out) {
  if (threadId())
    copyTile(Out, false, false);
}

// BAD: 'badPitch': {{.*}} align of 8 does not divide its size or pitch of 12
GLOBAL void badPitch(int *) { __gpufix_copy_tile(Tile, In, 2, 8, 8, 12, 8); }

// BAD: 'badAddress': {{.*}} read with alignment 8 at offset 4 of '@In'
GLOBAL void badAddress(int *) { __gpufix_copy_async(Tile, In + 1, 8, 8); }

// BAD: 'backwards': {{.*}} wrong address space: read of '@Tile' as global
GLOBAL void backwards(int *Out) { __gpufix_copy_async(Out, Tile, 4, 4); }
// BAD: exit 1
