; Buffer resources, and the direct loads that take a pointer or a resource. The
; input is 1..8, and the two lanes' words of the tile are the result.

; REQUIRES: llvm-22+
; RUN: %gpufix_sim %s --grid 1 --block 2 --print --arg buffer=i32:2 \
; RUN:   --kernel raw --kernel raw_words --kernel indexed --kernel plain \
; RUN:   --kernel fat_pointer --kernel fat_access --kernel generic \
; RUN:   --kernel negative_offset \
; RUN:   | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

@in = addrspace(1) constant [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8]
@tile = addrspace(3) global [4 x i32] poison

; Lane 1 is beyond the 8 bytes. The scalar offset is not checked.
; CHECK: raw: argument 0: 4 0
define amdgpu_kernel void @raw(ptr %out) #0 {
  %at = call i32 @lane_times(i32 4)
  %r = call ptr addrspace(8) @resource(i16 0, i64 8)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r,
      ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 -4), i32 4, i32 %at, i32 8, i32 4, i32 0)
  call void @finish(ptr %out)
  ret void
}

; CHECK: raw_words: argument 0: 1 3
define amdgpu_kernel void @raw_words(ptr %out) #0 {
  %at = call i32 @lane_times(i32 8)
  %r = call ptr addrspace(8) @resource(i16 0, i64 32)
  %bits = ptrtoint ptr addrspace(8) %r to i128
  %words = bitcast i128 %bits to <4 x i32>
  call void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32> %words, ptr addrspace(3) @tile, i32 4, i32 %at, i32 0, i32 0, i32 0)
  call void @finish(ptr %out)
  ret void
}

; CHECK: indexed: argument 0: 2 5
define amdgpu_kernel void @indexed(ptr %out) #0 {
  %index = call i32 @lane_times(i32 1)
  %r = call ptr addrspace(8) @resource(i16 12, i64 2)
  call void @llvm.amdgcn.struct.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @tile, i32 4, i32 %index, i32 4, i32 0, i32 0, i32 0)
  call void @finish(ptr %out)
  ret void
}

; CHECK: plain: argument 0: 72 70
define amdgpu_kernel void @plain(ptr %out) #0 {
  %index = call i32 @lane_times(i32 1)
  %r = call ptr addrspace(8) @resource(i16 12, i64 1)
  %x = call i32 @llvm.amdgcn.struct.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 %index, i32 4, i32 0, i32 0)
  %all = call ptr addrspace(8) @resource(i16 0, i64 32)
  %y = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %all, i32 16, i32 8, i32 0)
  %tens = mul i32 %y, 10
  %sum = add i32 %x, %tens
  %p = getelementptr i32, ptr %out, i32 %index
  store i32 %sum, ptr %p
  ret void
}

; CHECK: fat_pointer: argument 0: 1 0
define amdgpu_kernel void @fat_pointer(ptr %out) #0 {
  %at = call i32 @lane_times(i32 8)
  %r = call ptr addrspace(8) @resource(i16 0, i64 8)
  %base = addrspacecast ptr addrspace(8) %r to ptr addrspace(7)
  %p = getelementptr i8, ptr addrspace(7) %base, i32 %at
  call void @llvm.amdgcn.load.to.lds.p7(ptr addrspace(7) %p, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  call void @finish(ptr %out)
  ret void
}

; CHECK: fat_access: argument 0: 1 3
define amdgpu_kernel void @fat_access(ptr %out) #0 {
  %lane = call i32 @lane_times(i32 1)
  %in = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) @in, i16 0, i64 32, i32 0)
  %to = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p0(ptr %out, i16 0, i64 8, i32 0)
  %p = getelementptr i64, ptr addrspace(7) %in, i32 %lane
  %q = getelementptr i32, ptr addrspace(7) %to, i32 %lane
  %x = load i32, ptr addrspace(7) %p
  store i32 %x, ptr addrspace(7) %q
  ret void
}

; CHECK: generic: argument 0: 1 4
define amdgpu_kernel void @generic(ptr %out) #0 {
  %at = call i32 @lane_times(i32 12)
  %p = getelementptr i8, ptr addrspacecast (ptr addrspace(1) @in to ptr), i32 %at
  call void @llvm.amdgcn.load.to.lds.p0(ptr %p, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  call void @finish(ptr %out)
  ret void
}

; CHECK-NEXT: 'negative_offset': {{.*}} the offset -4 is outside its field of 0..4095
define amdgpu_kernel void @negative_offset(ptr %out) #0 {
  %r = call ptr addrspace(8) @resource(i16 0, i64 8)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r, ptr addrspace(3) @tile, i32 4, i32 4, i32 0, i32 -4, i32 0)
  ret void
}

define ptr addrspace(8) @resource(i16 %stride, i64 %records) {
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) @in, i16 %stride, i64 %records, i32 0)
  ret ptr addrspace(8) %r
}

define i32 @lane_times(i32 %n) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %product = mul i32 %lane, %n
  ret i32 %product
}

define void @finish(ptr %out) {
  call void @llvm.memcpy(ptr %out, ptr addrspace(3) @tile, i64 8, i1 false)
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
