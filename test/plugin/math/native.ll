; What the back ends get right stays as it is, and no library is opened.
; REQUIRES: llvm-22+
; RUN: echo broken > %t.bc
; RUN: opt -mtriple=nvptx64 -S %s -o %t.ll
; RUN: env GPUFIX_OPTIONS=device-libs=%t.bc %opt -mtriple=nvptx64 -passes=gpufix -S %s | diff %t.ll -
; RUN: %backend sm_80 < %t.ll
; RUN: opt -mtriple=amdgcn-amd-amdhsa -S %s -o %t.ll
; RUN: env GPUFIX_OPTIONS=device-libs=%t.bc %opt -mtriple=amdgcn-amd-amdhsa -passes=gpufix -S %s | diff %t.ll -
; RUN: %backend gfx942 < %t.ll

; Host code is not touched, whatever it holds.
; RUN: sed 's/call afn/call/' %s | %opt -passes=gpufix -S | FileCheck %s
; CHECK: call <4 x float> @llvm.sin

define <4 x float> @exact(<4 x float> %x, <4 x i32> %n) {
  %a = call <4 x float> @llvm.sqrt(<4 x float> %x)
  %b = call <4 x float> @llvm.floor(<4 x float> %a)
  %c = call <4 x float> @llvm.fma(<4 x float> %a, <4 x float> %b, <4 x float> %x)
  %d = call <4 x float> @llvm.ldexp(<4 x float> %c, <4 x i32> %n)
  %e = call <4 x float> @llvm.powi(<4 x float> %d, i32 3)
  %f = call afn <4 x float> @llvm.sin(<4 x float> %e)
  ret <4 x float> %f
}
