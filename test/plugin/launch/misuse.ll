; RUN: split-file %s %t
; RUN: not %opt -passes=gpufix -disable-output %t/host.ll 2>&1 | FileCheck %s --check-prefix=HOST
; RUN: not %opt -passes='gpufix<arch=sm_90>' -disable-output %t/device.ll 2>&1 | FileCheck %s --check-prefix=DEVICE
; RUN: %opt -passes=gpufix -S %t/defined.ll | FileCheck %s --check-prefix=DEFINED

;--- host.ll
declare i32 @__gpufix_launch(ptr, ptr, ...)

; HOST-DAG: in 'scalable': cannot lower {{.*}} kernel argument 1 has type <vscale x 4 x i32>, which has no fixed size
define void @scalable(ptr %k, <vscale x 4 x i32> %v) {
  call i32 (ptr, ptr, ...) @__gpufix_launch(ptr %k, ptr %k, i32 1, <vscale x 4 x i32> %v)
  ret void
}

; HOST-DAG: in 'bits': cannot lower {{.*}} widen its elements to whole bytes
define void @bits(ptr %k, { <4 x i1> } %v) {
  call i32 (ptr, ptr, ...) @__gpufix_launch(ptr %k, ptr %k, { <4 x i1> } %v)
  ret void
}

; HOST-DAG: in 'forwards': cannot lower {{.*}} a musttail call hides its arguments
define i32 @forwards(ptr %k, ptr %c, ...) {
  %s = musttail call i32 (ptr, ptr, ...) @__gpufix_launch(ptr %k, ptr %c, ...)
  ret i32 %s
}

; HOST-DAG: in 'no_config': {{.*}} declare it as 'i32 (ptr, ptr, ...)'
define void @no_config(ptr %k) {
  call i32 (ptr, ...) @__gpufix_launch(ptr %k, i32 1)
  ret void
}

;--- device.ll
declare i32 @__gpufix_launch(ptr, ptr, ...)

; DEVICE: '__gpufix_launch' is for host code
define void @kernel(ptr %k) "gpufix.kernel" {
  call i32 (ptr, ptr, ...) @__gpufix_launch(ptr %k, ptr %k)
  ret void
}

;--- defined.ll
define i32 @__gpufix_launch(ptr %k, ptr %c, ...) {
  ret i32 0
}

; DEFINED: call i32 (ptr, ptr, ...) @__gpufix_launch(
define void @own(ptr %k) {
  call i32 (ptr, ptr, ...) @__gpufix_launch(ptr %k, ptr %k, i32 1)
  ret void
}
