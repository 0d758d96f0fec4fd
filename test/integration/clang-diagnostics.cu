// RUN: %cuda %with_plugin --offload-arch=sm_90 -O2 -S %s -o /dev/null -Rpass=gpufix -Rpass-missed=gpufix 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: %cuda %with_plugin --offload-arch=sm_90 -O2 -S %s -o /dev/null 2>&1 | count 0

// Errors from early and late passes come together, and clang's back end survives.
// RUN: not %cuda %with_plugin --offload-arch=sm_90 -O2 -g -DWRONG -S %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ERROR --implicit-check-not='Stack dump'

// RUN: not %cuda %with_plugin --offload-arch=sm_90 %if !llvm-22+ %{ -fplugin=%plugin %} -mllvm -gpufix-options=fast -S %s -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OPTION
// OPTION: error: gpufix: unknown option 'fast' in -gpufix-options

#include "device.h"

struct Table {
  int entry[64];
};

// REMARK: clang-diagnostics.cu:[[@LINE+1]]:{{.*}} remark: gpufix: in 'reads': parameter 0{{.*}} is never written, and is now a grid_constant [-Rpass=gpufix-kernel-args]
GLOBAL void reads(Table table, int *out) { *out = table.entry[*out]; }

// REMARK: remark: gpufix: in 'writes': parameter 0{{.*}} is not made a grid_constant: a store may write to it [-Rpass-missed=gpufix-kernel-args]
GLOBAL void writes(Table table, int *out) {
  table.entry[out[0]] = 1;
  *out = table.entry[out[1]];
}

#ifdef WRONG
GLOBAL void wrong(int *out) {
  // ERROR: error: {{.*}}clang-diagnostics.cu:[[@LINE+1]]:10: gpufix: in 'wrong': a call to '__gpufix_thread_id' asks for dimension 3
  *out = __gpufix_thread_id(3);
  // ERROR: error: {{.*}}clang-diagnostics.cu:[[@LINE+1]]:3: gpufix: in 'wrong': a call to '__gpufix_copy_wait' leaves -1 groups pending
  __gpufix_copy_wait(-1);
}
#endif
