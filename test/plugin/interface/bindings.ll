; RUN: %opt -passes='gpufix-interface<arch=sm_80>' -S %s -o %t.ll && FileCheck %s --implicit-check-not=@__gpufix < %t.ll
; RUN: %backend sm_80 < %t.ll | FileCheck %s --check-prefix=LAYOUT
; RUN: %opt -passes='gpufix<arch=gfx942>,gpufix' -S %s | %backend gfx942 -O0 | FileCheck %s --check-prefix=LAYOUT
; LAYOUT: parameters=[0:8 8:8 16:8 24:4 28:4 32:4]

declare ptr @__gpufix_binding(i32, i64, i32)
declare i32 @__gpufix_constant(i32)
declare void @__gpufix_barrier()

; Binding 9 is flagged read-only in one place of two, and is written in neither.
; CHECK-LABEL: @dense(
; CHECK-SAME: ptr addrspace(1) noalias readonly align 16 "gpufix.binding"="2" %binding2,
; CHECK-SAME: ptr addrspace(1) noalias align 16 "gpufix.binding"="7" %binding7,
; CHECK-SAME: "gpufix.binding"="9" %binding9,
; CHECK-SAME: %constant0, {{.*}} %constant1, i32 "gpufix.constant"="2" %constant2)
; CHECK: getelementptr i8, ptr addrspace(1) %binding2, i64 64
; CHECK: call i32 @sum(i32 3, ptr addrspace(1) %binding9, i32 %constant2)
define void @dense() "gpufix.kernel" {
  %out = call ptr @numbered(i32 7)
  %in = call ptr @__gpufix_binding(i32 2, i64 64, i32 1)
  %unused = call ptr @__gpufix_binding(i32 9, i64 0, i32 0)
  %x = load i32, ptr %in
  %y = call i32 @sum(i32 3)
  %z = add i32 %x, %y
  store i32 %z, ptr %out
  ret void
}

define ptr @numbered(i32 %number) noinline optnone {
  %slot = alloca i32
  store i32 %number, ptr %slot
  %loaded = load i32, ptr %slot
  %p = call ptr @__gpufix_binding(i32 %loaded, i64 0, i32 0)
  ret ptr %p
}

; CHECK-LABEL: define internal i32 @sum(i32 %n, ptr addrspace(1) %binding9, i32 %constant2)
; CHECK: call i32 @sum(i32 %next, ptr addrspace(1) %binding9, i32 %constant2)
define i32 @sum(i32 %n) {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %last, label %more
last:
  %c = call i32 @__gpufix_constant(i32 2)
  ret i32 %c
more:
  %p = call ptr @__gpufix_binding(i32 9, i64 0, i32 1)
  %x = load i32, ptr %p
  %next = sub i32 %n, 1
  %rest = call i32 @sum(i32 %next)
  %total = add i32 %x, %rest
  ret i32 %total
}

; Threads hand a value over in this binding, so it is not noalias.
; CHECK-LABEL: @handover(ptr addrspace(1) align 16 "gpufix.binding"="0"
define void @handover() "gpufix.kernel" {
  %cell = call ptr @__gpufix_binding(i32 0, i64 0, i32 0)
  store i32 1, ptr %cell
  call void @__gpufix_barrier()
  %x = load i32, ptr %cell
  %next = getelementptr i32, ptr %cell, i32 1
  store i32 %x, ptr %next
  ret void
}
