; Each LLVM reads kernels, shapes and grid_constant in its own spelling.
; RUN: %opt -passes='gpufix<arch=sm_80+ptx80>,gpufix' -S %s | %backend sm_80+ptx80 | FileCheck %s
; RUN: sed 's/; written: //' %s | not %opt -passes='gpufix<arch=sm_80>' -disable-output 2>&1 | FileCheck %s --check-prefix=WRITTEN

; CHECK-LABEL: .entry annotated(
; CHECK: .maxntid 128
; CHECK-LABEL: .entry marked(
; CHECK: .reqntid 64, 2, 1
; CHECK: frame=0
; WRITTEN: in 'annotated': a store writes to parameter 0 ('table') of 'annotated', which is a grid_constant

target triple = "nvptx64-nvidia-cuda"

define internal i32 @pick(ptr %table, i32 %i) noinline {
  %p = getelementptr i32, ptr %table, i32 %i
  %x = load i32, ptr %p
  ret i32 %x
}

define void @annotated(ptr byval([64 x i32]) align 4 %table, ptr %out, i32 %i) {
  ; written: store i32 0, ptr %table
  %x = call i32 @pick(ptr %table, i32 %i)
  store i32 %x, ptr %out
  ret void
}

define void @marked(ptr byval([64 x i32]) align 4 %table, ptr %out, i32 %i) "gpufix.kernel" "gpufix.workgroup-size"="64,2,1" {
  %x = call i32 @pick(ptr %table, i32 %i)
  store i32 %x, ptr %out
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @annotated, !"kernel", i32 1, !"maxntidx", i32 128}
!1 = !{ptr @annotated, !"grid_constant", !2}
!2 = !{i32 1}
