; A link that holds LLVM 19's OpenMP runtime gets what that runtime lacks.

; RUN: split-file %s %t
; RUN: cat %t/program.ll %t/runtime.ll > %t/linked.ll
; RUN: %opt -passes='gpufix-libcalls<arch=sm_80>,gpufix-libcalls' -S %t/linked.ll 2>&1 | FileCheck %s --implicit-check-not=warning
; CHECK-LABEL: define {{.*}} @k(
; CHECK-NEXT: call void @__kmpc_parallel_51(ptr %out, i32 %n)
; CHECK-NEXT: [[LAST:%.*]] = sub i32 %n, 1
; CHECK-NEXT: call void @__kmpc_for_static_loop_4u(ptr null, ptr null, ptr %out, i32 [[LAST]])
; CHECK-NEXT: call void @omp_set_lock(ptr %out)
; CHECK-LABEL: define {{.*}} @kept(
; CHECK-NEXT: call void @__kmpc_parallel_60(ptr null, i32 4, i32 1)
; CHECK-NEXT: call void @__kmpc_for_static_loop_4u(ptr null, ptr null, ptr null, i32 9)
; CHECK: store i8 1, ptr %out
; CHECK-NOT: call void @llvm.assume

; A runtime of the compiler's own version must allow nesting too, but only for flang's loops.
; RUN: sed s/parallel_51/parallel_60/ %t/runtime.ll > %t/own.ll
; RUN: cat %t/own.ll %t/loop.ll | %opt -passes='gpufix-libcalls<arch=sm_80>' -S | grep 'store i8 1, ptr %out'
; RUN: %opt -passes='gpufix-libcalls<arch=sm_80>' -S %t/own.ll | grep 'store i8 %may_nest'

; Without the runtime, nothing tells what it will expect.
; RUN: cat %t/program.ll %t/declared.ll | %opt -passes='gpufix-libcalls<arch=sm_80>' -S | FileCheck %s --check-prefix=ALONE
; ALONE-LABEL: define {{.*}} @k(
; ALONE-NEXT: call void @__kmpc_parallel_60(
; ALONE-NEXT: call void @__kmpc_for_static_loop_4u(ptr null, ptr null, ptr %out, i32 %n, i8 0)
; ALONE-NEXT: call void @_ZN4impl15setCriticalLock

; RUN: %opt -passes='gpufix-libcalls<arch=gfx942>' -S %t/amd.ll -o %t/amd.out.ll 2>&1 | count 0
; RUN: FileCheck %s --check-prefix=AMD --implicit-check-not='call i32 @rpc_fprintf' < %t/amd.out.ll
; RUN: llc -mcpu=gfx942 %t/amd.out.ll -o /dev/null
; AMD: @__oclc_ABI_version = linkonce_odr hidden addrspace(4) constant i32 500
; AMD: define internal i32 @__llvm_omp_vprintf(
; AMD-NEXT: ret i32 -1

; RUN: cat %t/amd.ll %t/prints.ll | %opt -passes='gpufix-libcalls<arch=gfx942>' -disable-output 2>&1 | FileCheck %s --check-prefix=LOST
; LOST: warning: {{.*}}in 'greet': this program prints nothing from the GPU

;--- program.ll
define ptx_kernel void @k(ptr %out, i32 %n) {
  call void @__kmpc_parallel_60(ptr %out, i32 %n, i32 0)
  call void @__kmpc_for_static_loop_4u(ptr null, ptr null, ptr %out, i32 %n, i8 0)
  call void @_ZN4impl15setCriticalLockEP10omp_lock_t(ptr %out)
  ret void
}

; A strict number of threads, and a call in the runtime's own form.
define void @kept() {
  call void @__kmpc_parallel_60(ptr null, i32 4, i32 1)
  call void @__kmpc_for_static_loop_4u(ptr null, ptr null, ptr null, i32 9)
  ret void
}

declare void @__kmpc_parallel_60(ptr, i32, i32)
declare void @_ZN4impl15setCriticalLockEP10omp_lock_t(ptr)

;--- loop.ll
define void @loop() {
  call void @__kmpc_for_static_loop_4u(ptr null, ptr null, ptr null, i32 9)
  ret void
}

;--- declared.ll
declare void @__kmpc_for_static_loop_4u(ptr, ptr, ptr, i32, i8)

;--- runtime.ll
define i32 @__kmpc_target_init() {
  ret i32 -1
}

@_ZL20KernelEnvironmentPtr = addrspace(3) global ptr undef

define void @__kmpc_parallel_51(ptr %out, i32 %threads) {
  %environment = load ptr, ptr addrspace(3) @_ZL20KernelEnvironmentPtr
  %field = getelementptr i8, ptr %environment, i64 1
  %may_nest = load i8, ptr %field
  store i8 %may_nest, ptr %out
  ret void
}

define void @__kmpc_for_static_loop_4u(ptr %place, ptr %body, ptr %out, i32 %last) {
  %trips = add i32 %last, 1
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %thread, 0
  call void @llvm.assume(i1 %first)
  store i32 %trips, ptr %out
  ret void
}

define void @omp_set_lock(ptr %lock) {
  ret void
}

;--- amd.ll
target triple = "amdgcn-amd-amdhsa"

@__oclc_ABI_version = external addrspace(4) global i32

define i32 @__kmpc_target_init() {
  %version = load i32, ptr addrspace(4) @__oclc_ABI_version
  ret i32 %version
}

define i32 @__llvm_omp_vprintf(ptr %format) {
  %count = call i32 @rpc_fprintf(ptr %format)
  ret i32 %count
}

define void @fails(ptr %message) {
  call i32 @__llvm_omp_vprintf(ptr %message)
  call void @llvm.trap()
  unreachable
}

declare i32 @rpc_fprintf(ptr)

!llvm.module.flags = !{!0, !1}
!0 = !{i32 7, !"openmp-device", i32 51}
!1 = !{i32 1, !"amdhsa_code_object_version", i32 500}

;--- prints.ll
define void @greet(ptr %text) {
  call i32 @__llvm_omp_vprintf(ptr %text)
  ret void
}
