// The CPU's optimizer copies or merges a subgroup call, unless it is convergent.
// RUN: clang -O2 -c -emit-llvm -I%root/runtime/include %s -o %t.bc
// RUN: %opt -passes='gpufix-interface<device-code;kernel=guarded;arch=gfx1100>' -S %t.bc | FileCheck %s
// RUN: not %opt -passes='gpufix-interface<device-code;kernel=copied;arch=gfx1100>' -disable-output %t.bc 2>&1 \
// RUN:   | FileCheck %s --check-prefix=COPIED
// RUN: clang -O2 -fconvergent-functions -c -emit-llvm -I%root/runtime/include %s -o %t.bc
// RUN: %opt -passes='gpufix-interface<device-code;kernel=copied;arch=gfx1100>' -disable-output %t.bc
// RUN: clang -O0 -c -emit-llvm -I%root/runtime/include %s -o %t.bc
// RUN: %opt -passes='gpufix-interface<device-code;kernel=copied;arch=gfx1100>' -disable-output %t.bc
// RUN: clang -O2 -c -emit-llvm -DPLAIN %s -o %t.bc
// RUN: not %opt -passes='gpufix-interface<device-code;kernel=merged;arch=gfx1100>' -disable-output %t.bc 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MERGED

#ifdef PLAIN
int __gpufix_lane_id(void);
int __gpufix_reduce_add_i32(int);

// MERGED: error: {{.*}}in 'merged': {{.*}}works across a subgroup, but
void merged(int *data) {
  if (__gpufix_lane_id() % 2)
    *data = __gpufix_reduce_add_i32(1);
  else
    *data = __gpufix_reduce_add_i32(2);
}
#else
#include <gpufix/device.h>

__attribute__((noinline)) static void add_up(volatile int *data) {
  data[2] = __gpufix_reduce_add_i32(1);
}

// CHECK: define {{.*}} @guarded({{.*}} #[[ATTRS:[0-9]+]]
// CHECK: attributes #[[ATTRS]] = {{.*}}"+wavefrontsize64"
GPUFIX_SUBGROUP_SIZE(64) void guarded(volatile int *data) {
  if (__gpufix_lane_id() == 0)
    data[0] = __gpufix_reduce_add_i32(1);
  else
    data[1] = __gpufix_reduce_add_i32(2);
}

// COPIED: error: gpufix: in 'copied': 'add_up' works across a subgroup, but
void copied(volatile int *data) {
  int lane = __gpufix_lane_id();
  if (lane == 0)
    data[0] = 1;
  add_up(data);
  if (lane == 0)
    data[1] = 1;
}
#endif
