; An alias's kernel has all of the annotations, and the manifest heeds "align".
; RUN: %opt -passes='gpufix<arch=sm_90;manifest=%t.json>' -S %s | %backend sm_90 | FileCheck %s
; RUN: FileCheck %s --check-prefix=MANIFEST < %t.json

; CHECK-LABEL: .entry second_name(
; CHECK: .align 32
; CHECK: .maxnreg 40
; MANIFEST: "offset": {{16|32}},
; MANIFEST: "align": 32

target triple = "nvptx64-nvidia-cuda"

@second_name = alias void (i8, ptr), ptr @k
define void @k(i8 %first, ptr byval([2 x i32]) align 4 %pair) {
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr @k, !"kernel", i32 1, !"maxnreg", i32 40, !"align", i32 u0x20020}
