; RUN: %opt -passes='gpufix<arch=sm_80>,instcombine' -S %s | FileCheck %s --implicit-check-not=alloca
; RUN: %opt -gpufix-options=arch=gfx942 -passes='default<O1>' -S %s | FileCheck %s --implicit-check-not=alloca
; RUN: %opt -gpufix-options=arch=gfx942 -passes='default<O0>' -S %s | %backend gfx942 -O0

declare void @__gpufix_descriptor_init(ptr, ptr, i64, i64, i32, ptr)
declare ptr @__gpufix_element(ptr, i32, i64, ptr)

define internal ptr @at(ptr %view, i32 %rank, i64 %row, i64 %column) {
  %indices = alloca [2 x i64]
  store i64 %row, ptr %indices
  %second = getelementptr i64, ptr %indices, i64 1
  store i64 %column, ptr %second
  %p = call ptr @__gpufix_element(ptr %view, i32 %rank, i64 32, ptr %indices)
  ret ptr %p
}

; (2^33 / 4 + 3 * 2^32 + 5) * 4
; CHECK-LABEL: @large(
; CHECK: getelementptr i8, ptr {{.*}}, i64 60129542164
define void @large(ptr %base) "gpufix.kernel" {
  %view = alloca [7 x i64]
  %sizes = alloca [2 x i64]
  store [2 x i64] [i64 4, i64 4294967296], ptr %sizes
  call void @__gpufix_descriptor_init(ptr %view, ptr %base, i64 8589934592, i64 32, i32 2, ptr %sizes)
  %p = call ptr @at(ptr %view, i32 2, i64 3, i64 5)
  store i32 1, ptr %p
  ret void
}

; Three bytes are six elements of four bits.
; CHECK-LABEL: @nibbles(
; CHECK: store i64 6
define void @nibbles(ptr %view, ptr %base) "gpufix.kernel" {
  call void @__gpufix_descriptor_init(ptr %view, ptr %base, i64 3, i64 4, i32 0, ptr null)
  ret void
}
