; Past its budget a body is shared, and not copied to each use.
; REQUIRES: ocml
; RUN: %opt -passes='gpufix-math<arch=gfx942>' -S %s | FileCheck %s

; CHECK-COUNT-256: call double @gpufix.math.pow(
; CHECK: define internal double @gpufix.math.pow(
define void @k(ptr %p) "gpufix.kernel" {
  %x = load <256 x double>, ptr %p
  %y = call <256 x double> @llvm.pow(<256 x double> %x, <256 x double> %x)
  store <256 x double> %y, ptr %p
  ret void
}
