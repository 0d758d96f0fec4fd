; RUN: %opt -passes='gpufix-pointer-attrs<arch=sm_80>' -S %s | FileCheck %s

declare void @__gpufix_copy_async(ptr, ptr, i64, i32)
declare void @keep(ptr)
@tile = internal addrspace(3) global [4 x i32] undef

; CHECK: @k(ptr readonly %copied, ptr writeonly %set, ptr %both, ptr %counted, ptr %escapes, ptr %replaceable)
define void @k(ptr %copied, ptr %set, ptr %both, ptr %counted, ptr %escapes, ptr %replaceable) "gpufix.kernel" {
  call void @__gpufix_copy_async(ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %copied, i64 16, i32 4)
  call void @llvm.memcpy.p0.p0.i64(ptr %set, ptr %both, i64 8, i1 false)
  store i32 0, ptr %both
  atomicrmw add ptr %counted, i32 1 monotonic
  call void @keep(ptr %escapes)
  call i32 @peek(ptr %replaceable)
  ret void
}

define linkonce_odr i32 @peek(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}
