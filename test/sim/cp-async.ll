; RUN: %gpufix_sim %s --grid 1 --block 1 --print --arg buffer=i32:4 \
; RUN:   --kernel zero_fill --kernel both_groups --kernel newest_pending \
; RUN:   --kernel uncommitted --kernel misaligned --kernel old_chip \
; RUN:   | FileCheck %s --implicit-check-not=error

target triple = "nvptx64-nvidia-cuda"

@in = addrspace(1) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 16
@tile = addrspace(3) global [8 x i32] poison, align 16

; CHECK: zero_fill: argument 0: 1 2 0 0
define ptx_kernel void @zero_fill(ptr %out) #0 {
  call void @llvm.nvvm.cp.async.cg.shared.global.16.s(ptr addrspace(3) @tile, ptr addrspace(1) @in, i32 5)
  call void @llvm.nvvm.cp.async.wait.all()
  call void @llvm.memcpy(ptr %out, ptr addrspace(3) @tile, i64 16, i1 false)
  ret void
}

; CHECK: both_groups: argument 0: 1 2 1 0
define ptx_kernel void @both_groups(ptr %out) #0 {
  call void @two_copies()
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.wait.group(i32 0)
  call void @llvm.memcpy(ptr %out, ptr addrspace(3) @tile, i64 16, i1 false)
  ret void
}

; CHECK: newest_pending: argument 0: 1 2 0 0
; CHECK: error: {{.*}} the runs differ at argument 0, element 2: 0 in the late run, but 1 in the early run
define ptx_kernel void @newest_pending(ptr %out) #0 {
  call void @two_copies()
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.wait.group(i32 1)
  call void @llvm.memcpy(ptr %out, ptr addrspace(3) @tile, i64 16, i1 false)
  ret void
}

; CHECK: error: {{.*}} 'uncommitted': the runs differ at argument 0, element 2
define ptx_kernel void @uncommitted(ptr %out) #0 {
  call void @two_copies()
  call void @llvm.nvvm.cp.async.wait.group(i32 0)
  call void @llvm.memcpy(ptr %out, ptr addrspace(3) @tile, i64 16, i1 false)
  ret void
}

; CHECK: error: {{.*}} 'misaligned': {{.*}} write with alignment 16 at offset 8 of '@tile'
define ptx_kernel void @misaligned(ptr %out) #0 {
  call void @llvm.nvvm.cp.async.ca.shared.global.16(
      ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 8), ptr addrspace(1) @in)
  ret void
}

; CHECK: error: {{.*}} 'old_chip': {{.*}} sm_75 does not have cp.async
define ptx_kernel void @old_chip(ptr %out) #1 {
  call void @two_copies()
  ret void
}

define void @two_copies() {
  store <4 x i32> zeroinitializer, ptr addrspace(3) @tile
  call void @llvm.nvvm.cp.async.ca.shared.global.8(ptr addrspace(3) @tile, ptr addrspace(1) @in)
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.ca.shared.global.4(
      ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 8), ptr addrspace(1) @in)
  ret void
}

attributes #0 = { "target-cpu"="sm_80" }
attributes #1 = { "target-cpu"="sm_75" }
