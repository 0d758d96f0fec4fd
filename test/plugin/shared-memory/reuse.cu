// DEFINE: %{flags} = %with_plugin -S -emit-llvm -Rpass=gpufix-shared-memory %s -o %t.ll
// RUN: %cuda --offload-arch=sm_80 -O2 -g %{flags} 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: %backend sm_80+ptx80 < %t.ll
// RUN: %hip --offload-arch=gfx942 -O2 %{flags} 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: %backend gfx942 < %t.ll
// RUN: FileCheck %s --check-prefix=SCOPES < %t.ll
// RUN: %cuda --offload-arch=sm_80 -O1 %{flags} 2>&1 | count 0

#include "short-names.h"

#define BUFFERS SHARED int A[256], B[256]

static DEVICE int exchange(int *Buffer, int X) {
  Buffer[LANE] = X;
  SYNC();
  return Buffer[LANE ^ 1];
}

static NOINLINE int exchangeAndWait(int *Buffer, int X) {
  X = exchange(Buffer, X);
  SYNC();
  return X;
}

// CHECK: remark: {{.*}}in 'phases': {{.*}} share 2048 bytes, instead of taking 4096
// SCOPES-LABEL: @phases(
// SCOPES: store i32 {{.*}} addrspace(3) {{.*}}!alias.scope {{.*}}!noalias
KERNEL phases(int *Data) {
  BUFFERS;
  SHARED int Large[512];
  int X = exchange(Large, Data[LANE]);
  SYNC();
  B[LANE] = X;
  Data[LANE] = exchange(A, X) + B[LANE ^ 2];
}

// CHECK: remark: {{.*}}in 'afterLoop': {{.*}} share 1024 bytes
KERNEL afterLoop(int *Data, int Trips) {
  BUFFERS;
  int X = Data[LANE];
  for (int I = 0; I < Trips; ++I) {
    X += exchange(A, X);
    SYNC();
  }
  Data[LANE] = exchange(B, X);
}

// CHECK: remark: {{.*}}in 'inCallee': {{.*}} share 1024 bytes
KERNEL inCallee(int *Data) {
  BUFFERS;
  Data[LANE] = exchangeAndWait(B, exchangeAndWait(A, Data[LANE]));
}

// CHECK: remark: {{.*}}in 'afterWait': {{.*}} share 1024 bytes
KERNEL afterWait(int *Data) {
  BUFFERS;
  __gpufix_copy_async(&A[LANE], &Data[LANE], 4, 4);
  __gpufix_copy_commit();
  __gpufix_copy_wait(0);
  int X = A[LANE];
  SYNC();
  Data[LANE] = exchange(B, X);
}

// CHECK: remark: {{.*}}in 'afterCheck': {{.*}} share 1024 bytes
KERNEL afterCheck(int *Data) {
  BUFFERS;
  if (Data[LANE] < 0)
    __builtin_trap();
  Data[LANE] = exchangeAndWait(B, exchangeAndWait(A, Data[LANE]));
}

// None of these may share.

KERNEL noBarrier(int *Data) {
  BUFFERS;
  Data[LANE] = exchange(B, exchange(A, Data[LANE]));
}

KERNEL someThreads(int *Data) {
  BUFFERS;
  int X = exchange(A, Data[LANE]);
  if (LANE < 64)
    SYNC();
  Data[LANE] = exchange(B, X);
}

// The first barrier keeps half of the waves a phase behind.
KERNEL staggered(int *Data) {
  BUFFERS;
  if (LANE >= 64)
    SYNC();
  Data[LANE] = exchangeAndWait(B, exchangeAndWait(A, Data[LANE]));
  if (LANE < 64)
    SYNC();
}

KERNEL skippedBarrier(int *Data, int Wait) {
  BUFFERS;
  int X = exchange(A, Data[LANE]);
  if (Wait)
    SYNC();
  Data[LANE] = exchange(B, X);
}

KERNEL sideBySide(int *Data) {
  BUFFERS;
  volatile int *First = A, *Second = B;
  if (LANE < 64) {
    First[LANE] = 1;
    Data[0] = First[Data[1]];
  } else {
    Second[LANE] = Data[2];
    Data[LANE] += Second[Data[3]] * 3;
  }
}

KERNEL carriedRound(int *Data, int Trips) {
  BUFFERS;
  for (int I = 0; I < Trips; ++I) {
    Data[LANE] += exchange(A, A[LANE] + 1);
    SYNC();
    Data[LANE] += exchange(B, I);
    SYNC();
  }
}

KERNEL escapes(int *Data, int **Kept) {
  BUFFERS;
  *Kept = A;
  int X = exchange(A, Data[LANE]);
  SYNC();
  Data[LANE] = exchange(B, X);
}

#ifdef __CUDA_ARCH__
KERNEL inFlight(int *Data) {
  BUFFERS;
  int X = exchange(A, Data[LANE]);
  SYNC();
  __gpufix_copy_async(&A[LANE], &Data[LANE], 4, 4);
  __gpufix_copy_commit();
  __gpufix_copy_wait(1);
  SYNC();
  Data[LANE] = exchange(B, X);
}
#endif
