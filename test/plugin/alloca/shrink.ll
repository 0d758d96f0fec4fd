; RUN: %opt -passes=gpufix-alloca -S %s | %opt -passes=gpufix-alloca -S | FileCheck %s
; RUN: %opt -passes='default<O0>' -S %s | FileCheck %s --check-prefix=O0
; RUN: %opt -passes=gpufix %s | %backend sm_80 --no-link | FileCheck %s --check-prefix=PTX

; O0: %slot = alloca [2304 x float]
; PTX: __local_depot0[2304]

target triple = "nvptx64-nvidia-cuda"

declare void @use(ptr)

; CHECK-LABEL: @all_in_range(
; CHECK: %slot = alloca [576 x float]
define float @all_in_range(i32 %x) {
entry:
  %slot = alloca [2304 x float]
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 576
  br i1 %more, label %body, label %done
body:
  %p = getelementptr float, ptr %slot, i32 %i
  store float 1.0, ptr %p
  %next = add i32 %i, 1
  br label %header
done:
  %j = and i32 %x, 63
  %v = call float @get(ptr %slot, i32 %j)
  ret float %v
}

define float @get(ptr %p, i32 %i) {
  %q = getelementptr float, ptr %p, i32 %i
  %v = load float, ptr %q
  ret float %v
}

; CHECK-LABEL: @not_proved(
; CHECK: %unbounded = alloca [2304 x float]
; CHECK: %one_past = alloca [2304 x float]
; CHECK: %escapes = alloca [2304 x float]
; CHECK: %end_pointer = alloca [2304 x float]
; CHECK: %small = alloca [8 x i64]
define i1 @not_proved(i32 %x) {
  %unbounded = alloca [2304 x float]
  %one_past = alloca [2304 x float]
  %escapes = alloca [2304 x float]
  %end_pointer = alloca [2304 x float]
  %small = alloca [8 x i64]
  call float @get(ptr %unbounded, i32 %x)
  call float @get(ptr %one_past, i32 576)
  call void @use(ptr %escapes)
  %end = getelementptr inbounds float, ptr %end_pointer, i32 2304
  %same = icmp eq ptr %end, %end_pointer
  store volatile i64 0, ptr %small
  ret i1 %same
}

declare i32 @cuLaunchKernel(ptr, i32, i32, i32, i32, i32, i32, i32, ptr, ptr, ptr)

; CHECK-LABEL: @extent_matters(
; CHECK: %launched = alloca [512 x double]
; CHECK: %searched = alloca [512 x double]
define i1 @extent_matters(i64 %other) {
  %params = alloca ptr
  %launched = alloca [512 x double]
  %searched = alloca [512 x double]
  store ptr %launched, ptr %params
  call i32 @cuLaunchKernel(ptr null, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 0, ptr null, ptr %params, ptr null)
  %start = ptrtoint ptr %searched to i64
  %distance = sub i64 %other, %start
  %inside = icmp ult i64 %distance, 4096
  ret i1 %inside
}
