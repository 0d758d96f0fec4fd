; RUN: split-file %s %t
; RUN: not %opt -mtriple=nvptx64-nvidia-cuda -O3 -disable-output %t/writes.ll 2>&1 | FileCheck %s --implicit-check-not=error
; RUN: not %opt -mtriple=amdgcn-amd-amdhsa -O0 -disable-output %t/writes.ll 2>&1 | FileCheck %s --implicit-check-not=error
; CHECK: error: gpufix: in 'direct': a store writes to 'scale', which is in constant memory
; CHECK: error: gpufix: in 'direct': a call to 'llvm.memset.p4.i64' writes to parameter 0 ('p'), which is in constant memory
; CHECK: error: gpufix: in 'helper': an atomicrmw writes to 'count', which is in constant memory

; RUN: not %opt -passes='gpufix<arch=sm_80>' -disable-output %t/written.ll 2>&1 | FileCheck %s --check-prefix=LOCAL
; RUN: not %opt -passes='gpufix<arch=gfx942>' -disable-output %t/written.ll 2>&1 | FileCheck %s --check-prefix=LOCAL
; LOCAL: in 'k': 'tickets' is thread_local, and a GPU has no such storage

; RUN: %opt -passes='gpufix<arch=gfx942>' -S %t/read.ll -o %t/out.ll && %backend gfx942 < %t/out.ll
; RUN: gpufix-sim %t/out.ll --kernel k --grid 1 --block 1 --arg buffer=i32:1 --print | FileCheck %s --check-prefix=READ
; READ: argument 0: 5

; A threadprivate variable of OpenMP's host code leaves only a wrapper on the device.
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %t/wrapper.ll | %backend gfx942
; RUN: sed 's/^;CALL//' %t/wrapper.ll | not %opt -passes='gpufix<arch=gfx942>' -disable-output 2>&1 | FileCheck %s --check-prefix=CALLED
; CALLED: 'hosts' is thread_local

;--- wrapper.ll
@hosts = external thread_local addrspace(1) global i32
define weak_odr hidden ptr @_ZTW5hosts() {
  ret ptr addrspacecast (ptr addrspace(1) @hosts to ptr)
}

define void @k(ptr %out) "gpufix.kernel" {
;CALL %mine = call ptr @_ZTW5hosts()
;CALL store ptr %mine, ptr %out
  ret void
}

;--- writes.ll
@scale = addrspace(4) global float 0.0
@count = addrspace(4) global i32 0
declare void @llvm.memset.p4.i64(ptr addrspace(4), i8, i64, i1)

define void @direct(ptr addrspace(4) %p) {
  store float 1.0, ptr addrspace(4) @scale
  call void @llvm.memset.p4.i64(ptr addrspace(4) %p, i8 0, i64 4, i1 false)
  ret void
}

define internal void @helper(ptr %p) {
  %old = atomicrmw add ptr %p, i32 1 monotonic
  ret void
}

define void @through_helper() {
  call void @helper(ptr addrspacecast (ptr addrspace(4) @count to ptr))
  ret void
}

;--- written.ll
@tickets = internal thread_local addrspace(1) global i32 5
define void @k(i32 %v) "gpufix.kernel" {
  store i32 %v, ptr addrspace(1) @tickets
  ret void
}

;--- read.ll
@seed = internal thread_local addrspace(1) global i32 5
declare ptr addrspace(1) @llvm.threadlocal.address.p1(ptr addrspace(1))
define void @k(ptr %out) "gpufix.kernel" {
  %mine = call ptr addrspace(1) @llvm.threadlocal.address.p1(ptr addrspace(1) @seed)
  %v = load i32, ptr addrspace(1) %mine
  store i32 %v, ptr %out
  ret void
}
