// RUN: %cuda --offload-arch=sm_80 -O3 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=STOCK
// RUN: %hip --offload-arch=gfx942 %with_plugin -O0 -c -emit-llvm %s -o %t 2>&1 | FileCheck %s --check-prefix=WARN --implicit-check-not=warning:
// RUN: %cuda --offload-arch=sm_80 %with_plugin -O3 -S -emit-llvm %s -o - | FileCheck %s

#include "short-names.h"

// WARN: warning: {{.*}}parameter 0 {{.*}}of 'broadcast' is noalias (restrict), but it is written, and read here after a barrier
// STOCK-LABEL: @broadcast(
// STOCK: barrier
// STOCK-NOT: load
// STOCK: ret void
// CHECK-LABEL: @broadcast(
// CHECK: barrier
// CHECK: load i32
KERNEL broadcast(int *__restrict Cell, int *__restrict Out) {
  int Before = *Cell;
  SYNC();
  if (LANE == 0)
    *Cell = 42;
  SYNC();
  Out[LANE] = Before + *Cell;
}

// CHECK-LABEL: @usual(ptr noalias {{.*}}, ptr noalias
KERNEL usual(const int *__restrict In, int *__restrict Out) {
  int X = In[LANE];
  SYNC();
  Out[LANE] += X + In[0];
}

// Each thread has its own elements, so there is nothing to warn of.
KERNEL accumulate(int *__restrict Out, int Count) {
  for (int I = LANE; I < Count; I += 64) {
    SYNC();
    Out[I] += I;
  }
}
