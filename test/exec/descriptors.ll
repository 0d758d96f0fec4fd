; RUN: %agree %s -- --grid 1 --arg buffer=i64:1024 --arg buffer=i64:64 --arg i64=5

@tile = internal addrspace(3) global [66 x i64] poison, align 16

declare i32 @__gpufix_thread_id(i32)
declare void @__gpufix_barrier()
declare void @__gpufix_descriptor_init(ptr, ptr, i64, i64, i32, ptr)
declare ptr @__gpufix_element(ptr, i32, i64, ptr)
declare void @__gpufix_copy_async(ptr, ptr, i64, i32)
declare void @__gpufix_copy_tile(ptr, ptr, i64, i64, i64, i64, i32)
declare void @__gpufix_copy_commit()
declare void @__gpufix_copy_wait(i32)

; The address of an element in a matrix of i64 with 64 rows.
define internal ptr @at(ptr %base, i64 %offset, i64 %columns, i64 %row, i64 %column) #0 {
  %descriptor = alloca [7 x i64]
  %pair = alloca [2 x i64]
  %second = getelementptr i64, ptr %pair, i32 1
  store i64 64, ptr %pair
  store i64 %columns, ptr %second
  call void @__gpufix_descriptor_init(ptr %descriptor, ptr %base, i64 %offset, i64 64, i32 2, ptr %pair)
  store i64 %row, ptr %pair
  store i64 %column, ptr %second
  %element = call ptr @__gpufix_element(ptr %descriptor, i32 2, i64 64, ptr %pair)
  ret ptr %element
}

define internal i64 @thread() #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %wide = zext i32 %t to i64
  ret i64 %wide
}

define internal void @put(ptr %out, i64 %x) #0 {
  %t = call i64 @thread()
  %to = getelementptr i64, ptr %out, i64 %t
  store i64 %x, ptr %to
  ret void
}

; No buffer is this large, so the result is the distance from the base.
define void @past_32_bits(ptr %in, ptr %out, i64 %n) "gpufix.kernel" #0 {
  %t = call i64 @thread()
  %columns = shl i64 %n, 32
  %offset = shl i64 %n, 36
  %dynamic = call ptr @at(ptr %in, i64 %offset, i64 %columns, i64 %t, i64 4294967299)
  %static = call ptr @at(ptr %dynamic, i64 68719476744, i64 4294967297, i64 %t, i64 %n)
  %to = ptrtoint ptr %static to i64
  %from = ptrtoint ptr %in to i64
  %distance = sub i64 %to, %from
  call void @put(ptr %out, i64 %distance)
  ret void
}

define internal void @read_tile(ptr %out) #0 {
  call void @__gpufix_copy_commit()
  call void @__gpufix_copy_wait(i32 0)
  call void @__gpufix_barrier()
  %t = call i64 @thread()
  %mirror = sub i64 65, %t
  %from = getelementptr i64, ptr addrspace(3) @tile, i64 %mirror
  %x = load i64, ptr addrspace(3) %from
  call void @put(ptr %out, i64 %x)
  ret void
}

define void @copy_elements(ptr %in, ptr %out, i64 %n) "gpufix.kernel" #0 {
  %t = call i64 @thread()
  %dst = call ptr @at(ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 16, i64 1, i64 %t, i64 0)
  %src = call ptr @at(ptr %in, i64 24, i64 %n, i64 %t, i64 2)
  call void @__gpufix_copy_async(ptr %dst, ptr %src, i64 8, i32 8)
  call void @read_tile(ptr %out)
  ret void
}

define void @copy_rows(ptr %in, ptr %out, i64 %n) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
  %dst = call ptr @at(ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 0, i64 2, i64 1, i64 0)
  %src = call ptr @at(ptr %in, i64 16, i64 64, i64 %n, i64 4)
  call void @__gpufix_copy_tile(ptr %dst, ptr %src, i64 2, i64 256, i64 256, i64 512, i32 16)
  call void @read_tile(ptr %out)
  ret void
}
