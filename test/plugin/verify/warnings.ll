; REQUIRES: llvm-22+
; RUN: %opt -passes=gpufix -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=warning

target triple = "nvptx64-nvidia-cuda"

declare void @reads(ptr readonly captures(none))
declare void @unknown(ptr)

; CHECK: warning: gpufix: in 'under_aligned': parameter 0 ('map') holds a tensor map that is aligned to 8 bytes
define ptx_kernel void @under_aligned(ptr byval([128 x i8]) align 8 %map) #0 {
  call void @llvm.nvvm.prefetch.tensormap.p0(ptr %map)
  ret void
}

; CHECK: warning: gpufix: in 'odd_field': parameter 0 ('maps') holds a tensor map that is aligned to 32 bytes
define ptx_kernel void @odd_field(ptr byval([256 x i8]) align 64 %maps) #0 {
  %map = getelementptr i8, ptr %maps, i64 96
  call void @llvm.nvvm.prefetch.tensormap.p0(ptr %map)
  ret void
}

; CHECK: warning: gpufix: in 'copied': parameter 0 ('map') holds a tensor map, which does not work from a copy, but its address escapes
define ptx_kernel void @copied(ptr byval([128 x i8]) align 64 %map) #0 {
  call void @unknown(ptr %map)
  call void @llvm.nvvm.prefetch.tensormap.p0(ptr %map)
  ret void
}

; CHECK: warning: gpufix: in 'old_ptx': every thread copies parameter 0 ('p') to its stack, only because PTX 7.0 has no grid_constant; use PTX 7.7
define ptx_kernel void @old_ptx(ptr byval([64 x i32]) %p) "target-cpu"="sm_80" {
  call void @reads(ptr %p)
  ret void
}

define ptx_kernel void @old_ptx_only_loads(ptr byval([64 x i32]) %p) "target-cpu"="sm_80" {
  load i32, ptr %p
  ret void
}

define ptx_kernel void @old_ptx_copies_anyway(ptr byval([64 x i32]) %p) "target-cpu"="sm_80" {
  call void @unknown(ptr %p)
  ret void
}

attributes #0 = { "target-cpu"="sm_90" "target-features"="+ptx80" }

; CHECK: warning: gpufix: in 'on_the_stack': stack slot 'map' holds a tensor map, which does not work from the stack
define ptx_kernel void @on_the_stack() #0 {
  %map = alloca [128 x i8], align 64
  call void @llvm.nvvm.prefetch.tensormap.p0(ptr %map)
  ret void
}
