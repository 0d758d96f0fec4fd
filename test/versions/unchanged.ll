; With nothing to fix, annotations come out as they went in.
; RUN: opt -S %s -o %t && %opt -passes=gpufix -S %s | diff %t -

target triple = "nvptx64-nvidia-cuda"

define void @k(i32 %n) {
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr @k, !"maxntidx", i32 128, !"kernel", i32 1, !"maxnreg", i32 32}
