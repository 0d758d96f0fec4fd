; Buffers from and to .npy files, tolerances, and the order of atomic float adds.
; The other module has wider waves, stores one ulp more, and loses small terms.

; REQUIRES: numpy
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: sed -e 's/store float 1.0/store float 0x3FF0000020000000/' -e 's/%%x, 0.0/%%x, 0.125/' \
; RUN:   -e 's/^source_filename.*/target triple = "amdgcn-amd-amdhsa"/' %s > other.ll
; RUN: %numpy_python %S/Inputs/user_data.py %s other.ll

; For this chip gpufix makes loops of these adds, one on half of a word.
; RUN: %opt -passes='gpufix<arch=sm_80>' %s -o after.bc
; RUN: gpufix-sim %s after.bc --kernel pairs --kernel bfloats --grid 2 --block 96 \
; RUN:   --arg buffer=bf16:384 --arg buffer=bf16:2

source_filename = "neutral"

@partial = internal addrspace(3) global float poison

declare i32 @__gpufix_thread_id(i32)
declare i32 @__gpufix_workgroup_id(i32)
declare void @__gpufix_barrier()

define ptr @own(ptr %base, i32 %size) {
  %thread = call i32 @__gpufix_thread_id(i32 0)
  %block = call i32 @__gpufix_workgroup_id(i32 0)
  %first = mul i32 %block, 96
  %index = add i32 %first, %thread
  %offset = mul i32 %index, %size
  %p = getelementptr i8, ptr %base, i32 %offset
  ret ptr %p
}

define float @term(ptr %in) {
  %p = call ptr @own(ptr %in, i32 4)
  %x = load float, ptr %p
  ret float %x
}

define void @keep(ptr %p) #0 { ret void }

define void @set(ptr %p) #0 {
  store float 1.0, ptr %p
  ret void
}

define void @narrow(ptr %halves, half %a, ptr %bfloats, bfloat %b) #0 {
  %p = call ptr @own(ptr %halves, i32 2)
  %x = load half, ptr %p
  %ax = fmul half %a, %x
  store half %ax, ptr %p
  %q = call ptr @own(ptr %bfloats, i32 2)
  %y = load bfloat, ptr %q
  %by = fmul bfloat %b, %y
  store bfloat %by, ptr %q
  ret void
}

define void @sum(ptr %in, ptr %out) #0 {
  %x = call float @term(ptr %in)
  atomicrmw fadd ptr %out, float %x monotonic
  ret void
}

define void @pairs(ptr %in, ptr %out) #0 {
  %p = call ptr @own(ptr %in, i32 4)
  %x = load <2 x half>, ptr %p
  atomicrmw fsub ptr %out, <2 x half> %x monotonic
  ret void
}

define void @bfloats(ptr %in, ptr %out) #0 {
  %p = call ptr @own(ptr %in, i32 2)
  %x = load bfloat, ptr %p
  %upper = getelementptr bfloat, ptr %out, i32 1
  atomicrmw fadd ptr %upper, bfloat %x monotonic
  ret void
}

define void @lossy(ptr %in, ptr %out) #0 {
  %x = call float @term(ptr %in)
  %counts = fcmp ogt float %x, 0.0
  %y = select i1 %counts, float %x, float 0.0
  atomicrmw fadd ptr %out, float %y monotonic
  ret void
}

define void @swap(ptr %in, ptr %out) #0 {
entry:
  %x = call float @term(ptr %in)
  br label %retry
retry:
  %assumed = phi i32 [0, %entry], [%found, %retry]
  %old = bitcast i32 %assumed to float
  %new = fadd float %old, %x
  %bits = bitcast float %new to i32
  %pair = cmpxchg ptr %out, i32 %assumed, i32 %bits monotonic monotonic
  %found = extractvalue {i32, i1} %pair, 0
  %swapped = extractvalue {i32, i1} %pair, 1
  br i1 %swapped, label %done, label %retry
done:
  ret void
}

; Each thread adds its share of the workgroup's sum.
define void @in_stages(ptr %in, ptr %out, i1 %waits) {
  %x = call float @term(ptr %in)
  store float 0.0, ptr addrspace(3) @partial
  call void @__gpufix_barrier()
  atomicrmw fadd ptr addrspace(3) @partial, float %x monotonic
  br i1 %waits, label %wait, label %share
wait:
  call void @__gpufix_barrier()
  br label %share
share:
  %all = load float, ptr addrspace(3) @partial
  %part = fdiv float %all, 96.0
  atomicrmw fadd ptr %out, float %part monotonic
  ret void
}

define void @staged(ptr %in, ptr %out) #0 {
  call void @in_stages(ptr %in, ptr %out, i1 true)
  ret void
}

define void @race(ptr %in, ptr %out) #0 {
  call void @in_stages(ptr %in, ptr %out, i1 false)
  ret void
}

define void @returned(ptr %in, ptr %out) #0 {
  %p = call ptr @own(ptr %in, i32 4)
  %x = load float, ptr %p
  %old = atomicrmw fadd ptr %out, float %x monotonic
  store float %old, ptr %p
  ret void
}

attributes #0 = { "gpufix.kernel" }
