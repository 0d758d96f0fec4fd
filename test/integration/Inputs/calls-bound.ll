@tile = internal addrspace(3) global [1024 x i8] poison, align 4

declare void @bound(ptr)

define ptx_kernel void @kernel() "target-cpu"="sm_80" {
  call void @bound(ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  ret void
}
