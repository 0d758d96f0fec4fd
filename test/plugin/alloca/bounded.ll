; RUN: split-file %s %t
; RUN: %opt -passes=gpufix-alloca -S %t/bounded.ll | FileCheck %s
; RUN: %opt -passes='default<O0>' %t/bounded.ll | %backend sm_80 -O0
; RUN: %opt -passes=gpufix-alloca -S %t/unbounded.ll | FileCheck %s --check-prefix=KEPT

;--- bounded.ll
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @clamped(
; CHECK-NEXT: %buf = alloca float, i32 12, align 8
define void @clamped(i32 %n, i32 %i) {
  %len = call i32 @llvm.umin.i32(i32 %n, i32 12)
  %buf = alloca float, i32 %len, align 8
  %p = getelementptr float, ptr %buf, i32 %i
  store volatile float 1.0, ptr %p
  ret void
}

; The default PTX has no stacksave either.
; CHECK-LABEL: @guarded(
; CHECK-NEXT: entry:
; CHECK-NEXT: %buf = alloca float, i32 99
; CHECK-NOT: call {{.*}}stack
define void @guarded(i32 %n, i32 %i) {
entry:
  %fits = icmp ult i32 %n, 100
  br i1 %fits, label %small, label %done
small:
  %saved = call ptr @llvm.stacksave()
  %buf = alloca float, i32 %n
  %p = getelementptr float, ptr %buf, i32 %i
  store volatile float 1.0, ptr %p
  call void @llvm.stackrestore(ptr %saved)
  br label %done
done:
  ret void
}

;--- unbounded.ll
; KEPT: %over_the_cap = alloca float, i32 %wide
; KEPT: %maybe_negative = alloca float, i32 %signed
; KEPT: %in_recursion = alloca float, i32 %few
define void @too_large(i16 %n, i32 %m) {
  %wide = zext i16 %n to i32
  %over_the_cap = alloca float, i32 %wide
  %signed = call i32 @llvm.smin.i32(i32 %m, i32 12)
  %maybe_negative = alloca float, i32 %signed
  ret void
}

define void @recursive(i32 %n) {
  %few = and i32 %n, 255
  %in_recursion = alloca float, i32 %few
  call void @recursive(i32 %n)
  ret void
}
