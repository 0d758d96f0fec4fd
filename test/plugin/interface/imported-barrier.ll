; In target-neutral IR another module's function may hold a barrier, so its call is not
; duplicated into the arms of a branch. One that is nosync may be.
; RUN: %opt -passes='gpufix-interface<arch=sm_90>,default<O3>' -S %s | FileCheck %s
; RUN: sed 's/^declare void @elsewhere()/& nosync/' %s | %opt -passes='gpufix-interface<arch=sm_90>' -S | FileCheck %s --implicit-check-not=convergent

; CHECK: call void @elsewhere()
; CHECK-NOT: call void @elsewhere()
declare void @elsewhere()

define void @k(ptr %out, i1 %first) "gpufix.kernel" {
  br i1 %first, label %before, label %call
before:
  store volatile i32 1, ptr %out
  br label %call
call:
  call void @elsewhere()
  br i1 %first, label %after, label %done
after:
  store volatile i32 2, ptr %out
  br label %done
done:
  ret void
}
