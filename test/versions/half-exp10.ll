; Before 22, llc multiplies by log2(e) here. It must be log2(10).
; RUN: %opt -passes='gpufix<arch=gfx90a>' -S %s | %backend gfx90a | FileCheck %s --implicit-check-not=0x3fb8aa3b
; CHECK: 0x4054

define void @k(ptr %p, half %x) "gpufix.kernel" {
  %y = call half @llvm.exp10.f16(half %x)
  store half %y, ptr %p
  ret void
}
