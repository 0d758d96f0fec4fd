; RUN: %opt -passes='gpufix<arch=sm_75>' -S %s -o %t && FileCheck %s --implicit-check-not=cp.async < %t
; RUN: %backend sm_75 < %t
; RUN: opt -mcpu=sm_80 -S %s -o %t && %opt -mcpu=sm_80 -passes=gpufix -S %s | diff %t -
; RUN: sed 's/^;ARRIVE//' %s | not %opt -passes='gpufix<arch=sm_75>' -disable-output 2>&1 | FileCheck %s --check-prefix=ERROR

; ERROR: error: gpufix: in 'k': sm_75 has nothing to stand in for a call to 'llvm.nvvm.cp.async.mbarrier.arrive.shared'

target triple = "nvptx64-nvidia-cuda"

; CHECK: load <2 x i32>, ptr addrspace(1) %src, align 8
; CHECK: icmp uge i32 %valid, 16
; CHECK: load <4 x i32>, ptr addrspace(1) %src, align 16
; CHECK: store <4 x i32> zeroinitializer, ptr addrspace(3) %dst
; CHECK-NEXT: zext i32 %valid
define void @k(ptr addrspace(3) %dst, ptr addrspace(1) %src, i32 %valid) {
  call void @llvm.nvvm.cp.async.ca.shared.global.8(ptr addrspace(3) %dst, ptr addrspace(1) %src)
  call void @llvm.nvvm.cp.async.cg.shared.global.16.s(ptr addrspace(3) %dst, ptr addrspace(1) %src, i32 %valid)
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.wait.group(i32 0)
;ARRIVE call void @llvm.nvvm.cp.async.mbarrier.arrive.shared(ptr addrspace(3) %dst)
  ret void
}
