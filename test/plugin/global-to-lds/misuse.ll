; RUN: not %opt -passes='gpufix<arch=sm_80>' -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=error

@tile = internal addrspace(3) global [1024 x float] poison

declare void @__gpufix_copy_async(ptr, ptr, i64, i32)
declare void @__gpufix_copy_tile(ptr, ptr, i64, i64, i64, i64, i32)

define void @k(ptr %in) "gpufix.kernel" {
  %tile = addrspacecast ptr addrspace(3) @tile to ptr
  ; CHECK: error: gpufix: in 'k': cannot lower a call to '__gpufix_copy_async': its alignment, 3, is not a power of two
  call void @__gpufix_copy_async(ptr %tile, ptr %in, i64 12, i32 3)
  ; CHECK: error: {{.*}} its alignment, 8, does not divide its byte count, 12
  call void @__gpufix_copy_async(ptr %tile, ptr %in, i64 12, i32 8)
  ; CHECK: error: {{.*}} its size is negative
  call void @__gpufix_copy_async(ptr %tile, ptr %in, i64 -4, i32 4)
  ; CHECK: error: {{.*}} its destination, the first operand, is not in shared memory
  call void @__gpufix_copy_async(ptr %in, ptr %tile, i64 4, i32 4)
  ; CHECK: error: {{.*}} its rows overlap in the destination
  call void @__gpufix_copy_tile(ptr %tile, ptr %in, i64 2, i64 16, i64 8, i64 16, i32 4)
  ; CHECK: error: {{.*}} it is larger than any shared memory
  call void @__gpufix_copy_tile(ptr %tile, ptr %in, i64 4294967296, i64 16, i64 16, i64 16, i32 4)
  ret void
}
