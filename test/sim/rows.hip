// AMD's DPP and permlane instructions. Lane L offers 100 + L, the old value is
// -1, and the results are those of lanes 0, 5, 16, 35 and 63.

// RUN: %hip --offload-arch=gfx1100 -mwavefrontsize64 -O1 -emit-llvm -S %s \
// RUN:   -o %t.gfx11.ll
// RUN: sed 's/gfx1100/gfx942/' %t.gfx11.ll > %t.gfx9.ll
// DEFINE: %{launch} = --grid 1 --block 64 --arg buffer=i32:5 --print \
// DEFINE:   --kernel quad --kernel left --kernel right --kernel rotate \
// DEFINE:   --kernel mirror --kernel halfMirror --kernel share --kernel masked \
// DEFINE:   --kernel inactive --kernel waveLeft --kernel waveRotate \
// DEFINE:   --kernel broadcast15 --kernel broadcast31 --kernel xmask \
// DEFINE:   --kernel within --kernel across --kernel halves --kernel fetching
// RUN: %gpufix_sim %t.gfx9.ll %{launch} | FileCheck %s --check-prefixes=CHECK,GFX9
// RUN: %gpufix_sim %t.gfx11.ll %{launch} | FileCheck %s --check-prefixes=CHECK,GFX11

#include "Inputs/kernels.h"

#define SAMPLE(NAME, RESULT)                                                   \
  GLOBAL void NAME(int *Out) {                                                 \
    int L = threadId(), X = 100 + L, Result = (RESULT);                        \
    const int Lanes[] = {0, 5, 16, 35, 63};                                    \
    for (int I = 0; I < 5; ++I)                                                \
      if (L == Lanes[I])                                                       \
        Out[I] = Result;                                                       \
  }
#define DPP(...) __builtin_amdgcn_update_dpp(-1, X, __VA_ARGS__)

// CHECK: quad: argument 0: 103 106 119 132 160
SAMPLE(quad, DPP(0x1b, 15, 15, false))
// CHECK-NEXT: left: argument 0: 102 107 118 137 -1
SAMPLE(left, DPP(0x102, 15, 15, false))
// CHECK-NEXT: right: argument 0: 0 101 0 0 159
SAMPLE(right, DPP(0x114, 15, 15, true))
// CHECK-NEXT: rotate: argument 0: 112 101 128 147 159
SAMPLE(rotate, DPP(0x124, 15, 15, false))
// CHECK-NEXT: mirror: argument 0: 115 110 131 144 148
SAMPLE(mirror, DPP(0x140, 15, 15, false))
// CHECK-NEXT: halfMirror: argument 0: 107 102 123 136 156
SAMPLE(halfMirror, DPP(0x141, 15, 15, false))
// CHECK-NEXT: share: argument 0: 102 102 118 134 150
SAMPLE(share, DPP(0x152, 15, 15, false))
// CHECK-NEXT: masked: argument 0: 115 -1 -1 144 -1
SAMPLE(masked, DPP(0x140, 5, 1, true))
// CHECK-NEXT: inactive: argument 0: -1 110 131 144 148
SAMPLE(inactive, L == 15 ? 0 : DPP(0x140, 15, 15, false))

// GFX9-NEXT: waveLeft: argument 0: 101 106 117 136 -1
// GFX11-NEXT: gfx1100 does not have DPP control 0x130
SAMPLE(waveLeft, DPP(0x130, 15, 15, false))
// GFX9-NEXT: waveRotate: argument 0: 163 104 115 134 162
SAMPLE(waveRotate, DPP(0x13c, 15, 15, false))
// GFX9-NEXT: broadcast15: argument 0: -1 -1 115 -1 147
SAMPLE(broadcast15, DPP(0x142, 10, 15, false))
// GFX9-NEXT: broadcast31: argument 0: -1 -1 -1 131 131
SAMPLE(broadcast31, DPP(0x143, 12, 15, false))

// GFX9-NEXT: gfx942 does not have DPP control 0x166
// GFX11: xmask: argument 0: 106 103 122 137 157
SAMPLE(xmask, DPP(0x166, 15, 15, false))
// GFX9: gfx942 does not have llvm.amdgcn.permlane16
// GFX11-NEXT: within: argument 0: 101 106 117 136 148
SAMPLE(within, __builtin_amdgcn_permlane16(-1, X, 0x87654321, 0x0fedcba9, 0, 0))
// GFX11-NEXT: across: argument 0: 0 119 -1 151 132
SAMPLE(across, L == 16
                   ? __builtin_amdgcn_permlanex16(-1, X, 0, 0, 0, 0)
                   : __builtin_amdgcn_permlanex16(-1, X, 0x33333330, 0, 0, 1))
// GFX11-NEXT: halves: argument 0: 132 137 148 103 131
SAMPLE(halves, __builtin_amdgcn_permlane64(X))
// GFX11: 'fetching': the runs differ
SAMPLE(fetching, L == 1 ? 0 : __builtin_amdgcn_permlane16(-1, X, 1, 0, 1, 1))
