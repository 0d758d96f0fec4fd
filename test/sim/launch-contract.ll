; DEFINE: %{sim} = %gpufix_sim --grid 1 --block 1
; RUN: %{sim} %s --kernel other_name --arg value=i32:4:3 --arg buffer=i32:1:1 --print | FileCheck %s --check-prefix=LIMIT
; LIMIT: other_name: argument 1: {{[012]$}}
; LIMIT: exit 0

; RUN: sed 's/byval/byref/' %s | %{sim} %s - --kernel pick --arg value=i32:4:3 --arg buffer=i32:1 | FileCheck %s --check-prefix=BYREF
; BYREF: parameter 0, which is a pointer and needs buffer=
; BYREF: exit 2

; RUN: %{sim} %s %s --kernel sets | FileCheck %s --check-prefix=SAME
; RUN: sed 's/i32 7/i32 8/' %s | %{sim} %s - --kernel sets | FileCheck %s --check-prefix=VARIABLE
; RUN: sed '/i32 7/d' %s | %{sim} %s - --kernel sets | FileCheck %s --check-prefix=VARIABLE
; SAME: exit 0
; VARIABLE: the modules differ at the variable 'result'

; RUN: %{sim} %s --kernel trusts_initializer --arg buffer=i32:1 | FileCheck %s --check-prefix=SHARED
; SHARED: the runs differ

; RUN: %{sim} %s --kernel foreign | FileCheck %s --check-prefix=FOREIGN
; FOREIGN: the other vendor's intrinsic 'llvm.amdgcn.workitem.id.x'
; FOREIGN: exit 2

target triple = "nvptx64-nvidia-cuda"

@result = addrspace(1) global i32 0
@cell = addrspace(3) global i32 0
@other_name = alias void (ptr, ptr), ptr @pick

define ptx_kernel void @pick(ptr byval([4 x i32]) %table, ptr %out) {
  %i = load i32, ptr %table
  %p = getelementptr i32, ptr %table, i32 %i
  %v = load i32, ptr %p
  store i32 %v, ptr %out
  ret void
}

define ptx_kernel void @sets() {
  store i32 7, ptr addrspace(1) @result
  ret void
}

define ptx_kernel void @trusts_initializer(ptr %out) {
  %v = load i32, ptr addrspace(3) @cell
  store i32 %v, ptr %out
  ret void
}

define ptx_kernel void @foreign() {
  call i32 @llvm.amdgcn.workitem.id.x()
  ret void
}
