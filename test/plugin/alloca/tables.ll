; RUN: %opt -passes='gpufix-alloca<arch=sm_90>' -S %s -o %t.nv && FileCheck %s < %t.nv
; RUN: %opt -passes='gpufix-alloca<arch=gfx942>' -S %s -o %t.amd && FileCheck %s < %t.amd
; RUN: %backend sm_90 < %t.nv
; RUN: %backend gfx942 < %t.amd

; CHECK: @table = private unnamed_addr addrspace(1) constant [4 x i8] c"abcd"
; CHECK-NOT: constant

; CHECK-LABEL: @constants(
; CHECK-NOT: alloca
; CHECK: @table
define void @constants(i32 %i, ptr %out) "gpufix.kernel" {
  %slot = alloca [4 x i8]
  store [4 x i8] c"abcd", ptr %slot
  %p = getelementptr i8, ptr %slot, i32 %i
  %v = load i8, ptr %p
  store i8 %v, ptr %out
  ret void
}

; CHECK-LABEL: @writes_disagree(
; CHECK: alloca
define void @writes_disagree(i32 %i, ptr %out) "gpufix.kernel" {
  %slot = alloca [4 x i8]
  store [4 x i8] c"abcd", ptr %slot
  %p = getelementptr i8, ptr %slot, i32 %i
  %v = load i8, ptr %p
  store i8 %v, ptr %out
  store i8 0, ptr %slot
  %w = load i8, ptr %p
  store volatile i8 %w, ptr %out
  ret void
}

; CHECK-LABEL: @write_is_indexed(
; CHECK: alloca
define void @write_is_indexed(i32 %i, ptr %out) "gpufix.kernel" {
  %slot = alloca [4 x i8]
  store [4 x i8] c"abcd", ptr %slot
  %p = getelementptr i8, ptr %slot, i32 %i
  %v = load i8, ptr %p
  store i8 %v, ptr %out
  store i8 97, ptr %p
  %w = load i8, ptr %p
  store volatile i8 %w, ptr %out
  ret void
}

; CHECK-LABEL: @value_is_unknown(
; CHECK: alloca
define void @value_is_unknown(i32 %i, ptr %out) "gpufix.kernel" {
  %slot = alloca [4 x i8]
  store [4 x i8] c"abcd", ptr %slot
  %p = getelementptr i8, ptr %slot, i32 %i
  %v = load i8, ptr %p
  store i8 %v, ptr %out
  store i32 %i, ptr %slot
  %w = load i8, ptr %p
  store volatile i8 %w, ptr %out
  ret void
}

; CHECK-LABEL: @escapes(
; CHECK: alloca
define void @escapes(i32 %i, ptr %out) "gpufix.kernel" {
  %slot = alloca [4 x i8]
  store [4 x i8] c"abcd", ptr %slot
  %p = getelementptr i8, ptr %slot, i32 %i
  %v = load i8, ptr %p
  store i8 %v, ptr %out
  store volatile ptr %slot, ptr %out
  ret void
}

; CHECK-LABEL: @volatile_read(
; CHECK: alloca
define void @volatile_read(i32 %i, ptr %out) "gpufix.kernel" {
  %slot = alloca [4 x i8]
  store [4 x i8] c"abcd", ptr %slot
  %p = getelementptr i8, ptr %slot, i32 %i
  %v = load volatile i8, ptr %p
  store i8 %v, ptr %out
  ret void
}
