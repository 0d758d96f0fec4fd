; RUN: %opt -passes='gpufix-alloca<arch=sm_90>' -S %s -o %t.nv && FileCheck %s < %t.nv
; RUN: %opt -passes='gpufix-alloca<arch=gfx942>' -S %s -o %t.amd && FileCheck %s < %t.amd
; RUN: %backend sm_90 < %t.nv
; RUN: %backend gfx942 < %t.amd

define void @set(ptr %p, i32 %i) {
  %field = getelementptr i32, ptr %p, i32 1
  store i32 %i, ptr %field
  ret void
}

define void @set_indexed(ptr %p, i32 %i) {
  %field = getelementptr i32, ptr %p, i32 %i
  store i32 %i, ptr %field
  ret void
}

define void @set_noinline(ptr %p, i32 %i) noinline {
  %field = getelementptr i32, ptr %p, i32 1
  store i32 %i, ptr %field
  ret void
}

; CHECK-LABEL: @frees_the_slot(
; CHECK-NOT: {{alloca|call}}
; CHECK: store i32 %i, ptr %out
define void @frees_the_slot(i32 %i, ptr %out) "gpufix.kernel" {
  %slot = alloca [4 x i32]
  call void @set(ptr %slot, i32 %i)
  %field = getelementptr i32, ptr %slot, i32 1
  %v = load i32, ptr %field
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @slot_would_stay(
; CHECK: alloca
; CHECK: call void @set_indexed(
define void @slot_would_stay(i32 %i, ptr %out) "gpufix.kernel" {
  %slot = alloca [4 x i32]
  call void @set_indexed(ptr %slot, i32 %i)
  %field = getelementptr i32, ptr %slot, i32 1
  %v = load i32, ptr %field
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @asked_not_to(
; CHECK: alloca
; CHECK: call void @set_noinline(
define void @asked_not_to(i32 %i, ptr %out) "gpufix.kernel" {
  %slot = alloca [4 x i32]
  call void @set_noinline(ptr %slot, i32 %i)
  %field = getelementptr i32, ptr %slot, i32 1
  %v = load i32, ptr %field
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @too_many_registers(
; CHECK: alloca
; CHECK: call void @set(
define void @too_many_registers(i32 %i, ptr %out) "gpufix.kernel" {
  %slot = alloca [65 x i32]
  call void @set(ptr %slot, i32 %i)
  %field = getelementptr i32, ptr %slot, i32 1
  %v = load i32, ptr %field
  store i32 %v, ptr %out
  ret void
}
