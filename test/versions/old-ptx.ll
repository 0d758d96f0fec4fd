; Below PTX 7.7 no llc is led to take a parameter's address.
; RUN: %opt -passes='gpufix<arch=sm_80>' -S %s | %backend sm_80 | FileCheck %s --implicit-check-not=cvta.param
; CHECK: .version 7.0

define void @k(ptr byval([16 x i32]) align 4 %t, ptr %out) "gpufix.kernel" {
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %t, i64 16, i1 false)
  ret void
}
