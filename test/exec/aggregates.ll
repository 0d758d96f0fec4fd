; RUN: %agree %s --chips sm_90,gfx942,gfx1100 -- --grid 1 --arg i8=3 --arg value=i32:68 --arg buffer=i32:64

declare i32 @__gpufix_thread_id(i32)

define internal i32 @pick([64 x i32] %table, i32 %i) noinline #0 {
  %slot = alloca [64 x i32]
  store [64 x i32] %table, ptr %slot
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  ret i32 %v
}

define internal void @put(ptr %out, i32 %v) #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %p = getelementptr i32, ptr %out, i32 %t
  store i32 %v, ptr %p
  ret void
}

define void @as_value(i8 %first, { [4 x i32], [64 x i32] } %value, ptr %out) "gpufix.kernel" #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %table = extractvalue { [4 x i32], [64 x i32] } %value, 1
  %scale = extractvalue { [4 x i32], [64 x i32] } %value, 0, 3
  %v = call i32 @pick([64 x i32] %table, i32 %t)
  %scaled = mul i32 %v, %scale
  call void @put(ptr %out, i32 %scaled)
  ret void
}

define void @written(i8 %first, ptr byval([68 x i32]) align 4 %table, ptr %out) "gpufix.kernel" #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %mine = getelementptr i32, ptr %table, i32 %t
  store i32 %t, ptr %mine
  %v = load i32, ptr %table
  call void @put(ptr %out, i32 %v)
  ret void
}
