; REQUIRES: libdevice, ocml
; DEFINE: %{check} = FileCheck %s --implicit-check-not='{{reflect|__oclc|nvvmir|opencl|@llvm.(exp|pow|sincos)[.]}}'
; RUN: %opt -passes='gpufix-math<arch=sm_80>' -S %s -o %t.ll && %{check} --check-prefixes=CHECK,PTX < %t.ll
; RUN: opt -S %t.ll -o %t.again && %opt -passes=gpufix-math -S %t.ll | diff %t.again -
; RUN: %backend sm_80 -O0 < %t.ll
; RUN: %opt -passes='gpufix-math<arch=gfx942>' -S %s -o %t.ll && FileCheck %s --implicit-check-not=__oclc < %t.ll
; RUN: %backend gfx942 -O0 < %t.ll

; CHECK-LABEL: @lanes(
; CHECK-COUNT-2: extractelement
; CHECK-NOT: call {{.*}}@{{_|gpufix}}
; CHECK: ret void
define void @lanes(ptr %p) "gpufix.kernel" noinline optnone {
  %x = load <2 x double>, ptr %p
  %y = call <2 x double> @llvm.exp(<2 x double> %x)
  store <2 x double> %y, ptr %p
  ret void
}

; CHECK-LABEL: @keeps_denormals(
; PTX-NOT: .ftz
; PTX: @llvm.nvvm.ex2.approx.f{{(32)?}}(
define float @keeps_denormals(float %x) {
  %y = call float @llvm.exp2(float %x)
  ret float %y
}

; CHECK-LABEL: @flushes(
; PTX: @llvm.nvvm.ex2.approx.ftz.f{{(32)?}}(
define float @flushes(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %y = call float @llvm.exp2(float %x)
  ret float %y
}

; CHECK-LABEL: @fast(
; PTX-NEXT: @llvm.nvvm.lg2.approx
; PTX-NEXT: fmul
; PTX-NEXT: ret
define float @fast(float %x) {
  %y = call afn float @llvm.log(float %x)
  ret float %y
}

; CHECK-LABEL: @through_pointers(
; CHECK-NOT: {{alloca|call .*@modff}}
; CHECK: store float {{.*}}, ptr addrspace(1) %whole
define float @through_pointers(float %x, ptr addrspace(1) %whole) {
  %y = call float @modff(float %x, ptr addrspace(1) %whole)
  ret float %y
}

; The body would be constrained if it were inlined.
; CHECK-LABEL: @strict(
; CHECK-NEXT: call double @gpufix.math.cos(
define double @strict(double %x) strictfp {
  %y = call double @llvm.experimental.constrained.cos(double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %y
}

; CHECK-LABEL: @address(
; CHECK-NEXT: ret ptr @gpufix.pointer.cbrt
define ptr @address() {
  ret ptr @cbrt
}

declare float @modff(float, ptr addrspace(1))
declare double @cbrt(double)
