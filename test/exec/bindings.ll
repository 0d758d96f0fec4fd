; Sparse bindings and constants, named in the kernel and in helpers.
; RUN: %agree %s --blocks 37,1,1 -- --grid 1 --arg buffer=i32:64 --arg buffer=i32:38 --arg buffer=i32:37 --arg i32=3 --arg i32=5 --arg i32=7

declare i32 @__gpufix_thread_id(i32)
declare void @__gpufix_barrier()
declare ptr @__gpufix_binding(i32, i64, i32)
declare i32 @__gpufix_constant(i32)

define internal i32 @scaled(i32 %t) noinline #0 {
  %in = call ptr @__gpufix_binding(i32 2, i64 12, i32 1)
  %from = getelementptr i32, ptr %in, i32 %t
  %x = load i32, ptr %from
  %factor = call i32 @__gpufix_constant(i32 2)
  %product = mul i32 %x, %factor
  ret i32 %product
}

; The neighbour's word changes between the two reads.
define void @hand_over() "gpufix.kernel" #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %out = call ptr @__gpufix_binding(i32 40, i64 0, i32 0)
  %mail = call ptr @__gpufix_binding(i32 9, i64 0, i32 0)
  %shifted = call ptr @__gpufix_binding(i32 9, i64 4, i32 1)
  %mine = getelementptr i32, ptr %mail, i32 %t
  %next = getelementptr i32, ptr %shifted, i32 %t
  %old = load i32, ptr %next
  call void @__gpufix_barrier()
  %x = call i32 @scaled(i32 %t)
  store i32 %x, ptr %mine
  call void @__gpufix_barrier()
  %new = load i32, ptr %next
  %change = sub i32 %new, %old
  %bias = call i32 @__gpufix_constant(i32 0)
  %sum = add i32 %change, %bias
  %to = getelementptr i32, ptr %out, i32 %t
  store i32 %sum, ptr %to
  ret void
}
