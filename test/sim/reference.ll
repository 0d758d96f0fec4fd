; Only the first of two modules may use a load that its chip lacks.
; DEFINE: %{sim} = %gpufix_sim --kernel k --grid 1 --block 4 --arg buffer=i32:16
; RUN: sed 's/gfx1100/gfx950/' %s > %t
; RUN: %{sim} %s %t | FileCheck %s --check-prefix=AGREE
; RUN: %{sim} %t %s | FileCheck %s --check-prefix=FAULT
; AGREE: exit 0
; FAULT: gfx1100 does not have a direct load to LDS of 16 bytes

target triple = "amdgcn-amd-amdhsa"

@tile = addrspace(3) global [16 x i32] poison, align 16

; LLVM gives every kernel this attribute, and the hardware gives it the id anyway.
define amdgpu_kernel void @k(ptr addrspace(1) %data) "target-cpu"="gfx1100" "amdgpu-no-workitem-id-x" {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %mine, ptr addrspace(3) @tile, i32 16, i32 0, i32 0)
  ret void
}
