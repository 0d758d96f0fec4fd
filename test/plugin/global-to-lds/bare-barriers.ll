; An emulated load's store is complete before any barrier, however it is written.
; RUN: %opt -passes='gpufix<arch=gfx942>' %s | %backend gfx942 | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: {{^}}weak_fence:
; CHECK: ds_write
; CHECK: lgkmcnt(0)
; CHECK: s_barrier
define amdgpu_kernel void @weak_fence(ptr addrspace(1) %src, ptr addrspace(3) %dst) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %dst, i32 16, i32 0, i32 0)
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; CHECK-LABEL: {{^}}assembly:
; CHECK: ds_write
; CHECK: lgkmcnt(0)
; CHECK: s_barrier
define amdgpu_kernel void @assembly(ptr addrspace(1) %src, ptr addrspace(3) %dst) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %dst, i32 16, i32 0, i32 0)
  call void asm sideeffect "s_waitcnt vmcnt(0)\0As_barrier", ""()
  ret void
}
