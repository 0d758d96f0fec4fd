// A tensor map is used in place, at -O0 too, through helpers and copies.
// RUN: %cuda %with_plugin --offload-arch=sm_90 -O0 -S -emit-llvm %s -o %t && FileCheck %s < %t
// RUN: %backend sm_90+ptx80 -O0 < %t | FileCheck %s --check-prefix=PTX
// RUN: %cuda %with_plugin --offload-arch=sm_90 -O2 -S -emit-llvm %s -o - | FileCheck %s

#include "device.h"

struct alignas(64) Map {
  char opaque[128];
};

static DEVICE void store(const Map *map, int tile, int x) {
  auto address = reinterpret_cast<unsigned long>(map);
  asm volatile(
      "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {%2}], [%1];"
      :
      : "l"(address), "r"(tile), "r"(x)
      : "memory");
}

static NOINLINE void prefetch(Map map) {
  asm volatile("// ahead of time\n prefetch.tensormap [%0];" : : "l"(&map));
}

// CHECK: void @in_place({{.*}}"nvvm.grid_constant"
// CHECK-NOT: memcpy
// CHECK: ret void
// PTX: .entry in_place(
// PTX: cvta.param
GLOBAL void in_place(Map map, int tile) {
  store(&map, tile, 0);
  prefetch(map);
}

// CHECK-LABEL: void @also_written(
// CHECK-NOT: grid_constant
// CHECK: ret void
GLOBAL void also_written(Map map) {
  asm volatile("prefetch.tensormap [%0]; st.u32 [%0], 0;"
               :
               : "l"(&map)
               : "memory");
}
