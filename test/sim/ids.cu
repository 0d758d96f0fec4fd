// The markers and each vendor's own registers agree, from -O0 and from -O3.

// RUN: %cuda --offload-arch=sm_80 -O0 -emit-llvm -c %s -o %t.cuda.bc
// RUN: %hip --offload-arch=gfx942 -O0 -emit-llvm -S %s -o %t.hip0.ll
// RUN: %hip --offload-arch=gfx1100 -O3 -emit-llvm -S %s -o %t.hip3.ll
// DEFINE: %{launch} = --grid 2,3,4 --block 5,6,7 --arg buffer=i32:4 \
// DEFINE:   --print --kernel markers --kernel registers
// RUN: %gpufix_sim %t.cuda.bc %t.hip0.ll %{launch} | FileCheck %s
// RUN: %gpufix_sim %t.hip3.ll %{launch} | FileCheck %s
// CHECK: markers: argument 0: 432 123 567 234
// CHECK: registers: argument 0: 432 123 567 234
// CHECK: exit 0

// RUN: %gpufix_sim %t.cuda.bc --grid 1 --block 3 --kernel annotated \
// RUN:   | FileCheck %s --check-prefix=SHAPE
// SHAPE: contradicts the kernel's gpufix.workgroup-size of 4,1,1

#include "Inputs/kernels.h"

extern "C" {}

#define DIGITS(X, Y, Z) (100 * (X) + 10 * (Y) + (Z))
#define MARKER(NAME) DIGITS(NAME(0), NAME(1), NAME(2))
#define REGISTER(NAME) DIGITS(NAME##_x(), NAME##_y(), NAME##_z())

struct Ids {
  int Thread, Workgroup, Size, Count;
};

static DEVICE void report(Ids *Out, Ids Own) {
  if (Own.Thread == 432 && Own.Workgroup == 123)
    *Out = Own;
}

GLOBAL void markers(Ids *Out) {
  report(Out,
         {MARKER(__gpufix_thread_id), MARKER(__gpufix_workgroup_id),
          MARKER(__gpufix_workgroup_size), MARKER(__gpufix_workgroup_count)});
}

GLOBAL void registers(Ids *Out) {
  Ids Own;
#ifdef __AMDGCN__
  Own.Thread = REGISTER(__builtin_amdgcn_workitem_id);
  Own.Workgroup = REGISTER(__builtin_amdgcn_workgroup_id);
  Own.Size = REGISTER(__builtin_amdgcn_workgroup_size);
  const int *Hidden = (const int *)__builtin_amdgcn_implicitarg_ptr();
  Own.Count = DIGITS(Hidden[0], Hidden[1], __builtin_amdgcn_grid_size_z() / 7);
#else
  Own.Thread = REGISTER(__nvvm_read_ptx_sreg_tid);
  Own.Workgroup = REGISTER(__nvvm_read_ptx_sreg_ctaid);
  Own.Size = REGISTER(__nvvm_read_ptx_sreg_ntid);
  Own.Count = REGISTER(__nvvm_read_ptx_sreg_nctaid);
#endif
  report(Out, Own);
}

GLOBAL __attribute__((annotate("gpufix.workgroup-size=4,1,1"))) void
annotated() {}
