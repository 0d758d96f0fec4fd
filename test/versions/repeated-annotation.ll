; Of two annotations with one key, an llc that reads them takes the first.
; UNSUPPORTED: llvm-21+
; RUN: %opt -passes='gpufix<arch=sm_90>' -S %s | %backend sm_90 | FileCheck %s
; CHECK: .maxntid 256

target triple = "nvptx64-nvidia-cuda"

define void @k() {
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @k, !"kernel", i32 1, !"maxntidx", i32 256}
!1 = !{ptr @k, !"maxntidx", i32 64}
