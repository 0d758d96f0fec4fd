; RUN: %opt -passes='gpufix-alloca<arch=sm_90>' -S %s -o %t.nv && FileCheck %s < %t.nv
; RUN: %opt -passes='gpufix-alloca<arch=gfx942>' -S %s -o %t.amd && FileCheck %s < %t.amd
; RUN: %backend sm_90 < %t.nv
; RUN: %backend gfx942 < %t.amd

; CHECK-LABEL: @read_either(
; CHECK-NOT: alloca
; CHECK: select i1 {{.*}}, i32
; CHECK: ret void
define void @read_either(i1 %c, <2 x i32> %x, <2 x i32> %y, ptr %out) "gpufix.kernel" {
  %a = alloca <2 x i32>
  %b = alloca <2 x i32>
  store <2 x i32> %x, ptr %a
  store <2 x i32> %y, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %second = getelementptr i8, ptr %p, i32 4
  %v = load i32, ptr %second
  store i32 %v, ptr %out
  ret void
}

; The other pointer is read only when it is chosen.
; CHECK-LABEL: @slot_or_global(
; CHECK-NOT: alloca
; CHECK-NOT: load
; CHECK: br i1
; CHECK: load i32
define void @slot_or_global(i1 %c, <2 x i32> %x, ptr %in, ptr %out) "gpufix.kernel" {
  %a = alloca <2 x i32>
  store <2 x i32> %x, ptr %a
  %p = select i1 %c, ptr %a, ptr %in
  %second = getelementptr i8, ptr %p, i32 4
  %v = load i32, ptr %second
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @indexed(
; CHECK-COUNT-2: alloca
define void @indexed(i1 %c, <2 x i32> %x, <2 x i32> %y, i32 %i, ptr %out) "gpufix.kernel" {
  %a = alloca <2 x i32>
  %b = alloca <2 x i32>
  store <2 x i32> %x, ptr %a
  store <2 x i32> %y, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %element = getelementptr i32, ptr %p, i32 %i
  %v = load i32, ptr %element
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: @escapes(
; CHECK-COUNT-2: alloca
define void @escapes(i1 %c, ptr %out) "gpufix.kernel" {
  %a = alloca i32
  %b = alloca i32
  %p = select i1 %c, ptr %a, ptr %b
  store ptr %p, ptr %out
  ret void
}

; CHECK-LABEL: @volatile_access(
; CHECK-COUNT-2: alloca
; CHECK: store volatile
define void @volatile_access(i1 %c) "gpufix.kernel" {
  %a = alloca i32
  %b = alloca i32
  %p = select i1 %c, ptr %a, ptr %b
  store volatile i32 1, ptr %p
  ret void
}
