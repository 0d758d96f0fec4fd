; REQUIRES: ptxas
; RUN: %opt -gpufix-options=arch=sm_90 -passes='gpufix-interface,default<O3>' -S %s -o %t
; RUN: %backend sm_90 < %t | FileCheck %s

; Without gpufix-memcpy this has no frame. A copy loop would index the slot, and
; so give it one.
; CHECK: frame=0
define void @twelve_words(ptr %to, ptr %from) "gpufix.kernel" {
  %slot = alloca [48 x i8], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %from, i64 48, i1 false)
  store i32 0, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %slot, i64 48, i1 false)
  ret void
}
