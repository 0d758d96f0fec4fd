; RUN: %opt -passes='gpufix<arch=sm_80>' -S %s -o %t && FileCheck %s < %t
; RUN: %backend sm_80 < %t

; The promised alignment is made true.
; CHECK: @tile = {{.*}} align 16
@tile = internal addrspace(3) global [1024 x float] poison, align 4
; LLVM assumes 16 for this one, and the back end would give it 4.
; CHECK: @unstated = {{.*}} align 16
@unstated = internal addrspace(1) global [256 x float] zeroinitializer
@table = internal addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16

declare void @__gpufix_copy_async(ptr addrspace(3), ptr, i64, i32)

define internal void @wrapper(ptr addrspace(3) %dst, ptr %src, i64 %bytes, i32 %align) {
  call void @__gpufix_copy_async(ptr addrspace(3) %dst, ptr %src, i64 %bytes, i32 %align)
  ret void
}

; CHECK-LABEL: @several_instructions(
; CHECK-COUNT-3: @llvm.nvvm.cp.async.cg.shared.global.16
; CHECK-NEXT: ret void
define void @several_instructions(ptr %in) "gpufix.kernel" {
  call void @wrapper(ptr addrspace(3) @tile, ptr %in, i64 48, i32 16)
  ret void
}

; CHECK-LABEL: @too_narrow(
; CHECK-COUNT-3: store i16 {{.*}}, align 2
define void @too_narrow(ptr %in) "gpufix.kernel" {
  call void @__gpufix_copy_async(ptr addrspace(3) @tile, ptr %in, i64 6, i32 2)
  ret void
}

; CHECK-LABEL: @too_long_to_unroll(
; CHECK: icmp ult i32 %first, 100
define void @too_long_to_unroll(ptr %in) "gpufix.kernel" {
  call void @__gpufix_copy_async(ptr addrspace(3) @tile, ptr %in, i64 1600, i32 16)
  ret void
}

; CHECK-LABEL: @not_from_global(
; CHECK-NOT: cp.async
; CHECK: ret void
define void @not_from_global() "gpufix.kernel" {
  call void @__gpufix_copy_async(ptr addrspace(3) @tile, ptr addrspacecast (ptr addrspace(4) @table to ptr), i64 16, i32 16)
  ret void
}

; A size that only the optimizer finds to be negative copies nothing.
; CHECK-LABEL: @nothing_left(
; CHECK-NEXT: ret void
define void @nothing_left() "gpufix.kernel" {
  call void @wrapper(ptr addrspace(3) @tile, ptr addrspacecast (ptr addrspace(1) @unstated to ptr), i64 -16, i32 4)
  ret void
}

; CHECK-LABEL: @assumed_aligned(
; CHECK: @llvm.nvvm.cp.async.cg.shared.global.16
; CHECK: @llvm.nvvm.cp.async.ca.shared.global.4
define void @assumed_aligned(ptr %in, i64 %i) "gpufix.kernel" {
  call void @llvm.assume(i1 true) ["align"(ptr %in, i64 16)]
  %row = getelementptr [8 x i32], ptr %in, i64 %i
  call void @__gpufix_copy_async(ptr addrspace(3) @tile, ptr %row, i64 16, i32 4)
  %word = getelementptr i32, ptr %in, i64 %i
  call void @__gpufix_copy_async(ptr addrspace(3) @tile, ptr %word, i64 16, i32 4)
  ret void
}
