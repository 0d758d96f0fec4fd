; llc 19 crashes on an unused helper, and on gfx9's direct loads. It gets neither.
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s -o %t && %backend gfx942 < %t
; RUN: FileCheck %s --check-prefixes=CHECK,%if llvm-20+ %{KEPT%} %else %{GONE%} < %t
; RUN: %opt -passes='gpufix<arch=gfx1030>' -S %s | %backend gfx1030 | FileCheck %s --check-prefix=GFX10

; KEPT: define internal void @unused(
; GONE-NOT: @unused
define internal void @unused() {
  call void @called_by_unused()
  ret void
}

define internal void @called_by_unused() {
  call void @unused()
  ret void
}

; CHECK: define void @exported(
define void @exported() {
  ret void
}

; CHECK: define internal void @listed(
@llvm.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"
define internal void @listed() {
  ret void
}

; KEPT: call void @llvm.amdgcn.global.load.lds
; GONE: store i32 {{.*}} addrspace(3)
; GFX10: global_load_dword {{.*}} lds
@tile = internal addrspace(3) global [64 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %in, i32 %i) "gpufix.workgroup-size"="32" {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  %next = getelementptr i32, ptr addrspace(1) %in, i32 %i
  store i32 %i, ptr addrspace(1) %next
  ret void
}
