; RUN: %opt -passes=gpufix-descriptor-size -S %s -o %t && FileCheck %s < %t
; RUN: %opt -passes=gpufix-descriptor-size -S %t | FileCheck %s
; RUN: llc %t -o /dev/null

target triple = "x86_64-unknown-linux-gnu"

%view = type { ptr, ptr, i64, [3 x i64], [3 x i64] }

@table = global [100 x i32] zeroinitializer
@fixed = constant %view zeroinitializer

declare i32 @__gpufix_register(ptr)
declare void @mcuMemHostRegisterPtr(ptr, i32)
declare void @mcuMemHostRegister(ptr, i32)
declare void @mgpuMemHostRegister(ptr, i64)
declare ptr @calloc(i64, i64)

; CHECK-LABEL: @not_on_the_stack(
; CHECK: %status = call i32 @gpufix_host_register(ptr @table, i64 ptrtoint (ptr getelementptr ([100 x i32], ptr null, i64 1) to i64), i32 0)
; CHECK: @gpufix_host_register(ptr @fixed, i64 ptrtoint (ptr getelementptr (%view, ptr null, i64 1) to i64), i32 1)
; CHECK: %[[BYTES:.*]] = mul i64 24, %n
; CHECK: @gpufix_host_register(ptr %heap, i64 %[[BYTES]], i32 0)
; CHECK-NEXT: ret i32 %status
define i32 @not_on_the_stack(i64 %n) {
  %inside = getelementptr i32, ptr @table, i64 %n
  %status = call i32 @__gpufix_register(ptr %inside)
  call i32 @__gpufix_register(ptr @fixed)
  %heap = call ptr @calloc(i64 %n, i64 24)
  call i32 @__gpufix_register(ptr %heap)
  ret i32 %status
}

; CHECK-LABEL: @on_the_stack(
; CHECK: getelementptr double, ptr null, i64 %n
; CHECK: @gpufix_host_register(ptr %row, i64 %bytes, i32 0)
; CHECK: @gpufix_host_register(ptr %value, i64 ptrtoint (ptr getelementptr (%view, ptr null, i64 1) to i64), i32 0)
; CHECK: call void @abort()
; CHECK: @gpufix_host_unregister(ptr %row, i64 %bytes)
; CHECK: @gpufix_host_unregister(ptr %value,
; CHECK: ret void
define void @on_the_stack(i64 %n, ptr byval(%view) %value) {
  %row = alloca double, i64 %n
  call i32 @__gpufix_register(ptr %row)
  call void @mcuMemHostRegisterPtr(ptr %value, i32 0)
  ret void
}

; CHECK-LABEL: @other_old_forms(
; CHECK-NEXT: call void @mcuMemHostRegisterMemRef1dFloat(ptr @fixed)
; CHECK-NEXT: call void @mgpuMemHostRegister(ptr @fixed, i64 ptrtoint (ptr getelementptr (%view, ptr null, i64 1) to i64))
; CHECK-NEXT: call void @mgpuMemHostRegister(ptr @table, i64 8)
; CHECK-NEXT: call void @mcuMemHostRegister(ptr @fixed, i64 16)
define void @other_old_forms() {
  call void @mcuMemHostRegister(ptr @fixed, i32 0)
  call void @mgpuMemHostRegister(ptr @fixed, i64 ptrtoint (ptr getelementptr (ptr, ptr null, i32 1) to i64))
  call void @mgpuMemHostRegister(ptr @table, i64 8)
  call void @mcuMemHostRegister(ptr @fixed, i64 16)
  ret void
}
