; Allocas in shared memory, and the bytes that a kernel exports.
; DEFINE: %{sim} = %gpufix_sim %s --grid 1 --block 2 --arg buffer=i32:2 --print
target triple = "nvptx64-nvidia-cuda"

; RUN: %{sim} --kernel slot | FileCheck %s --check-prefix=SLOT
; SLOT: argument 0: 1 0
; SLOT: exit 0
define ptx_kernel void @slot(ptr %out) {
  %s = alloca i32, i32 2, addrspace(3)
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %u = xor i32 %t, 1
  %mine = getelementptr i32, ptr addrspace(3) %s, i32 %t
  %other = getelementptr i32, ptr addrspace(3) %s, i32 %u
  store i32 %t, ptr addrspace(3) %mine
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %x = load i32, ptr addrspace(3) %other
  %to = getelementptr i32, ptr %out, i32 %t
  store i32 %x, ptr %to
  ret void
}

; RUN: %{sim} --kernel sized | FileCheck %s --check-prefix=SIZED
; SIZED: unsupported: a shared alloca whose size is too large or not constant
define ptx_kernel void @sized(ptr %out) {
  %n = load i32, ptr %out
  alloca i32, i32 %n, addrspace(3)
  ret void
}

; RUN: %{sim} --kernel exports --kernel plain --shared 8 | FileCheck %s --check-prefix=ADDED
; RUN: %{sim} --kernel exports --shared 8 --exact-shared | FileCheck %s --check-prefix=SHORT
; ADDED: exports: argument 0: 72 72
; ADDED: 'plain': {{.*}} of dynamic shared memory, which has 8 bytes
; SHORT: 'exports': {{.*}} of dynamic shared memory, which has 8 bytes
@__gpufix_shared_bytes_exports = addrspace(1) constant i32 64
@dynamic = external addrspace(3) global [0 x i32]
define ptx_kernel void @exports(ptr %out) {
  call void @sizes(ptr %out)
  ret void
}
define ptx_kernel void @plain(ptr %out) {
  call void @sizes(ptr %out)
  ret void
}
define void @sizes(ptr %out) {
  store i32 0, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @dynamic, i32 17)
  %a = call i32 @llvm.nvvm.read.ptx.sreg.dynamic_smem_size()
  %b = call i32 asm "mov.u32 $0, %dynamic_smem_size;", "=r"()
  %second = getelementptr i32, ptr %out, i32 1
  store i32 %a, ptr %out
  store i32 %b, ptr %second
  ret void
}
