; Private addresses wrap at 32 bits, and keep their meaning in a wider space.
; RUN: %agree %s --chips gfx942 --blocks 2,1,1 -- --grid 1 --arg value=i32:16 --arg buffer=i32:1 --arg i64=4294967304

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @wide_index(ptr addrspace(4) byref([16 x i32]) align 4 %table, ptr %out, i64 %i) #0 {
  %copy = alloca [16 x i32], addrspace(5)
  call void @llvm.memcpy.p5.p4.i64(ptr addrspace(5) %copy, ptr addrspace(4) %table, i64 64, i1 false)
  %v = call i32 @read(ptr addrspace(5) %copy, i64 %i)
  store i32 %v, ptr %out
  ret void
}

define internal i32 @read(ptr addrspace(5) %base, i64 %i) noinline #0 {
  %p = getelementptr i8, ptr addrspace(5) %base, i64 %i
  %v = load i32, ptr addrspace(5) %p
  ret i32 %v
}
