// The member mask of each instruction follows the control flow.
// RUN: %cuda %with_plugin -O2 -S -emit-llvm --offload-arch=sm_80 %s -o %t.ll
// RUN: FileCheck %s --implicit-check-not=activemask < %t.ll
// RUN: %backend sm_80+ptx80 < %t.ll | FileCheck %s --check-prefix=FRAME
// FRAME: frame=0 shared=0
// RUN: %agree %s --chips sm_70,sm_80,gfx942,gfx1100 --blocks 64,1,1 -- --grid 1 --arg buffer=i32:64

#include "device.h"

#define ID __gpufix_thread_id(0)
#define SUM __gpufix_reduce_add_i32
#define WHOLE GLOBAL __attribute__((annotate("gpufix.workgroup-size=64"))) void

// CHECK-LABEL: @after_divergent_loop(
// CHECK-NOT: vote
// CHECK-COUNT-5: shfl.sync.bfly.i32(i32 -1,
// CHECK-NOT: {{select|shfl|vote}}
// CHECK: ret void
WHOLE after_divergent_loop(unsigned *data) {
  unsigned x = data[ID];
  while (x % 4 != 0)
    x /= 2;
  data[ID] = __gpufix_reduce_max_f32(x % 100);
}

// CHECK-LABEL: @first_warp(
// CHECK-NOT: vote
// CHECK: shfl.sync.bfly.i32(i32 -1, i32 %{{.*}}, i32 3, i32 31)
// CHECK-NOT: select
// CHECK: ret void
WHOLE first_warp(int *data) {
  if (ID < 32)
    data[ID] = __gpufix_shuffle_i32(data[ID], __gpufix_lane_id() ^ 3);
}

// CHECK-LABEL: @early_return(
// CHECK-NOT: vote
// CHECK: redux.sync.add(i32 %{{.*}}, i32 -1)
GLOBAL void early_return(int *data) {
  if (ID >= 45)
    return;
  data[ID] = SUM(data[ID]);
}

// CHECK-LABEL: @no_stated_size(
// CHECK: vote.ballot.sync(i32 -1, i1 true)
// CHECK-COUNT-5: shfl.sync.{{.*}}.i32p(i32 -1,
// CHECK-NOT: shfl
// CHECK: ret void
GLOBAL void no_stated_size(int *data) {
  data[ID] = __gpufix_reduce_add_f32(data[ID] % 100);
}

// The lanes that skip the first sum wait at the second.
// CHECK-LABEL: @either_condition(
// CHECK: %[[ARM:lanes[0-9]*|[0-9]+]] = {{.*}}vote.ballot.sync(i32 -1, i1 %
// CHECK: redux.sync.add(i32 %{{.*}}, i32 %[[ARM]])
// CHECK: redux.sync.add(i32 %{{.*}}, i32 -1)
GLOBAL void either_condition(int *data) {
  int x = ID;
  if (ID % 5 == 0 || data[ID] % 2 == 0)
    x = SUM(x);
  data[ID] = SUM(x) + x;
}

// Each trip serves the lanes with one key, and LLVM must not merge the trips.
// CHECK-LABEL: @by_key(
// CHECK: redux.sync.add(i32 %{{.*}}, i32 %
GLOBAL void by_key(int *data) {
  bool done = false;
  for (int key = 0;; ++key) {
    if ((data[ID] & 7) == key) {
      data[ID] = SUM(ID);
      done = true;
    }
    if (done)
      return;
    data[ID] ^= 8;
  }
}

// Nor where the condition is in a helper.
static DEVICE bool serve(int *data, int key) {
  if ((data[ID] & 7) != key)
    return false;
  data[ID] = SUM(ID);
  return true;
}
GLOBAL void by_key_in_helper(int *data) {
  for (int key = 0; !serve(data, key);)
    ++key;
}

// Lanes wait for each other after the inner loop.
GLOBAL void loops_with_one_start(unsigned *data) {
  unsigned x = data[ID], sum = 0;
  do {
    do {
      sum = sum * 3 + SUM(1);
      x /= 2;
    } while (x & 1);
  } while (x & 6);
  data[ID] = sum;
}

// An fma would round the neighbour's product, and not the lane's own.
// CHECK-LABEL: @dot(
// CHECK-NOT: fadd
// CHECK-COUNT-5: @llvm.nvvm.add.rn.f(
WHOLE dot(int *data) {
  data[ID] = __gpufix_reduce_add_f32(data[ID] % 100 * 0.1f);
}

// CHECK-LABEL: @calls_helper(
// CHECK: call {{.*}}@count(i32 {{.*}}, i32 %
// CHECK-LABEL: define internal {{.*}}@count(
// CHECK: redux.sync.add(i32 %{{.*}}, i32 %
extern "C" NOINLINE int count(int x);
GLOBAL void calls_helper(int *data) {
  int x = data[ID];
  if (x & 1)
    x = count(x);
  data[ID] = SUM(x) + x;
}
extern "C" NOINLINE int count(int x) { return SUM(x); }
