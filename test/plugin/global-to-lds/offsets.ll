; REQUIRES: llvm-20+
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s -o %t && FileCheck %s --check-prefixes=CHECK,GFX942 < %t
; RUN: %backend gfx942 < %t | FileCheck %s --check-prefix=ASM
; RUN: %opt -passes='gpufix<arch=gfx1030>' -S %s | %opt -passes=gpufix -S | FileCheck %s --check-prefixes=CHECK,GFX10

; Stock llc folds the source's constants into the offset, on gfx90a as on gfx10.
; RUN: %if llvm-22+ %{ %backend gfx90a < %s | FileCheck %s --check-prefix=STOCK %}
; RUN: %if llvm-22+ %{ %backend gfx1030 < %s | FileCheck %s --check-prefix=STOCK %}
; RUN: %opt -passes='gpufix<arch=gfx90a>' %s | %backend gfx90a | FileCheck %s --check-prefix=ASM
; RUN: %opt -passes='gpufix<arch=gfx1030>' %s | %backend gfx1030 | FileCheck %s --check-prefix=ASM

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @limits(
; CHECK: @llvm.amdgcn.global.load.lds({{.*}} %dst, i32 4, i32 -2048, i32 0)
; GFX942: @llvm.amdgcn.global.load.lds({{.*}} %dst, i32 4, i32 4092, i32 0)
; GFX10: getelementptr i8, ptr addrspace(3) %dst, i32 4092
; CHECK: getelementptr i8, ptr addrspace(1) %src, i32 4096
; CHECK-NEXT: getelementptr i8, ptr addrspace(3) %dst, i32 4096
; GFX10-NEXT: asm "", "=v,0"
; CHECK-NEXT: @llvm.amdgcn.global.load.lds({{.*}}, i32 4, i32 0, i32 0)
; CHECK-NEXT: add i32 %v, -4
; CHECK-NEXT: getelementptr i8, ptr addrspace(3) %dst, i32 -4
; CHECK-NEXT: @llvm.amdgcn.raw.ptr.buffer.load.lds({{.*}}, i32 0, i32 0, i32 0)
define void @limits(ptr addrspace(1) %src, ptr addrspace(3) inreg %dst, ptr addrspace(8) inreg %r, i32 %v) {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %dst, i32 4, i32 -2048, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %dst, i32 4, i32 4092, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %dst, i32 4, i32 4096, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) %dst, i32 4, i32 %v, i32 0, i32 -4, i32 0)
  ret void
}

; STOCK-LABEL: {{^}}neighbours:
; STOCK: offset:-{{[0-9]+}} lds
; ASM-LABEL: {{^}}neighbours:
; ASM-NOT: global_load{{.*}}offset
; ASM: s_endpgm
define amdgpu_kernel void @neighbours(ptr addrspace(1) %in, ptr addrspace(3) %dst, i64 %pitch) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %row = zext i32 %t to i64
  %start = mul i64 %row, %pitch
  %src = getelementptr inbounds i8, ptr addrspace(1) %in, i64 %start
  %a = getelementptr inbounds i8, ptr addrspace(1) %src, i64 8192
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %a, ptr addrspace(3) %dst, i32 4, i32 0, i32 0)
  %b = getelementptr inbounds i8, ptr addrspace(1) %src, i64 9216
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %b, ptr addrspace(3) %dst, i32 4, i32 0, i32 0)
  %c = getelementptr inbounds i8, ptr addrspace(1) %src, i64 10240
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %c, ptr addrspace(3) %dst, i32 4, i32 0, i32 0)
  ret void
}
