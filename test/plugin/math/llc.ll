; With no opt step, llc lowers the math itself.
; REQUIRES: libdevice, ocml, llvm-22+
; RUN: not --crash llc -mtriple=nvptx64 -mcpu=sm_80 %s -o %t.s
; RUN: llc -load-pass-plugin=%plugin -mtriple=nvptx64 -mcpu=sm_80 %s -o - | FileCheck %s --implicit-check-not=.extern
; RUN: llc -load-pass-plugin=%plugin -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O0 -filetype=obj %s -o %t.o
; RUN: ld.lld -shared --no-undefined %t.o -o %t.so
; RUN: env GPUFIX_OPTIONS=device-libs=%t.none not llc -load-pass-plugin=%plugin -mtriple=nvptx64 %s -o %t.s 2>&1 | FileCheck %s --check-prefix=NONE

; CHECK: fma.rn.f64
; NONE: gpufix: in 'f': cannot compile a call to 'llvm.sin.f64'

define double @f(double %x) {
  %y = call double @llvm.sin(double %x)
  ret double %y
}
