; A choice between two copies can be made on the parameters themselves, unless
; an address lies outside its slot and so has no generic form.
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s -o %t && FileCheck %s < %t
; RUN: %backend gfx942 < %t

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @inside(
; CHECK-NOT: alloca
; CHECK: ret void
define amdgpu_kernel void @inside(ptr addrspace(4) byref([64 x i8]) %t, i1 %c, i32 %i) {
  %a = alloca [32 x i8], align 1, addrspace(5)
  %b = alloca [32 x i8], align 1, addrspace(5)
  %half = getelementptr i8, ptr addrspace(4) %t, i32 32
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %a, ptr addrspace(4) %t, i64 32, i1 false)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %b, ptr addrspace(4) %half, i64 32, i1 false)
  %either = select i1 %c, ptr addrspace(5) %a, ptr addrspace(5) %b
  %p = getelementptr i8, ptr addrspace(5) %either, i32 %i
  load i8, ptr addrspace(5) %p
  ret void
}

; CHECK-LABEL: @before_its_slot(
; CHECK: select i1 %c, ptr addrspace(5) %origin, ptr addrspace(5) %b
define amdgpu_kernel void @before_its_slot(ptr addrspace(4) byref([64 x i8]) %t, i1 %c, i32 %i) {
  %a = alloca [32 x i8], align 1, addrspace(5)
  %b = alloca [32 x i8], align 1, addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %a, ptr addrspace(4) %t, i64 32, i1 false)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %b, ptr addrspace(4) %t, i64 32, i1 false)
  %origin = getelementptr i8, ptr addrspace(5) %a, i32 -8
  %either = select i1 %c, ptr addrspace(5) %origin, ptr addrspace(5) %b
  %p = getelementptr i8, ptr addrspace(5) %either, i32 %i
  load i8, ptr addrspace(5) %p
  ret void
}
