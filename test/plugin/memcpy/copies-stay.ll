; RUN: %opt -passes=gpufix-memcpy -S %s -o %t && opt -S %s | diff - %t
; RUN: %backend sm_90 < %t

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @unaligned(ptr align 16 %to, ptr align 16 %from, i64 %i) {
  %at = getelementptr i8, ptr %from, i64 %i
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr %at, i64 256, i1 false)
  ret void
}

define ptx_kernel void @is_volatile(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 256, i1 true)
  ret void
}

define ptx_kernel void @already_as_wide_as_it_can_be(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %from, i64 64, i1 false)
  ret void
}

define ptx_kernel void @source_changes(ptr %to, ptr %from) {
  %v = load [32 x i32], ptr %from, align 16
  store i32 0, ptr %from
  store [32 x i32] %v, ptr %to, align 16
  ret void
}

define ptx_kernel void @not_optimized(ptr %to, ptr %from) noinline optnone {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 256, i1 false)
  ret void
}
