// A write that only the optimizer can trace is reported, and one on a path that
// is never taken for the parameter is not.
// REQUIRES: llvm-20+
// RUN: not %cuda %with_plugin --offload-arch=sm_90 -O2 -S %s -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=gpufix:

#include "device.h"

struct Table {
  int entry[64];
};

static DEVICE int access(int *p, bool write) { return write ? ++*p : *p; }

GLOBAL void reads(const __attribute__((grid_constant)) Table table, int *out) {
  *out = access(const_cast<int *>(table.entry), false);
}

// CHECK: error: gpufix: in 'walks': a store writes to parameter 0
GLOBAL void walks(const __attribute__((grid_constant)) Table table, int *out) {
  for (int *p = const_cast<int *>(table.entry); *p != 0; ++p)
    *p = *out;
  *out = table.entry[out[1]];
}
