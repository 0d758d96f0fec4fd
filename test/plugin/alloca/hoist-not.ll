; One trip can see another's slot.
; RUN: %opt -passes=gpufix-alloca -pass-remarks-missed=gpufix -S %s -o %t 2>&1 | FileCheck %s
; RUN: opt -S %s | diff - %t

declare void @keeps(ptr)
declare void @reads(ptr captures(none))
declare i32 @cuLaunchKernel(ptr, i32, i32, i32, i32, i32, i32, i32, ptr, ptr, ptr)

; CHECK: in 'escapes': stack slot 'slot' stays dynamic: its address escapes through a call to 'keeps'
define void @escapes() {
entry:
  br label %loop
loop:
  %slot = alloca i64
  call void @keeps(ptr %slot)
  br label %loop
}

; CHECK: in 'previous_in_phi': stack slot 'slot' stays dynamic: a phi carries its address into a later trip
define void @previous_in_phi(ptr %first) {
entry:
  br label %loop
loop:
  %previous = phi ptr [ %first, %entry ], [ %slot, %loop ]
  %slot = alloca i64
  store i64 1, ptr %slot
  call void @reads(ptr %previous)
  br label %loop
}

; CHECK: in 'previous_in_memory': stack slot 'slot' stays dynamic: a later trip may load its address
define void @previous_in_memory() {
entry:
  %cell = alloca ptr
  br label %loop
loop:
  %slot = alloca i64
  %previous = load ptr, ptr %cell
  call void @reads(ptr %previous)
  store ptr %slot, ptr %cell
  br label %loop
}

; The kernel is given the address, and may run after the next trip has begun.
; CHECK: in 'given_to_kernel': stack slot 'data' stays dynamic: its address escapes through a call to 'cuLaunchKernel'
define void @given_to_kernel() {
entry:
  %params = alloca ptr
  %argument = alloca ptr
  store ptr %argument, ptr %params
  br label %loop
loop:
  %data = alloca i64
  store ptr %data, ptr %argument
  call i32 @cuLaunchKernel(ptr null, i32 1, i32 1, i32 1, i32 1, i32 1, i32 1, i32 0, ptr null, ptr %params, ptr null)
  br label %loop
}

; CHECK: in 'large_in_recursion': stack slot 'slot' stays dynamic: every level of the recursion
define void @large_in_recursion(i1 %deeper) {
entry:
  br i1 %deeper, label %recurse, label %loop
recurse:
  call void @large_in_recursion(i1 false)
  ret void
loop:
  %slot = alloca [65536 x i8]
  call void @reads(ptr %slot)
  br label %loop
}
