; RUN: %opt -passes='gpufix-interface<arch=sm_90+ptx80>' -S %s -o %t.nv && FileCheck %s --check-prefixes=CHECK,NV < %t.nv
; RUN: %opt -passes='gpufix-interface<arch=gfx1100>' -S %s -o %t.amd && FileCheck %s --check-prefixes=CHECK,AMD < %t.amd
; RUN: %opt -passes=gpufix %t.nv | %backend sm_90+ptx80 | FileCheck %s --check-prefix=LAYOUT
; RUN: %opt -passes=gpufix %t.amd | %backend gfx1100 | FileCheck %s --check-prefix=LAYOUT

; The module's own chip wins over the option.
; RUN: %opt -passes='gpufix-interface<arch=gfx942>' -S %t.nv | FileCheck %s --check-prefixes=CHECK,NV
; RUN: not %opt -passes=gpufix -disable-output %s 2>&1 | FileCheck %s --check-prefix=NONE
; RUN: not %opt -passes='gpufix<arch=sm_90+ptx70>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=OLD
; RUN: not %opt -mtriple=nvptx64 -passes='gpufix<arch=gfx942>' -disable-output %s 2>&1 | FileCheck %s --check-prefix=OTHER

; NONE: error: gpufix: in 'k': a kernel needs a target, but the module has no triple; name a chip with the option arch=
; OLD: error: gpufix: sm_90 needs PTX 7.8 or later; use arch=sm_90+ptx78
; OTHER: error: gpufix: arch=gfx942 does not fit the module's triple

; byval is aligned to at least its type's ABI alignment.
; LAYOUT: parameters=[0:4 8:16 24:8]

; NV: target triple = "nvptx64-nvidia-cuda"
; NV: define ptx_kernel void @k(i32 %i, ptr byval
; AMD: target datalayout = "{{.*}}-A5-
; AMD: target triple = "amdgcn-amd-amdhsa"
; AMD: define amdgpu_kernel void @k(i32 %i, ptr addrspace(4) byref({{.*}} !reqd_work_group_size
define void @k(i32 %i, ptr byval({ i64, i64 }) align 1 %pair, ptr %out) "gpufix.kernel" "gpufix.workgroup-size"="32,2" {
  %slot = alloca i64
  %v = load i64, ptr %pair
  store volatile i64 %v, ptr %slot
  store i64 %v, ptr %out
  ret void
}

; CHECK: define void @calls_kernel(
; CHECK-COUNT-2: call void @k_body(
@other_name = internal alias void (i32, ptr, ptr), ptr @k
define void @calls_kernel(ptr %p) {
  call void @other_name(i32 0, ptr byval({ i64, i64 }) align 1 %p, ptr %p)
  call void @k(i32 0, ptr byval({ i64, i64 }) align 1 %p, ptr %p)
  ret void
}

; NV: "nvvm.reqntid"="32,2,1" "target-cpu"="sm_90" "target-features"="+ptx80"
; AMD: "amdgpu-flat-work-group-size"="64,64" {{.*}}"target-cpu"="gfx1100"
; AMD: !{i32 32, i32 2, i32 1}
