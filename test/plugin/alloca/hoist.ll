; RUN: %opt -passes=gpufix-alloca -S %s -o %t && FileCheck %s < %t
; RUN: llc %t -o /dev/null

target triple = "x86_64-unknown-linux-gnu"

declare i1 @more()
declare void @reads(ptr captures(none))
declare i32 @cuLaunchKernel(ptr, i32, i32, i32, i32, i32, i32, i32, ptr, ptr, ptr)

define ptr @touch(ptr %p) {
  store volatile i64 1, ptr %p
  ret ptr %p
}

; CHECK-LABEL: @private_to_a_trip(
; CHECK-NEXT: entry:
; CHECK-NEXT: %slot = alloca [8 x i64], align 32
; CHECK-NOT: stack
; CHECK: ret void
define void @private_to_a_trip() {
entry:
  br label %loop
loop:
  %saved = call ptr @llvm.stacksave()
  %slot = alloca [8 x i64], align 32
  %same = call ptr @touch(ptr %slot)
  call void @reads(ptr %same)
  call void @llvm.stackrestore(ptr %saved)
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @launch_arguments(
; CHECK-NEXT: entry:
; CHECK-NEXT: %params = alloca ptr, i64 2
; CHECK-NEXT: %argument = alloca i64
define void @launch_arguments() {
entry:
  br label %loop
loop:
  %params = alloca ptr, i64 2
  %argument = alloca i64
  store i64 7, ptr %argument
  store ptr %argument, ptr %params
  call i32 @cuLaunchKernel(ptr null, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 0, ptr null, ptr %params, ptr null)
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @phi_within_a_trip(
; CHECK-NEXT: entry:
; CHECK-NEXT: %slot = alloca i64
define void @phi_within_a_trip(ptr %other) {
entry:
  br label %loop
loop:
  %which = call i1 @more()
  br i1 %which, label %own, label %join
own:
  %slot = alloca i64
  br label %join
join:
  %p = phi ptr [ %slot, %own ], [ %other, %loop ]
  call void @reads(ptr %p)
  br label %loop
}
