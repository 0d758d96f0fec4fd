; AMD's loads to LDS. The first wave loads, and the tile starts as all -1.

; REQUIRES: llvm-22+
; RUN: %gpufix_sim %s --grid 1 --block 65 --print --arg buffer=i32:8 \
; RUN:   --kernel first_active_base --kernel twelve_bytes --kernel own_read \
; RUN:   --kernel one_outstanding --kernel bare_barrier --kernel too_wide \
; RUN:   --kernel no_instruction --kernel far_offset --kernel whole_wave \
; RUN:   --kernel async --kernel async_unawaited --kernel async_elsewhere \
; RUN:   | FileCheck %s --implicit-check-not=error

target triple = "amdgcn-amd-amdhsa"

@in = addrspace(1) constant [8 x i32] [i32 257, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8], align 16
@tile = addrspace(3) global [8 x i32] poison, align 16

; Lane 0 is inactive. The base is lane 1's, word 1, and the offset adds a word.
; CHECK: first_active_base: argument 0: -1 -1 -1 3 4 -1 -1 -1
define amdgpu_kernel void @first_active_base(ptr %out) #0 {
  %t = call i32 @start()
  switch i32 %t, label %done [i32 1, label %load  i32 2, label %load]
load:
  %from = getelementptr i32, ptr addrspace(1) @in, i32 %t
  %to = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 4, i32 4, i32 0)
  br label %done
done:
  fence syncscope("workgroup") release
  call void @finish(ptr %out)
  ret void
}

; CHECK: twelve_bytes: argument 0: 257 2 3 -1 257 2 3 -1
define amdgpu_kernel void @twelve_bytes(ptr %out) #1 {
  %t = call i32 @start()
  switch i32 %t, label %done [i32 0, label %load  i32 1, label %load]
load:
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) @in, ptr addrspace(3) @tile, i32 12, i32 0, i32 0)
  br label %done
done:
  call void @llvm.amdgcn.s.waitcnt(i32 3952) ; vmcnt(0)
  call void @finish(ptr %out)
  ret void
}

; CHECK: own_read: argument 0: 1 1 257 257 -1 -1 -1 -1
define amdgpu_kernel void @own_read(ptr %out) #0 {
  call void @two_loads()
  load i32, ptr addrspace(3) @tile
  call void @finish(ptr %out)
  ret void
}

; CHECK: one_outstanding: argument 0: 1 1 -1 -1 -1 -1 -1 -1
; CHECK: error: {{.*}} element 2: -1 in the late run, but 257 in the early run
define amdgpu_kernel void @one_outstanding(ptr %out) #0 {
  call void @two_loads()
  call void @llvm.amdgcn.s.waitcnt(i32 3953) ; vmcnt(1)
  call void @finish(ptr %out)
  ret void
}

; CHECK: error: {{.*}} 'bare_barrier': the runs differ at argument 0, element 0: -1 in the late run
define amdgpu_kernel void @bare_barrier(ptr %out) #0 {
  call void @two_loads()
  fence syncscope("wavefront") release
  fence syncscope("workgroup") acquire
  call void @finish(ptr %out)
  ret void
}

; CHECK: error: {{.*}} gfx942 does not have a direct load to LDS of 16 bytes
define amdgpu_kernel void @too_wide(ptr %out) #0 {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) @in, ptr addrspace(3) @tile, i32 16, i32 0, i32 0)
  ret void
}

; CHECK: error: {{.*}} gfx1100 does not have a direct load to LDS of 1 bytes
define amdgpu_kernel void @no_instruction(ptr %out) #2 {
  call void @two_loads()
  ret void
}

; CHECK: error: {{.*}} the offset 2048 is outside its field of -2048..2047
define amdgpu_kernel void @far_offset(ptr %out) #3 {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) @in, ptr addrspace(3) @tile, i32 4, i32 2048, i32 0)
  ret void
}

; CHECK: error: {{.*}} thread (8,0,0): out of bounds: write of 4 bytes at offset 32 of '@tile'
define amdgpu_kernel void @whole_wave(ptr %out) #0 {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) @in, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  ret void
}

; CHECK: async: argument 0: -1 -1 3 4 -1 -1 7 8
define amdgpu_kernel void @async(ptr %out) #4 {
  call void @async_load()
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  call void @finish(ptr %out)
  ret void
}

; CHECK: error: {{.*}} 'async_unawaited': the runs differ at argument 0, element 2
define amdgpu_kernel void @async_unawaited(ptr %out) #4 {
  call void @async_load()
  call void @llvm.amdgcn.s.wait.asynccnt(i16 1)
  fence syncscope("workgroup") release
  load i32, ptr addrspace(3) @tile
  call void @finish(ptr %out)
  ret void
}

; CHECK: error: {{.*}} gfx942 does not have asynchronous loads to LDS
define amdgpu_kernel void @async_elsewhere(ptr %out) #0 {
  call void @async_load()
  ret void
}

; Two lanes load a byte each, and then a word each.
define void @two_loads() {
  %t = call i32 @start()
  switch i32 %t, label %done [i32 0, label %load  i32 1, label %load]
load:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) @in, ptr addrspace(3) @tile, i32 1, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) @in,
      ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 2), i32 4, i32 0, i32 0)
  br label %done
done:
  ret void
}

define void @async_load() {
  %t = call i32 @start()
  switch i32 %t, label %done [i32 0, label %load  i32 1, label %load]
load:
  %from = getelementptr [4 x i32], ptr addrspace(1) @in, i32 %t
  %to = getelementptr [4 x i32], ptr addrspace(3) @tile, i32 %t
  call void @llvm.amdgcn.global.load.async.to.lds.b64(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 8, i32 0)
  br label %done
done:
  ret void
}

define i32 @start() {
  call void @llvm.memset(ptr addrspace(3) @tile, i8 -1, i32 32, i1 false)
  call void @llvm.amdgcn.s.barrier()
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %t
}

; The last wave copies the tile out, after a barrier without fences.
define void @finish(ptr %out) {
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  switch i32 %t, label %done [i32 64, label %copy]
copy:
  call void @llvm.memcpy(ptr %out, ptr addrspace(3) @tile, i64 32, i1 false)
  br label %done
done:
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
attributes #1 = { "target-cpu"="gfx950" }
attributes #2 = { "target-cpu"="gfx1100" }
attributes #3 = { "target-cpu"="gfx1030" }
attributes #4 = { "target-cpu"="gfx1250" }
