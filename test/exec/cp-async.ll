; RUN: %agree %s --chips sm_75,sm_80 --blocks 37,1,1 -- --grid 1 --arg buffer=i32:148 --arg buffer=i32:148

target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [37 x <4 x i32>] poison, align 16

; Each thread has another number of valid bytes, from 0 to 16.
define ptx_kernel void @zero_fill(ptr addrspace(1) %in, ptr %out) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %src = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %t
  %dst = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %t
  %valid = urem i32 %t, 17
  call void @llvm.nvvm.cp.async.cg.shared.global.16.s(ptr addrspace(3) %dst, ptr addrspace(1) %src, i32 %valid)
  call void @llvm.nvvm.cp.async.commit.group()
  call void @llvm.nvvm.cp.async.wait.group(i32 0)
  %v = load <4 x i32>, ptr addrspace(3) %dst
  %result = getelementptr <4 x i32>, ptr %out, i32 %t
  store <4 x i32> %v, ptr %result
  ret void
}
