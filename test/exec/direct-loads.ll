; The input's own loads to LDS put each lane's bytes in the same place on every chip.
; REQUIRES: llvm-21+
; RUN: %agree %s --chips gfx803,gfx90a,gfx942,gfx950,gfx1030,gfx1030/64,gfx1100,gfx1100/64,gfx1250 \
; RUN:   --blocks 128,1,1 37,1,1 16,6,1 -- --grid 1 --arg buffer=i8:16384 --arg buffer=i32:2048

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [2048 x i32] poison, align 16

declare void @__gpufix_barrier()
declare i32 @__gpufix_thread_id(i32)
declare i32 @__gpufix_workgroup_size(i32)

define internal i32 @thread() alwaysinline #0 {
  %x = call i32 @__gpufix_thread_id(i32 0)
  %y = call i32 @__gpufix_thread_id(i32 1)
  %width = call i32 @__gpufix_workgroup_size(i32 0)
  %row = mul i32 %y, %width
  %t = add i32 %row, %x
  ret i32 %t
}

; Thread 0 copies between the tile and the output, one way or the other.
define internal void @exchange(ptr %to, ptr %from) #0 {
entry:
  call void @__gpufix_barrier()
  %t = call i32 @thread()
  %first = icmp eq i32 %t, 0
  br i1 %first, label %copy, label %done
copy:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8192, i1 false)
  br label %done
done:
  call void @__gpufix_barrier()
  ret void
}

define internal ptr addrspace(3) @wave_base(i32 %stride) alwaysinline #0 {
  %t = call i32 @thread()
  %first = and i32 %t, -WAVE
  %offset = mul i32 %first, %stride
  %base = getelementptr i8, ptr addrspace(3) @tile, i32 %offset
  ret ptr addrspace(3) %base
}

define amdgpu_kernel void @every_size(ptr addrspace(1) %in, ptr %out) "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  %tile = addrspacecast ptr addrspace(3) @tile to ptr
  call void @exchange(ptr %tile, ptr %out)
  %t = call i32 @thread()
  %src = getelementptr [48 x i8], ptr addrspace(1) %in, i32 %t
  %narrow = call ptr addrspace(3) @wave_base(i32 4)
  %wide = call ptr addrspace(3) @wave_base(i32 16)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %narrow, i32 1, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %narrow, i32 2, i32 512, i32 0)
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %src, ptr addrspace(3) %wide, i32 12, i32 1024, i32 0)
  %some = icmp ugt i32 %t, 2
  br i1 %some, label %partial, label %done
partial:
  ; The first offset fits gfx9 and not gfx10; the second fits neither.
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %narrow, i32 4, i32 3072, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %src, ptr addrspace(3) %wide, i32 16, i32 4096, i32 0)
  br label %done
done:
  call void @exchange(ptr %out, ptr %tile)
  ret void
}

; The last lanes are past the buffer's end, and get zeros.
define amdgpu_kernel void @buffers(ptr addrspace(1) %in, ptr %out) "gpufix.workgroup-size"="SHAPE" #0 {
  %tile = addrspacecast ptr addrspace(3) @tile to ptr
  call void @exchange(ptr %tile, ptr %out)
  %t = call i32 @thread()
  %offset = mul i32 %t, 32
  %narrow = call ptr addrspace(3) @wave_base(i32 4)
  %wide = call ptr addrspace(3) @wave_base(i32 16)
  %raw = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 5120, i32 0)
  %rows = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 64, i64 128, i32 0)
  call void @llvm.amdgcn.struct.ptr.buffer.load.lds(ptr addrspace(8) %rows, ptr addrspace(3) %narrow, i32 2, i32 %t, i32 8, i32 0, i32 4, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %raw, ptr addrspace(3) %wide, i32 16, i32 %offset, i32 0, i32 1024, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %raw, ptr addrspace(3) %narrow, i32 4, i32 %offset, i32 0, i32 4096, i32 0)
  call void @exchange(ptr %out, ptr %tile)
  ret void
}
