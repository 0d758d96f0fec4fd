; RUN: %opt '-passes=gpufix<arch=gfx942>' -S %s | FileCheck %s
; RUN: sed '$a !llvm.ident = !{}' %s | %opt '-passes=gpufix<arch=gfx942>' -S | FileCheck %s --check-prefix=CLANG

; CHECK: @__dynamic_shmem__0 = external {{.*}}addrspace(3) global [0 x i8], align 32
; CHECK-NOT: @__dynamic_shmem__1
; CHECK: @__dynamic_shmem__sized = internal
@__dynamic_shmem__0 = internal addrspace(3) global [0 x i8] undef
@__dynamic_shmem__1 = internal addrspace(3) global [0 x i8] undef, align 32
@__dynamic_shmem__sized = internal addrspace(3) global [8 x i8] undef

; CHECK-LABEL: @sizes(
; CHECK-NOT: @__ockl_get_num_groups
; CHECK-NOT: @__ockl_get_local_size(i32 1)
; CHECK: call i64 @__ockl_get_local_size(i32 %axis)
; CLANG: call i64 @__ockl_get_num_groups(i32 0)
define amdgpu_kernel void @sizes(i32 %axis) {
  %count = call i64 @__ockl_get_num_groups(i32 0)
  store i64 %count, ptr addrspace(3) @__dynamic_shmem__0
  %size = call i64 @__ockl_get_local_size(i32 1)
  store i64 %size, ptr addrspace(3) @__dynamic_shmem__1
  %any = call i64 @__ockl_get_local_size(i32 %axis)
  store i64 %any, ptr addrspace(3) @__dynamic_shmem__sized
  ret void
}

declare i64 @__ockl_get_num_groups(i32)
declare i64 @__ockl_get_local_size(i32)
