; The promises hold for pointers in a struct, and carry no value over a barrier.
; RUN: env 'GPUFIX_OPTIONS=assume-noalias;assume-align=16' %agree %s -- --grid 1 \
; RUN:   --arg value=i64:2 --arg buffer@0=i32:64 --arg buffer@8=i32:65 --arg buffer=i32:65

declare i32 @__gpufix_thread_id(i32)
declare void @__gpufix_barrier()

; Returns how the neighbour's word changed while each thread wrote its own.
define internal i32 @exchange(ptr %mail, i32 %t, i32 %x) alwaysinline #0 {
  %mine = getelementptr i32, ptr %mail, i32 %t
  %next = getelementptr i32, ptr %mine, i32 1
  %old = load i32, ptr %next
  call void @__gpufix_barrier()
  store i32 %x, ptr %mine
  call void @__gpufix_barrier()
  %new = load i32, ptr %next
  call void @__gpufix_barrier()
  %change = sub i32 %new, %old
  ret i32 %change
}

define void @k(ptr byval({ptr, ptr}) %s, ptr %direct) "gpufix.kernel" #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %in = load ptr, ptr %s
  %field = getelementptr ptr, ptr %s, i32 1
  %held = load ptr, ptr %field
  %from = getelementptr i32, ptr %in, i32 %t
  %x = load i32, ptr %from
  %y = call i32 @exchange(ptr %held, i32 %t, i32 %x)
  %z = call i32 @exchange(ptr %direct, i32 %t, i32 %y)
  call i32 @exchange(ptr %held, i32 %t, i32 %z)
  ret void
}
