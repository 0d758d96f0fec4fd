; Two modules of different targets, one of them bitcode, are compared by their
; buffers. One value= feeds an SSA aggregate, byval and byref.

; RUN: split-file %s %t
; RUN: llvm-as %t/nvptx.ll -o %t/nvptx.bc
; DEFINE: %{launch} = --grid 2 --block 3 --arg buffer=i32:2 --arg value=i32:4
; RUN: gpufix-sim %t/neutral.ll %t/nvptx.bc %{launch} --kernel field --kernel writes
; RUN: gpufix-sim %t/neutral.ll %t/amdgpu.ll %{launch} --kernel field --kernel writes
; RUN: llvm-as -disable-verify %t/amdgpu.ll -o - | gpufix-sim %t/neutral.ll - %{launch} --kernel writes

; RUN: %gpufix_sim %t/neutral.ll %t/nvptx.bc %{launch} --kernel differs --kernel field \
; RUN:   --kernel read_only | FileCheck %s --implicit-check-not=error
; CHECK: error: kernel 'differs': the modules differ at argument 0, element 1: 7 in {{.*}}neutral.ll, but -8 in {{.*}}nvptx.bc
; CHECK: error: {{.*}}nvptx.bc: kernel 'read_only': workgroup ({{.}},0,0), thread ({{.}},0,0): write to grid_constant argument 1, which is read-only
; CHECK: exit 1

; RUN: %gpufix_sim %t/amdgpu.ll %{launch} --kernel read_only | FileCheck %s --check-prefix=BYREF
; BYREF: write to byref argument 1, which is read-only
; BYREF: exit 1

; RUN: %gpufix_sim %t/neutral.ll --grid 1 --block 1 --kernel field --arg buffer=i32:2 --arg value=i32:3 \
; RUN:   | FileCheck %s --check-prefix=SHORT
; SHORT: --arg value=i32:3 does not fit parameter 1, which has 16 bytes
; SHORT: exit 2

;--- neutral.ll
define void @field(ptr %out, {i8, i64} %s) "gpufix.kernel" {
  %x = extractvalue {i8, i64} %s, 1
  store i64 %x, ptr %out
  ret void
}
define void @writes(ptr %out, [4 x i32] %s) "gpufix.kernel" {
  %x = extractvalue [4 x i32] %s, 0
  %y = add i32 %x, 1
  store i32 %y, ptr %out
  ret void
}
define void @differs(ptr %out, [4 x i32] %s) "gpufix.kernel" {
  store <2 x i32> <i32 1, i32 7>, ptr %out
  ret void
}
define void @read_only(ptr %out, ptr byval([4 x i32]) %s) "gpufix.kernel" {
  store i32 0, ptr %s
  ret void
}

;--- nvptx.ll
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @field(ptr %out, ptr byval({i8, i64}) "nvvm.grid_constant" %s) {
  %p = getelementptr i8, ptr %s, i64 8
  %x = load i64, ptr %p
  store i64 %x, ptr %out
  ret void
}
; Each thread has its own copy.
define ptx_kernel void @writes(ptr %out, ptr byval([4 x i32]) %s) {
  %x = load i32, ptr %s
  %y = add i32 %x, 1
  store i32 %y, ptr %s
  call void @llvm.memcpy(ptr %out, ptr %s, i64 4, i1 false)
  ret void
}
define ptx_kernel void @differs(ptr %out, [4 x i32] %s) {
  store <2 x i32> <i32 1, i32 -8>, ptr %out
  ret void
}
define ptx_kernel void @read_only(ptr %out, ptr byval([4 x i32]) "nvvm.grid_constant" %s) {
  store i32 0, ptr %s
  ret void
}

;--- amdgpu.ll
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @field(ptr addrspace(1) %out, ptr addrspace(4) byref({i8, i64}) %s) {
  %p = getelementptr i8, ptr addrspace(4) %s, i64 8
  %x = load i64, ptr addrspace(4) %p
  store i64 %x, ptr addrspace(1) %out
  ret void
}
; LLVM's verifier rejects both the byval and the alloca.
define amdgpu_kernel void @writes(ptr %out, ptr byval([4 x i32]) %s) {
  %slot = alloca i32
  %x = load i32, ptr %s
  %y = add i32 %x, 1
  store i32 %y, ptr %s
  store i32 %y, ptr %slot
  call void @llvm.memcpy(ptr %out, ptr %slot, i64 4, i1 false)
  ret void
}
define amdgpu_kernel void @read_only(ptr %out, ptr addrspace(4) byref([4 x i32]) %s) {
  %p = addrspacecast ptr addrspace(4) %s to ptr
  store i32 0, ptr %p
  ret void
}
