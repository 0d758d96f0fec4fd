; Inlining leaves a comparison of two stack pointers with no use, which crashes
; AMDGPU's promotion of arrays.
; RUN: %opt -O2 -gpufix-options=arch=gfx90a %s | %backend gfx90a
; RUN: %opt -passes='gpufix-legalize<arch=gfx90a>' -S %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

define linkonce_odr void @ignore(i1 %is, ptr %p) {
  store volatile i32 1, ptr %p
  ret void
}

define weak_odr void @forward(i1 %is, ptr %p) {
  call void @ignore(i1 %is, ptr %p)
  ret void
}

; Another module's body for this one may be different.
define weak void @replaceable(i1 %is) {
  ret void
}

; CHECK-LABEL: @unused(
; CHECK: call void @forward_pinned(i1 false,
define amdgpu_kernel void @unused(ptr %p, <4 x i32> %v, i32 %n, i32 %m) {
  %a = alloca [4 x i32], addrspace(5)
  %b = alloca [4 x i32], addrspace(5)
  store <4 x i32> %v, ptr addrspace(5) %a
  store <4 x i32> %v, ptr addrspace(5) %b
  %in.a = getelementptr i32, ptr addrspace(5) %a, i32 %n
  %in.b = getelementptr i32, ptr addrspace(5) %b, i32 %m
  %is = icmp ult ptr addrspace(5) %in.a, %in.b
  call void @forward(i1 %is, ptr %p)
  %x = load i32, ptr addrspace(5) %in.a
  %y = load i32, ptr addrspace(5) %in.b
  %sum = add i32 %x, %y
  store i32 %sum, ptr %p
  ret void
}

; CHECK-LABEL: @kept(
; CHECK: call void @replaceable(i1 %is)
define amdgpu_kernel void @kept(i32 %n) {
  %a = alloca [4 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %a, i32 %n
  %is = icmp ult ptr addrspace(5) %at, %a
  call void @replaceable(i1 %is)
  ret void
}
