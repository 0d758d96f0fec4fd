; A helper with a dynamic slot is not inlined, since its caller would need a stacksave.
; RUN: %opt -passes='gpufix-alloca<arch=sm_90>' -S %s | FileCheck %s --implicit-check-not=stacksave
; RUN: %opt -passes='gpufix-alloca<arch=sm_90>' -S %s | %backend sm_90

define void @set(ptr %p, i32 %n) {
  %scratch = alloca i32, i32 %n, align 16
  store volatile i32 %n, ptr %scratch
  store i32 %n, ptr %p
  ret void
}

; CHECK: call void @set(
define void @k(i32 %n, ptr %out) "gpufix.kernel" {
  %slot = alloca [4 x i32]
  call void @set(ptr %slot, i32 %n)
  %v = load i32, ptr %slot
  store i32 %v, ptr %out
  ret void
}
