; Through float, the sum is a tie, and is rounded down to 1.125.
; RUN: %opt -passes='gpufix-math<arch=gfx90a>,instcombine' -S %s | FileCheck %s
; RUN: %opt -passes='gpufix-math<arch=sm_80>' -S %s | FileCheck %s --check-prefix=NATIVE

; CHECK: store bfloat 0xR3F91
; NATIVE: @llvm.fma.bf16
define void @k(ptr %p) "gpufix.kernel" {
  %y = call bfloat @llvm.fma(bfloat 1.0625, bfloat 1.0625, bfloat 0xR0080)
  store bfloat %y, ptr %p
  ret void
}
