; One target-neutral copy of a 32 x 64 tile of floats to shared memory. Each
; chip gets its best instruction.
; Chips: sm_75 sm_90+ptx80 gfx942 gfx950 gfx1250

@tile = internal addrspace(3) global [32 x [64 x float]] poison, align 16

declare void @__gpufix_copy_tile(ptr, ptr, i64, i64, i64, i64, i32)
declare void @__gpufix_copy_commit()
declare void @__gpufix_copy_wait(i32)
declare void @__gpufix_barrier()
declare i32 @__gpufix_thread_id(i32)

define void @last_row(ptr %matrix, i64 %pitch, ptr %out) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
  %tile = addrspacecast ptr addrspace(3) @tile to ptr
  call void @__gpufix_copy_tile(ptr %tile, ptr %matrix, i64 32, i64 256, i64 256, i64 %pitch, i32 16)
  call void @__gpufix_copy_commit()
  call void @__gpufix_copy_wait(i32 0)
  call void @__gpufix_barrier()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %element = getelementptr [64 x float], ptr addrspace(3) @tile, i32 31, i32 %t
  %x = load float, ptr addrspace(3) %element
  %result = getelementptr float, ptr %out, i32 %t
  store float %x, ptr %result
  ret void
}
