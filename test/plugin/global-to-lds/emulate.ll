; REQUIRES: llvm-21+
; RUN: %opt -passes='gpufix-global-to-lds<arch=gfx1100>' -S %s -o %t 2>&1 | FileCheck %s --check-prefix=WARNING --implicit-check-not=warning
; RUN: FileCheck %s < %t
; RUN: %backend gfx1100 < %t
; RUN: %if llvm-22+ %{ %opt -passes='gpufix<arch=gfx1250>' %s | %backend gfx1250 %}

; gfx950 has them all, and needs no mending.
; RUN: %opt -passes='gpufix<arch=gfx950>' -S %s | FileCheck %s --check-prefix=NATIVE --implicit-check-not=store
; NATIVE-COUNT-5: call void @llvm.amdgcn.{{.*}}lds

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [4096 x i32] poison, align 16

; CHECK-LABEL: @two_bytes(
; CHECK: %[[FROM:.*]] = getelementptr i8, ptr addrspace(1) %src, i32 64
; CHECK: %[[HALF:.*]] = load i16, ptr addrspace(1) %[[FROM]]
; CHECK: %[[WORD:.*]] = zext i16 %[[HALF]] to i32
; CHECK: %[[LANE:.*]] = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1,
; CHECK: %[[STEP:.*]] = mul nuw i32 %[[LANE]], 4
; CHECK: %[[TO:.*]] = getelementptr i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 64), i32 %[[STEP]]
; CHECK: store i32 %[[WORD]], ptr addrspace(3) %[[TO]]
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: @llvm.amdgcn.s.barrier()
define amdgpu_kernel void @two_bytes(ptr addrspace(1) %src) #0 {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) @tile, i32 2, i32 64, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 0)
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; CHECK-LABEL: @twelve_bytes(
; CHECK: mul nuw i32 %{{.*}}, 16
; CHECK: store <3 x i32>
define amdgpu_kernel void @twelve_bytes(ptr addrspace(1) %src) #0 {
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %src, ptr addrspace(3) @tile, i32 12, i32 0, i32 0)
  ret void
}

; CHECK-LABEL: @buffer(
; CHECK: %[[OFFSET:.*]] = add i32 %v, 8
; CHECK: @llvm.amdgcn.struct.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %i, i32 %[[OFFSET]], i32 %s, i32 1)
define amdgpu_kernel void @buffer(ptr addrspace(8) %r, i32 %i, i32 %v, i32 %s) #0 {
  call void @llvm.amdgcn.struct.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @tile, i32 4, i32 %i, i32 %v, i32 %s, i32 8, i32 1)
  ret void
}

; WARNING: warning: gpufix: in 'diverges': the LDS base of a call to 'llvm.amdgcn.global.load.lds' is not uniform
; CHECK-LABEL: @diverges(
; CHECK: @llvm.amdgcn.readfirstlane.p3(ptr addrspace(3) %mine)
define amdgpu_kernel void @diverges(ptr addrspace(1) %src) #0 {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %mine, i32 4, i32 0, i32 0)
  ret void
}

; A base for each 64 threads is uniform, but half of it stays empty.
; WARNING: warning: gpufix: in 'many_waves': a call to 'llvm.amdgcn.global.load.lds' is emulated on gfx1100 with waves of 32
define amdgpu_kernel void @many_waves(ptr addrspace(1) %src) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %first = and i32 %t, -64
  %base = getelementptr i32, ptr addrspace(3) @tile, i32 %first
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %base, i32 4, i32 0, i32 0)
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="32,32" }
