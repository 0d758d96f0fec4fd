; AMDGPU folds a cast into a load or a store that it lacks for an odd length.
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s -o %t && FileCheck %s < %t
; RUN: %backend gfx942 < %t && %backend gfx942 -O0 < %t
; RUN: gpufix-sim %s %t --grid 1 --block 1 --arg buffer=i64:4 --arg buffer=i64:4 \
; RUN:   --kernel sign --kernel address --kernel lanes

; CHECK-LABEL: @narrow(
; CHECK: fptrunc float %
define void @narrow(ptr addrspace(1) %in, ptr addrspace(1) %out) "gpufix.kernel" {
  %x = load <5 x float>, ptr addrspace(1) %in
  %y = fptrunc <5 x float> %x to <5 x half>
  store <5 x half> %y, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @widen(
; CHECK: fpext half %
define void @widen(ptr addrspace(1) %in, ptr addrspace(1) %out) "gpufix.kernel" {
  %x = load <6 x half>, ptr addrspace(1) %in
  %y = fpext <6 x half> %x to <6 x float>
  store <6 x float> %y, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @sign(
; CHECK: sext i48 %
define void @sign(ptr addrspace(1) %in, ptr addrspace(1) %out) "gpufix.kernel" {
  %x = load <3 x i48>, ptr addrspace(1) %in
  %y = sext <3 x i48> %x to <3 x i64>
  store <3 x i64> %y, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @address(
; CHECK: zext i48 %
define void @address(ptr addrspace(1) %in, ptr addrspace(1) %out) "gpufix.kernel" {
  %x = load <3 x i48>, ptr addrspace(1) %in
  %y = inttoptr <3 x i48> %x to <3 x ptr>
  store <3 x ptr> %y, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @lanes(
; CHECK-COUNT-3: call i64 asm ""
define void @lanes(ptr addrspace(1) %in, ptr addrspace(1) %out) "gpufix.kernel" {
  %x = load <3 x i48>, ptr addrspace(1) %in
  %v = freeze <3 x i48> %x
  %a = extractelement <3 x i48> %v, i32 0
  %b = extractelement <3 x i48> %v, i32 1
  %c = extractelement <3 x i48> %v, i32 2
  %wide.a = zext i48 %a to i64
  %wide.b = zext i48 %b to i64
  %wide.c = zext i48 %c to i64
  %one = insertelement <3 x i64> poison, i64 %wide.a, i32 0
  %two = insertelement <3 x i64> %one, i64 %wide.b, i32 1
  %all = insertelement <3 x i64> %two, i64 %wide.c, i32 2
  store <3 x i64> %all, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @fine(
; CHECK: fpext <3 x half> %
define void @fine(ptr addrspace(1) %in, ptr addrspace(1) %out) "gpufix.kernel" {
  %x = load <3 x half>, ptr addrspace(1) %in
  %y = fpext <3 x half> %x to <3 x float>
  store <3 x float> %y, ptr addrspace(1) %out
  ret void
}
