@__gpufix_shared_bytes_small = protected addrspace(1) constant i32 1000
@__gpufix_shared_bytes_large = protected addrspace(1) constant i32 60000
@tile = internal addrspace(3) global [4096 x i32] poison

define amdgpu_kernel void @plain() {
  ret void
}

define amdgpu_kernel void @small() {
  ret void
}

define amdgpu_kernel void @large() {
  ret void
}

; Has 16 KiB of static shared memory.
define amdgpu_kernel void @tiled(i32 %i) {
  %at = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store volatile i32 0, ptr addrspace(3) %at
  ret void
}
