; A 16-byte direct load to LDS, which only gfx950 has. On gfx942 llc aborts.
; Chips: gfx942 gfx950

@tile = internal addrspace(3) global [64 x <4 x i32>] poison, align 16

declare void @__gpufix_barrier()
declare i32 @__gpufix_thread_id(i32)

define void @reverse(ptr addrspace(1) %data) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %mine = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %t
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %mine, ptr addrspace(3) @tile, i32 16, i32 0, i32 0)
  call void @__gpufix_barrier()
  %opposite = sub i32 63, %t
  %theirs = getelementptr <4 x i32>, ptr addrspace(3) @tile, i32 %opposite
  %x = load <4 x i32>, ptr addrspace(3) %theirs
  store <4 x i32> %x, ptr addrspace(1) %mine
  ret void
}
