; Shared allocas, reuse and the dynamic form keep the results.
; DEFINE: %{launch} = --grid 1 --shared 256 --arg buffer=i32:64
; RUN: %agree %s -- %{launch}
; RUN: env GPUFIX_OPTIONS=dynamic-shared=all %agree %s --chips sm_75,sm_90 -- %{launch}

; DEFINE: %{sim} = gpufix-sim %s - --kernel k --block 64 %{launch}
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s -o %t.reused && %{sim} < %t.reused
; RUN: %opt -passes='gpufix<arch=sm_90;dynamic-shared=all>' -S %s -o %t.dynamic && %{sim} < %t.dynamic
; RUN: FileCheck %s --check-prefix=REUSED < %t.reused
; REUSED: @first.reused = {{.*}} [256 x i8]

; Two live buffers that overlap.
; RUN: sed '/^@/!s/@kept/@first.reused/' %t.reused | not %{sim} 2>&1 | FileCheck %s --check-prefix=DIFFERS
; An extern array that is not moved past the kernel's buffers.
; RUN: sed 's/\(@__gpufix_dynamic_shared, i[0-9]*\) 512/\1 0/' %t.dynamic | not %{sim} 2>&1 | FileCheck %s --check-prefix=DIFFERS
; DIFFERS: differ

; A launch without the kernel's own bytes.
; RUN: not %{sim} --exact-shared < %t.dynamic 2>&1 | FileCheck %s --check-prefix=GUARD
; GUARD: thread {{.*}}: trap

@first = internal addrspace(3) global [64 x i32] poison, align 4
@kept = internal addrspace(3) global [64 x i32] poison, align 4
@extern = external addrspace(3) global [0 x i32], align 4

declare i32 @__gpufix_thread_id(i32)
declare void @__gpufix_barrier()

define internal void @put(ptr addrspace(3) %buffer, i32 %x) noinline #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %to = getelementptr i32, ptr addrspace(3) %buffer, i32 %t
  store i32 %x, ptr addrspace(3) %to
  ret void
}

; Mixes another thread's word into %sum, between two barriers.
define internal i32 @take(ptr addrspace(3) %buffer, i32 %sum) noinline #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %mirror = sub i32 63, %t
  %from = getelementptr i32, ptr addrspace(3) %buffer, i32 %mirror
  call void @__gpufix_barrier()
  %x = load i32, ptr addrspace(3) %from
  call void @__gpufix_barrier()
  %scaled = mul i32 %sum, 31
  %mixed = add i32 %scaled, %x
  ret i32 %mixed
}

define void @k(ptr %out) "gpufix.kernel" #0 {
  %second = alloca i32, i32 64, addrspace(3)
  %t = call i32 @__gpufix_thread_id(i32 0)
  %mine = getelementptr i32, ptr %out, i32 %t
  %x = load i32, ptr %mine
  call void @put(ptr addrspace(3) @kept, i32 %t)
  call void @put(ptr addrspace(3) @first, i32 %x)
  %a = call i32 @take(ptr addrspace(3) @first, i32 %x)
  call void @put(ptr addrspace(3) @extern, i32 %x)
  call void @put(ptr addrspace(3) %second, i32 %a)
  %b = call i32 @take(ptr addrspace(3) %second, i32 %a)
  %c = call i32 @take(ptr addrspace(3) @kept, i32 %b)
  %d = call i32 @take(ptr addrspace(3) @extern, i32 %c)
  store i32 %d, ptr %mine
  ret void
}
