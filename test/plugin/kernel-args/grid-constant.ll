; RUN: %opt -passes='gpufix-kernel-args<arch=sm_90+ptx83>' -S %s -o %t && FileCheck %s < %t
; RUN: %backend sm_90+ptx83 --no-link < %t

target triple = "nvptx64-nvidia-cuda"

%T = type [32 x i32]

declare void @unknown(ptr)
declare void @reads_but_keeps(ptr readonly)

define internal ptr @second(ptr %p) noinline {
  %q = getelementptr i32, ptr %p, i64 1
  ret ptr %q
}

; The linker could pick another body for the name, so this one is made private.
; CHECK: define internal i32 @inline_function(
define linkonce_odr i32 @inline_function(ptr %p) noinline {
  %v = load i32, ptr %p
  ret i32 %v
}

define weak i32 @replaceable(ptr %p) { ret i32 0 }

; CHECK: @only_read(ptr byval([32 x i32]) align 4 "nvvm.grid_constant" %a, ptr byval([32 x i32]) align 4 "nvvm.grid_constant" %b,
define ptx_kernel void @only_read(ptr byval(%T) align 4 %a, ptr byval(%T) align 4 %b, i1 %c, ptr %out) {
  %either = select i1 %c, ptr %a, ptr %b
  %p = call ptr @second(ptr %either)
  %v = call i32 @inline_function(ptr %p)
  store i32 %v, ptr %out
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %a, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @maybe_written(
; CHECK-NOT: grid_constant
; CHECK: ret void
define ptx_kernel void @maybe_written(
    ptr byval(%T) %by_select, ptr byval(%T) %by_result, ptr byval(%T) %by_memcpy, ptr byval(%T) %by_integer,
    ptr byval(%T) %by_slot, ptr byval(%T) %by_unknown, ptr byval(%T) %by_kept, ptr byval(%T) %by_weak,
    ptr byval(%T) %by_stored, ptr byval(%T) %by_atomic, i1 %c, ptr %out) {
  %either = select i1 %c, ptr %by_select, ptr %out
  store i32 0, ptr %either
  %result = call ptr @second(ptr %by_result)
  store i32 0, ptr %result
  call void @llvm.memcpy.p0.p0.i64(ptr %by_memcpy, ptr %out, i64 8, i1 false)
  %number = ptrtoint ptr %by_integer to i64
  %moved = add i64 %number, 4
  %back = inttoptr i64 %moved to ptr
  store i32 0, ptr %back
  %slot = alloca [2 x ptr]
  store ptr null, ptr %slot
  store ptr %by_slot, ptr %slot
  %reloaded = load ptr, ptr %slot
  store i32 0, ptr %reloaded
  call void @unknown(ptr %by_unknown)
  call void @reads_but_keeps(ptr %by_kept)
  call i32 @replaceable(ptr %by_weak)
  store ptr %by_stored, ptr %out
  atomicrmw add ptr %by_atomic, i32 1 monotonic
  ret void
}
