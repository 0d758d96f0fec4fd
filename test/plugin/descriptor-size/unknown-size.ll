; RUN: split-file %s %t
; RUN: not %opt -passes='default<O3>' -disable-output %t/marker.ll 2>&1 | FileCheck %s --check-prefix=ERROR
; RUN: %opt -passes=gpufix-descriptor-size -S %t/old.ll -o %t/out 2>&1 | FileCheck %s --check-prefix=WARNING
; RUN: opt -S %t/old.ll | diff - %t/out

;--- marker.ll
@open = external global [0 x i32]
declare i32 @__gpufix_register(ptr)

; ERROR: error: gpufix: in 'sizeless': cannot lower a call to '__gpufix_register': nothing tells the size of the object behind parameter 0 ('p')
; ERROR-NEXT: error: gpufix: in 'sizeless': {{.*}} the object behind 'open'
define void @sizeless(ptr dereferenceable(72) %p) {
  call i32 @__gpufix_register(ptr %p)
  call i32 @__gpufix_register(ptr @open)
  ret void
}

;--- old.ll
declare void @mcuMemHostRegisterPtr(ptr, i32)

; WARNING: warning: gpufix: in 'sizeless': a call to 'mcuMemHostRegisterPtr' covers only the 8 bytes of a pointer
define void @sizeless(ptr %p) {
  call void @mcuMemHostRegisterPtr(ptr %p, i32 0)
  ret void
}

declare void @mcuMemHostRegister(ptr, i64)
declare i32 @personality(...)

define void @correct_call(ptr %p) personality ptr @personality {
  invoke void @mcuMemHostRegister(ptr %p, i64 72) to label %done unwind label %failed
done:
  ret void
failed:
  landingpad { ptr, i32 } cleanup
  ret void
}
