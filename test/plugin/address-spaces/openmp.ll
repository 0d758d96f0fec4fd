; RUN: %opt -passes='gpufix<arch=sm_80>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %opt -passes=gpufix -S %t.ll | FileCheck %s
; RUN: %backend sm_80 --no-link < %t.ll > /dev/null
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s | FileCheck %s

; A runtime of one thread lets the simulator run the loops before and after.
; RUN: llvm-link %s %S/Inputs/one-thread.ll -o %t.before.bc
; RUN: llvm-link %t.ll %S/Inputs/one-thread.ll -o %t.after.bc
; RUN: gpufix-sim %t.before.bc %t.after.bc --kernel scratch --kernel repointed --kernel read_later --kernel local \
; RUN:   --kernel refilled --grid 1 --block 1 --arg buffer=i64:2 --arg buffer=i32:4

declare i32 @__kmpc_target_init(ptr, ptr)
declare void @__kmpc_for_static_loop_4u(ptr, ptr, ptr, i32, i32, i32)
declare void @__kmpc_parallel_51(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64)
declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr, ptr)
declare void @unknown()
@kept = addrspace(1) global ptr null

; The copy of the descriptor goes.
; CHECK-LABEL: define {{.*}} @scratch.body(
; CHECK-NOT: memcpy
; CHECK: load ptr, ptr addrspace(1)
; CHECK: store i32 %trip, ptr addrspace(1)
define void @scratch(ptr %descriptor, ptr %elements) "gpufix.kernel" {
  %record = alloca [2 x ptr]
  %slot = alloca [2 x i64]
  store ptr %elements, ptr %descriptor
  call i32 @__kmpc_target_init(ptr null, ptr null)
  store ptr %descriptor, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  store ptr %slot, ptr %second
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @scratch.body, ptr %record, i32 4, i32 1, i32 0)
  store ptr null, ptr %descriptor
  ret void
}
define internal void @scratch.body(i32 %trip, ptr %record) {
  %descriptor = load ptr, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  %slot = load ptr, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %slot, ptr align 8 %descriptor, i64 16, i1 false)
  %data = load ptr, ptr %slot
  store i32 %trip, ptr %data
  ret void
}

; A tail call cannot write to the body's own slot, so the marker has to go.
; CHECK-LABEL: define {{.*}} @refilled.body(
; CHECK: alloca
; CHECK: %old = load
; CHECK: %new = load
define void @refilled(ptr %descriptor, ptr %elements) "gpufix.kernel" {
  %record = alloca [2 x ptr]
  %slot = alloca [4 x i8]
  call i32 @__kmpc_target_init(ptr null, ptr null)
  store ptr %elements, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  store ptr %slot, ptr %second
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @refilled.body, ptr %record, i32 4, i32 1, i32 0)
  ret void
}
define internal void @refilled.body(i32 %trip, ptr %record) {
  %elements = load ptr, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  %slot = load ptr, ptr %second
  %letter = getelementptr i8, ptr %slot, i32 %trip
  store i32 -1, ptr %slot, align 1
  %old = load i8, ptr %letter
  tail call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %elements, i64 3, i1 false)
  %new = load i8, ptr %letter
  %change = sub i8 %new, %old
  store i8 %change, ptr %elements
  ret void
}

; A trip reads what the last one wrote, so the slot stays the caller's.
; CHECK-LABEL: define {{.*}} @carried.body(
; CHECK: %slot = load ptr
; CHECK: store i64 %next, ptr addrspace(5)
define void @carried(ptr %descriptor, ptr %elements) "gpufix.kernel" {
  %record = alloca [2 x ptr]
  %slot = alloca [2 x i64]
  store ptr %elements, ptr %descriptor
  call i32 @__kmpc_target_init(ptr null, ptr null)
  store ptr %descriptor, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  store ptr %slot, ptr %second
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @carried.body, ptr %record, i32 4, i32 1, i32 0)
  store ptr null, ptr %descriptor
  ret void
}
define internal void @carried.body(i32 %trip, ptr %record) {
  %descriptor = load ptr, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  %slot = load ptr, ptr %second
  %count = load i64, ptr %slot
  %next = add i64 %count, 1
  store i64 %next, ptr %slot
  ret void
}

; So does one that the caller reads.
; CHECK-LABEL: define {{.*}} @read_later.body(
; CHECK: %slot = load ptr
; CHECK: store i32 %trip, ptr addrspace(1)
define void @read_later(ptr %descriptor, ptr %elements) "gpufix.kernel" {
  %record = alloca [2 x ptr]
  %slot = alloca [2 x i64]
  store ptr %elements, ptr %descriptor
  call i32 @__kmpc_target_init(ptr null, ptr null)
  store ptr %descriptor, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  store ptr %slot, ptr %second
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @read_later.body, ptr %record, i32 4, i32 1, i32 0)
  %end = getelementptr i64, ptr %slot, i64 1
  %last = load i64, ptr %end
  store i64 %last, ptr %descriptor
  ret void
}
define internal void @read_later.body(i32 %trip, ptr %record) {
  %descriptor = load ptr, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  %slot = load ptr, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %slot, ptr align 8 %descriptor, i64 16, i1 false)
  %data = load ptr, ptr %slot
  store i32 %trip, ptr %data
  ret void
}

