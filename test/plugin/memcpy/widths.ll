; RUN: %opt -passes='gpufix-memcpy<arch=sm_90>' -S %s -o %t.nv
; RUN: FileCheck %s --check-prefixes=CHECK,NV < %t.nv
; RUN: %opt -passes='gpufix-memcpy<arch=gfx942>' -S %s -o %t.amd
; RUN: FileCheck %s --check-prefixes=CHECK,AMD < %t.amd
; RUN: %backend sm_90 < %t.nv | FileCheck %s --check-prefix=PTX
; RUN: %backend gfx942 < %t.amd

; PTX-LABEL: .entry with_a_tail(
; PTX: ld.global.{{v4.[bu]32|v2.[bu]64}}
; PTX-LABEL: .entry proved(

; CHECK-LABEL: @with_a_tail(
; NV-COUNT-2: load <4 x i32>, {{.*}} align 16
; NV: load i32
; NV: load i8
; NV-NOT: @llvm.memcpy
; AMD: call void @llvm.memcpy
define void @with_a_tail(ptr %to, ptr %from) "gpufix.kernel" {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 37, i1 false)
  ret void
}

; CHECK-LABEL: @proved(
; NV: load <4 x i32>, {{.*}} align 16
; AMD: call void @llvm.memcpy{{.*}}(ptr align 16 %to, ptr align 16 %row,
define void @proved(ptr align 16 %to, ptr align 16 %from, i64 %i) "gpufix.kernel" {
  %row = getelementptr [256 x i8], ptr %from, i64 %i
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %row, i64 256, i1 false)
  ret void
}

; CHECK-LABEL: @narrower_side_decides(
; NV-NOT: x i32>
; NV: load i32, {{.*}} align 4
; NV-NOT: x i32>
define void @narrower_side_decides(ptr %to, ptr %from, i64 %n) "gpufix.kernel" {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 4 %from, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @may_overlap(
; NV: icmp ult ptr %to, %from
; NV-COUNT-2: load <2 x i32>
define void @may_overlap(ptr %to, ptr %from, i64 %n) "gpufix.kernel" {
  call void @llvm.memmove.p0.p0.i64(ptr align 8 %to, ptr align 8 %from, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @fill(
; NV: store <4 x i32> splat (i32 16843009)
define void @fill(ptr %to) "gpufix.kernel" {
  call void @llvm.memset.p0.i64(ptr align 16 %to, i8 1, i64 256, i1 false)
  ret void
}

; CHECK-LABEL: @aggregate(
; NV: load <4 x i32>
; AMD: load [32 x i32]
define void @aggregate(ptr %to, ptr %from) "gpufix.kernel" {
  %v = load [32 x i32], ptr %from, align 16
  store [32 x i32] %v, ptr %to, align 16
  ret void
}

; CHECK-LABEL: @only_copied(
; CHECK-NOT: alloca
; CHECK: ret void
define void @only_copied(ptr %to, ptr %from) "gpufix.kernel" {
  %slot = alloca [24 x i8], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %slot, ptr align 8 %from, i64 24, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 8 %slot, i64 24, i1 false)
  ret void
}
