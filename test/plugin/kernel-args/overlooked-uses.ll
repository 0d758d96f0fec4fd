; Stock llc does not see that these write to the parameter, or need its address.
; RUN: %opt -passes='gpufix<arch=sm_90>' %s | %opt -passes=gpufix | %backend sm_90 | FileCheck %s -DACCESS=%if llvm-20+ && !llvm-21+ %{ld%} %else %{st%}

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: .entry through_freeze(
; CHECK: [[ACCESS]].local
define ptx_kernel void @through_freeze(ptr byval([64 x i32]) %t, i32 %i, ptr %out) {
  %p = getelementptr i32, ptr %t, i32 %i
  %frozen = freeze ptr %p
  store i32 1, ptr %frozen
  %v = load i32, ptr %t
  store i32 %v, ptr %out
  ret void
}

; CHECK-LABEL: .entry compared(
; CHECK-NOT: local
; CHECK: cvta.param
define ptx_kernel void @compared(ptr byval([64 x i32]) %t, ptr %out) {
  %field = addrspacecast ptr %t to ptr addrspace(101)
  load i32, ptr addrspace(101) %field
  %same = icmp eq ptr %t, %out
  store i1 %same, ptr %out
  ret void
}
