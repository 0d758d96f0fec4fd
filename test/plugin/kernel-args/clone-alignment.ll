; Two copies reach one helper, from parameter bytes of different alignment.
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s -o %t && FileCheck %s < %t
; RUN: %backend gfx942 < %t

target triple = "amdgcn-amd-amdhsa"

define internal i32 @first(ptr addrspace(5) %p) noinline {
  %v = load i32, ptr addrspace(5) %p, align 4
  ret i32 %v
}

; CHECK-LABEL: @k(
; CHECK-NOT: alloca
; CHECK: %y = call i32 @[[ODD:.*]](
; CHECK: define internal i32 @[[ODD]](
; CHECK-NEXT: load i32, ptr addrspace(4) %p, align 2
define amdgpu_kernel void @k(ptr addrspace(4) byref([130 x i8]) align 4 %bytes) {
  %even = alloca [16 x i32], addrspace(5)
  %odd = alloca [16 x i32], addrspace(5)
  %later = getelementptr i8, ptr addrspace(4) %bytes, i64 66
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %even, ptr addrspace(4) %bytes, i64 64, i1 false)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %odd, ptr addrspace(4) %later, i64 64, i1 false)
  %x = call i32 @first(ptr addrspace(5) %even)
  %y = call i32 @first(ptr addrspace(5) %odd)
  ret void
}
