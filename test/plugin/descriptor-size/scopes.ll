; RUN: %opt -passes=gpufix-descriptor-size -S %s -o %t && FileCheck %s < %t
; RUN: llc %t -o /dev/null

target triple = "x86_64-unknown-linux-gnu"

declare i32 @__gpufix_register(ptr)
declare void @launch(ptr) nounwind

; CHECK-LABEL: @lifetime_ends(
; CHECK: call void @launch
; CHECK: @gpufix_host_unregister(ptr %slot
; CHECK: @llvm.lifetime.end
define void @lifetime_ends() {
  %slot = alloca [72 x i8]
  call void @llvm.lifetime.start.p0(ptr %slot)
  call i32 @__gpufix_register(ptr %slot)
  call void @launch(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}

; The restore frees only what came after its save.
; CHECK-LABEL: @outlives_a_restore(
; CHECK-NOT: @gpufix_host_unregister
; CHECK: call void @launch
; CHECK: @gpufix_host_unregister(ptr %slot
define void @outlives_a_restore(i64 %n) {
  %slot = alloca i8, i64 %n
  call i32 @__gpufix_register(ptr %slot)
  %saved = call ptr @llvm.stacksave()
  call void @llvm.stackrestore(ptr %saved)
  call void @launch(ptr %slot)
  ret void
}

; CHECK-LABEL: @must_tail(
; CHECK: @gpufix_host_unregister(ptr %slot
; CHECK: musttail call
define void @must_tail(ptr %p) {
  %slot = alloca i64
  call i32 @__gpufix_register(ptr %slot)
  musttail call void @launch(ptr %p)
  ret void
}
