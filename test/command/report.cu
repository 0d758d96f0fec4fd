// REQUIRES: ptxas
// An older stock LLVM has twice the frame, and less occupancy.
// DEFINE: %{new} = FileCheck %s -DFRAME=256 -DWARPS=64
// DEFINE: %{old} = FileCheck %s -DFRAME=512 -DWARPS=24
// DEFINE: %{flags} = -- -nogpuinc -nogpulib -I%root/test/Inputs
// RUN: gpufix report %s --arch sm_90 %{flags} | %if llvm-21+ %{ %{new} %} %else %{ %{old} %} --check-prefix=NV
// RUN: gpufix report %s --arch gfx942 %{flags} \
// RUN:   | FileCheck %s --check-prefix=AMD
// RUN: gpufix report %s --arch sm_80 --json --workgroup-size 32 %{flags} \
// RUN:   | python3 -m json.tool --compact | %if llvm-21+ %{ %{new} %} %else %{ %{old} %} --check-prefix=JSON

// IR gives the same table as its source.
// RUN: %cuda --offload-arch=sm_90 -O3 -Xclang -disable-llvm-passes -c \
// RUN:   -emit-llvm %s -o - | gpufix report - --arch sm_90 \
// RUN:   | %if llvm-21+ %{ %{new} %} %else %{ %{old} %} --check-prefix=NV

// NV: frame spills registers shared code occupancy
// NV: lookUp [[FRAME]] 0 0 0 {{[0-9]+ +[0-9]+}} 0 0 {{[1-9][0-9]+ +[1-9][0-9]+}} [[WARPS]] 64
// Five workgroups of four warps fit in 228 KiB.
// NV: staged 0 0 0 0 {{[0-9]+ +[0-9]+}} 40000 40000 {{[0-9]+ +[0-9]+}} 20 20
// NV: total [[FRAME]] 0 0 0 {{[0-9]+ +[0-9]+}} 40000 40000
// NV: kernels compared: 2; with a frame: 1 stock, 0 gpufix; {{.*}}: 0

// AMD: staged 0 0 0 0 {{[1-9][0-9]* +[1-9][0-9]*}} 40000 40000 {{[1-9][0-9]+ +[1-9][0-9]+ [1-9] [1-9]$}}

// JSON: "stock_error":null,"kernels":[{"name":"lookUp","stock":{"frame":[[FRAME]],
// JSON-SAME: "gpufix":{"frame":0,{{[^}]*}}"occupancy":32},"worse":false
// JSON-SAME: "totals":{"stock":{"kernels":2,"kernels_with_frame":1,"frame":[[FRAME]],

#include "device.h"

struct Table {
  int Entries[64];
};

NOINLINE static int get(Table T, int Key) { return T.Entries[Key]; }

GLOBAL void lookUp(Table T, int *Out) { *Out = get(T, *Out); }

GLOBAL __attribute__((launch_bounds(128))) void staged(int *Out) {
  __attribute__((shared)) int Tile[10000];
  Tile[Out[0]] = Out[1];
  Out[2] = Tile[Out[3]];
}
