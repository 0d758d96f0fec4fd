; logbf16 is logb in half, or log in bfloat.
; RUN: %opt -passes='gpufix-math<arch=gfx942>' -S %s | FileCheck %s
; CHECK: call float @llvm.log.f32(

declare bfloat @logbf16(bfloat)

define void @k(ptr %p, bfloat %x) "gpufix.kernel" {
  %y = call bfloat @logbf16(bfloat %x)
  store bfloat %y, ptr %p
  ret void
}
