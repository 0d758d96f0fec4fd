// Which instruction each kind of AMD chip gets for a shuffle or a reduction.
// DEFINE: %{compile} = %hip %with_plugin -S -o - %s
// RUN: %{compile} -O2 --offload-arch=gfx803 | FileCheck %s --check-prefixes=CHECK,GCN,WIDE
// RUN: %{compile} -O2 --offload-arch=gfx942 | FileCheck %s --check-prefixes=CHECK,GCN,WIDE
// RUN: %{compile} -O2 --offload-arch=gfx1030 -mwavefrontsize64 | FileCheck %s --check-prefixes=CHECK,RDNA,LOOP
// RUN: %{compile} -O2 --offload-arch=gfx1100 -mwavefrontsize64 | FileCheck %s --check-prefixes=CHECK,RDNA,SWAP
// RUN: %{compile} -O2 --offload-arch=gfx1200 -mwavefrontsize64 | FileCheck %s --check-prefixes=CHECK,RDNA,WIDE
// RUN: %{compile} -O2 --offload-arch=gfx1100 | FileCheck %s --check-prefixes=CHECK,RDNA,WIDE
// RUN: %{compile} -O0 --offload-arch=gfx90a | FileCheck %s --check-prefix=O0
// RUN: %{compile} -O0 --offload-arch=gfx1100 -mwavefrontsize64 | FileCheck %s --check-prefix=O0
// The assembler rejects what llc folds into a DPP move that gfx1100 cannot encode.
// RUN: %{compile} -O2 --offload-arch=gfx1100 | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -o /dev/null
// O0-NOT: __gpufix_{{shuffle|reduce}}
// O0: quad_perm

#include "device.h"

#define OWN data[__gpufix_thread_id(0)]

// CHECK-LABEL: {{^}}uniform_lane:
// CHECK-NOT: ds_
// CHECK: v_readlane_b32
// CHECK-NOT: ds_
// CHECK: s_endpgm
GLOBAL void uniform_lane(int *data, int lane) {
  OWN = __gpufix_shuffle_i32(OWN, lane);
}

// CHECK-LABEL: {{^}}butterfly:
// CHECK: v_add_f32_dpp {{.*}} quad_perm:[1,0,3,2] {{.*}} bound_ctrl
// CHECK: v_add_f32_dpp {{.*}} quad_perm:[2,3,0,1]
// GCN: ds_swizzle_b32 {{.*}}(SWAP,4)
// GCN: v_add_f32_dpp {{.*}} row_ror:8
// GCN: ds_swizzle_b32 {{.*}}(SWAP,16)
// RDNA: v_add_f32_dpp {{.*}} row_xmask:4
// RDNA: v_add_f32_dpp {{.*}} row_xmask:8
// RDNA: v_permlanex16_b32 {{.*}} op_sel:[0,1]
// SWAP: v_permlane64_b32
GLOBAL void butterfly(float *data) {
  float sum = OWN;
  for (int mask = 1; mask < __gpufix_subgroup_size(); mask *= 2)
    sum += __gpufix_shuffle_f32(sum, __gpufix_lane_id() ^ mask);
  OWN = sum;
}

// v_subrev_u32_dpp would move the other operand.
// CHECK-LABEL: {{^}}difference:
// CHECK: v_mov_b32_dpp
GLOBAL void difference(int *data) {
  OWN -= __gpufix_shuffle_i32(OWN, __gpufix_lane_id() ^ 1);
}

// CHECK-LABEL: {{^}}any_lane:
// SWAP: v_permlane64_b32
// WIDE-NOT: {{v_permlane|v_readlane}}
// CHECK: ds_bpermute_b32
// LOOP: v_readlane_b32
// WIDE-NOT: {{v_permlane|v_readlane|ds_}}
// CHECK: s_endpgm
GLOBAL void any_lane(int *data) { OWN = __gpufix_shuffle_i32(OWN, OWN); }

// An inactive lane gives 0, even where all the active ones give 1.
// CHECK-LABEL: {{^}}constant_value:
// CHECK: ds_bpermute_b32
GLOBAL void constant_value(int *data) { OWN = __gpufix_shuffle_i32(1, OWN); }

// The identity is in the inactive lanes only, so no step may read just one lane.
// CHECK-LABEL: {{^}}some_lanes:
// CHECK: s_or_saveexec_b{{32|64}} {{.*}}, -1
// CHECK-NOT: v_readfirstlane
// CHECK: row_{{mirror|xmask:15}}
// GCN: row_bcast:15
// GCN: row_bcast:31
// RDNA: v_permlanex16_b32
// CHECK: v_readlane_b32
// CHECK: ScratchSize: 0
// CHECK: LDSByteSize: 0
GLOBAL void some_lanes(int64_t *data, int64_t uniform) {
  if (OWN)
    OWN = __gpufix_reduce_add_i64(uniform);
}

// CHECK-LABEL: {{^}}all_lanes:
// CHECK-NOT: saveexec
// CHECK-COUNT-4: v_max{{(_num)?}}_f32_dpp
// CHECK-NOT: saveexec
// CHECK: v_readlane_b32
GLOBAL GPUFIX_WORKGROUP_SIZE(128, 1, 1) void all_lanes(float *data) {
  OWN = __gpufix_reduce_max_f32(OWN);
}

// CHECK-LABEL: {{^}}uniform_values:
GLOBAL GPUFIX_WORKGROUP_SIZE(64, 1, 1) void uniform_values(float *data,
                                                           int64_t count,
                                                           float x) {
  float size = __builtin_fabsf(x);
  OWN = __gpufix_reduce_add_i64(count) + __gpufix_reduce_add_f32(size) +
        size * __gpufix_shuffle_f32(size, __gpufix_lane_id() ^ 2);
}

// CHECK-LABEL: {{^}}voted_lane:
// CHECK-NOT: ds_
// CHECK: s_endpgm
GLOBAL void voted_lane(int *data) {
  OWN = __gpufix_shuffle_i32(OWN, __builtin_ctzll(__gpufix_ballot(OWN)));
}

// llc would drop the reads of other lanes here.
// CHECK-LABEL: {{^}}one_thread:
// CHECK-NOT: {{_dpp|v_permlane|ds_}}
// CHECK: s_endpgm
GLOBAL GPUFIX_WORKGROUP_SIZE(1, 1, 1) void one_thread(int *data) {
  OWN = __gpufix_reduce_min_i32(OWN) +
        __gpufix_shuffle_i32(OWN, __gpufix_lane_id() ^ 32);
}

// No kernel needs a hidden argument for a marker.
// CHECK: .amdgpu_metadata
// CHECK-NOT: hidden_hostcall_buffer
