; Stock LLVM merges these two loads into one, whose base then differs by lane.
; REQUIRES: llvm-20+
; RUN: opt -O3 -S %s | FileCheck %s --check-prefix=STOCK
; RUN: %opt -O3 -S %s 2>&1 | FileCheck %s --implicit-check-not=warning

; STOCK: select i1 %low, ptr addrspace(3)
; CHECK-COUNT-2: call void @llvm.amdgcn.global.load.lds

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %src, ptr addrspace(3) %a, ptr addrspace(3) %b) "target-cpu"="gfx942" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %t, 16
  br i1 %low, label %first, label %second
first:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %a, i32 4, i32 0, i32 0)
  br label %done
second:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %b, i32 4, i32 0, i32 0)
  br label %done
done:
  ret void
}
