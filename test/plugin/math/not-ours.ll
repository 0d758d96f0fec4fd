; REQUIRES: libdevice, ocml
; RUN: split-file %s %t
; RUN: %opt -passes='gpufix-math<arch=sm_80>' -S %t/user.ll | FileCheck %s
; RUN: %opt -passes='gpufix-math<arch=sm_80;device-libs=%t>' -S %t/user.ll | FileCheck %s --check-prefix=PRESENT

; Only a `native` function's sine is the hardware's.
; RUN: %opt -passes='default<O2>' -S %t/native.ll | FileCheck %s --check-prefix=NATIVE

; Nothing is linked into the libraries themselves.
; RUN: opt -S %t/library.ll -o %t.ll && %opt -passes=gpufix -S %t/library.ll | diff %t.ll -

;--- user.ll
; CHECK-LABEL: define float @__nv_expf(
; CHECK-NEXT: ret float 1.0
define float @__nv_expf(float %x) {
  ret float 1.0
}

define float @sinf(float %x) {
  ret float %x
}

declare i32 @log(ptr)
declare extern_weak float @erff(float)
declare double @modulo(double, double)
declare double @y1(double)

; CHECK-LABEL: @k(
; CHECK-NOT: @__nv_expf
; CHECK: @llvm.nvvm.ex2
; CHECK: call float @sinf(
; CHECK: call i32 @log(
; CHECK: call float @erff(
; CHECK: call double @modulo(
; CHECK: call double @y1(
; PRESENT: call float @__nv_expf(
define void @k(ptr %p, float %x) "gpufix.kernel" {
  %a = call float @llvm.exp(float %x)
  %b = call float @sinf(float %a)
  call i32 @log(ptr %p)
  %c = call float @erff(float %b)
  call double @modulo(double 1.0, double 2.0)
  call double @y1(double 1.0) nobuiltin
  store float %c, ptr %p
  ret void
}

;--- native.ll
target triple = "amdgcn-amd-amdhsa"

define internal float @__ocml_native_sin_f32(float %x) {
  %y = call float @llvm.sin(float %x)
  ret float %y
}

declare float @__ocml_native_cos_f32(float)

; NATIVE: @quick(
; NATIVE-NEXT: afn float @llvm.sin
; NATIVE-NEXT: afn float @llvm.cos
; NATIVE: @careful(
; NATIVE-NOT: call {{.*}}@llvm.sin
define float @quick(float %x) {
  %y = call float @__ocml_native_sin_f32(float %x)
  %z = call float @__ocml_native_cos_f32(float %y)
  ret float %z
}

define float @careful(float %x) {
  %y = call float @llvm.sin(float %x)
  ret float %y
}

;--- library.ll
target triple = "amdgcn-amd-amdhsa"

declare double @__ocml_log_f64(double)

define double @__ocml_native_exp_f64(double %x) {
  %y = call double @llvm.exp(double %x)
  %z = call double @__ocml_log_f64(double %y)
  ret double %z
}
