; Only from 22 on does a barrier's fence wait for a direct load, and so free its buffer.
; REQUIRES: llvm-20+
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s | %backend gfx942 \
; RUN:   | FileCheck %s -DBYTES=%if llvm-22+ %{256%} %else %{512%}
; CHECK: shared=[[BYTES]]

@prefetched = internal addrspace(3) global [64 x i32] poison
@next = internal addrspace(3) global [64 x i32] poison
declare void @__gpufix_barrier()
declare i32 @__gpufix_thread_id(i32)

define void @k(ptr addrspace(1) %p, i32 %i) "gpufix.kernel" {
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %p, ptr addrspace(3) @prefetched, i32 4, i32 0, i32 0)
  call void @__gpufix_barrier()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %own = getelementptr i32, ptr addrspace(3) @next, i32 %t
  store i32 %t, ptr addrspace(3) %own
  call void @__gpufix_barrier()
  %other = getelementptr i32, ptr addrspace(3) @next, i32 %i
  %x = load i32, ptr addrspace(3) %other
  store i32 %x, ptr addrspace(1) %p
  ret void
}
