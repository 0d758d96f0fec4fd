// clang's back end sees what the plugin did, although an older NVPTX has by then
// cached each function's annotations.
// RUN: %cuda %with_plugin --offload-arch=sm_80 -O3 -S %s -o - | FileCheck %s --implicit-check-not=depot
// RUN: %cuda %with_plugin --offload-arch=sm_80 -O3 -g -S %s -o - | FileCheck %s --implicit-check-not=depot

// CHECK: .func {{.*}}pick
// CHECK: .entry look_up(
// CHECK: .maxntid 128
// CHECK: cvta.param

#include "device.h"

struct Table {
  int entry[64];
};

static DEVICE __attribute__((noinline)) int pick(const Table &table, int i) {
  return table.entry[i];
}

GLOBAL __attribute__((launch_bounds(128))) void look_up(Table table, int *out,
                                                        int i) {
  *out = pick(table, i);
}
