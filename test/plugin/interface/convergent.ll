; RUN: %opt -passes='gpufix-interface<arch=sm_80>' -S %s | FileCheck %s

@callback = global ptr @stages

; CHECK: Function Attrs: convergent
; CHECK-NEXT: declare void @__gpufix_copy_commit
declare void @__gpufix_copy_commit()

; CHECK: Function Attrs: convergent
; CHECK-NEXT: define void @stages
define void @stages() {
  call void @__gpufix_copy_commit()
  ret void
}

; CHECK: Function Attrs: convergent
; CHECK-NEXT: define void @through_pointer
; CHECK-NEXT: call void %f() #[[SITE:[0-9]+]]
define void @through_pointer(ptr %f) {
  call void %f()
  ret void
}

; CHECK-NOT: Function Attrs: convergent
; CHECK: define void @unrelated
define void @unrelated() {
  ret void
}

; CHECK: attributes #[[SITE]] = { convergent }