; A pointer assignment may aim the descriptor at the stack.
; CHECK-LABEL: define {{.*}} @repointed.body(
; CHECK: %data = load ptr, ptr addrspace(1)
; CHECK: store i32 %trip, ptr %data
define void @repointed(ptr %descriptor, ptr %elements) "gpufix.kernel" {
  %record = alloca [2 x ptr]
  %slot = alloca [2 x i64]
  store ptr %elements, ptr %descriptor
  call i32 @__kmpc_target_init(ptr null, ptr null)
  store ptr %descriptor, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  store ptr %slot, ptr %second
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @repointed.body, ptr %record, i32 4, i32 1, i32 0)
  store ptr null, ptr %descriptor
  ret void
}
define internal void @repointed.body(i32 %trip, ptr %record) {
  %descriptor = load ptr, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  %slot = load ptr, ptr %second
  %data = load ptr, ptr %descriptor
  store i32 %trip, ptr %data
  store ptr %slot, ptr %descriptor
  ret void
}

; So may code that is out of sight.
; CHECK-LABEL: define {{.*}} @calls_out.body(
; CHECK: %data = load ptr, ptr addrspace(1)
; CHECK: store i32 %trip, ptr %data
define void @calls_out(ptr %descriptor, ptr %elements) "gpufix.kernel" {
  %record = alloca [2 x ptr]
  %slot = alloca [2 x i64]
  store ptr %elements, ptr %descriptor
  call i32 @__kmpc_target_init(ptr null, ptr null)
  call void @unknown()
  store ptr %descriptor, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  store ptr %slot, ptr %second
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @calls_out.body, ptr %record, i32 4, i32 1, i32 0)
  store ptr null, ptr %descriptor
  ret void
}
define internal void @calls_out.body(i32 %trip, ptr %record) {
  %descriptor = load ptr, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  %slot = load ptr, ptr %second
  %data = load ptr, ptr %descriptor
  store i32 %trip, ptr %data
  ret void
}

; This descriptor is on the stack, and points there.
; CHECK-LABEL: define {{.*}} @local.body(
; CHECK-NOT: store i32 %trip, ptr addrspace(1)
; CHECK: ret void
define void @local(ptr %descriptor, ptr %elements) "gpufix.kernel" {
  %record = alloca [2 x ptr]
  %slot = alloca [2 x i64]
  store ptr %elements, ptr %descriptor
  call i32 @__kmpc_target_init(ptr null, ptr null)
  %array = alloca i32
  store ptr %array, ptr %slot
  store ptr %descriptor, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  store ptr %slot, ptr %second
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @local.body, ptr %record, i32 4, i32 1, i32 0)
  store ptr null, ptr %descriptor
  ret void
}
define internal void @local.body(i32 %trip, ptr %record) {
  %descriptor = load ptr, ptr %record
  %second = getelementptr ptr, ptr %record, i64 1
  %slot = load ptr, ptr %second
  %data = load ptr, ptr %slot
  store i32 %trip, ptr %data
  ret void
}

; CHECK-LABEL: define {{.*}} @parallel.body(
; CHECK: store i32 1, ptr addrspace(1)
define void @parallel(ptr %descriptor) "gpufix.kernel" {
  %arguments = alloca ptr
  store ptr %descriptor, ptr %arguments
  call void @__kmpc_parallel_51(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @parallel.body, ptr null, ptr %arguments, i64 1)
  ret void
}
define internal void @parallel.body(ptr %thread, ptr %bound, ptr %descriptor) {
  %data = load ptr, ptr %descriptor
  store i32 1, ptr %data
  ret void
}

; A reduction's helpers are part of the launch. This one does no harm.
; CHECK-LABEL: define {{.*}} @reduces(
; CHECK: store i32 1, ptr addrspace(1)
define void @reduces(ptr %descriptor) "gpufix.kernel" {
  %sum = alloca i32
  %list = alloca ptr
  store ptr %sum, ptr %list
  call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr null, i64 4, ptr %list, ptr @clears, ptr @clears)
  %data = load ptr, ptr %descriptor
  store i32 1, ptr %data
  ret void
}
define internal void @clears(ptr %list, i32 %warps) {
  %sum = load ptr, ptr %list
  store i32 0, ptr %sum
  ret void
}

; CHECK-LABEL: define {{.*}} @reduces_and_leaks(
; CHECK: store i32 1, ptr %data
define void @reduces_and_leaks(ptr %descriptor) "gpufix.kernel" {
  %sum = alloca i32
  %list = alloca ptr
  store ptr %sum, ptr %list
  call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr null, i64 4, ptr %list, ptr @leaks, ptr @leaks)
  %data = load ptr, ptr %descriptor
  store i32 1, ptr %data
  ret void
}
define internal void @leaks(ptr %list, i32 %warps) {
  %sum = load ptr, ptr %list
  store ptr %sum, ptr addrspace(1) @kept
  ret void
}
