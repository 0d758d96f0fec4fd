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

; Only the first shuffle is MLIR's.
; CHECK-LABEL: @shuffles(
; CHECK: %valid = icmp ult i32 %source,
; CHECK: %own.valid = icmp slt i32 %source, %own.end
define i32 @shuffles(i32 %value, i32 %source) {
  %low = call range(i32 0, 32) i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %next = add i32 %lane, 20
  %end = and i32 %next, -20
  %valid = icmp slt i32 %source, %end
  %from = select i1 %valid, i32 %source, i32 %lane
  %byte = shl i32 %from, 2
  %first = call i32 @llvm.amdgcn.ds.bpermute(i32 %byte, i32 %value)
  %own.low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %own.lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %own.low)
  %own.next = add i32 %own.lane, 20
  %own.end = and i32 %own.next, -20
  %own.valid = icmp slt i32 %source, %own.end
  %own.from = select i1 %own.valid, i32 %source, i32 %own.lane
  %own.byte = shl i32 %own.from, 2
  %second = call i32 @llvm.amdgcn.ds.bpermute(i32 %own.byte, i32 %first)
  ret i32 %second
}
