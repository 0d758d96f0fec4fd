; RUN: split-file %s %t
; DEFINE: %{opt} = %opt -passes=gpufix -pass-remarks-missed=gpufix -S

; RUN: env GPUFIX_OPTIONS='arch=sm_80;device-libs=%t/one;device-libs=%t/two' not %{opt} %t/intrinsic.ll 2>&1 | FileCheck %s
; CHECK: error: gpufix: in 'k': cannot compile a call to 'llvm.cos.f64': libdevice.10.bc is not under {{.*}}/two, {{.*}}/one; correct the option device-libs=
; CHECK: error: gpufix: in 'k': cannot compile an frem: no GPU computes in fp128

; RUN: env GPUFIX_OPTIONS='arch=gfx942;device-libs=%s' not %{opt} %t/intrinsic.ll 2>&1 | FileCheck %s --check-prefix=BROKEN
; BROKEN: cannot compile a call to 'llvm.cos.f64': {{.*}}no-library.ll is not for amdgcn

; RUN: env GPUFIX_OPTIONS='arch=sm_80;device-libs=%t' %{opt} %t/calls.ll 2>&1 | FileCheck %s --check-prefix=LEFT
; LEFT: a call to 'expf' is left for the link step: libdevice.10.bc is not under
; LEFT: call float @llvm.sqrt.f32(
; LEFT: call float @expf(
; LEFT: call float @__nv_logf(

;--- intrinsic.ll
define void @k(ptr %p, double %x) "gpufix.kernel" {
  %y = call double @llvm.cos(double %x)
  store double %y, ptr %p
  %wide = load volatile fp128, ptr %p
  %rest = frem fp128 %wide, %wide
  store fp128 %rest, ptr %p
  ret void
}

;--- calls.ll
declare float @sqrtf(float)
declare float @expf(float)
declare float @__nv_logf(float)

define void @calls(ptr %p, float %x) "gpufix.kernel" {
  %a = call float @sqrtf(float %x)
  %b = call float @expf(float %a)
  %c = call float @__nv_logf(float %b)
  store float %c, ptr %p
  ret void
}
