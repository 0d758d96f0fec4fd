; RUN: %agree %s --chips sm_75,sm_90,gfx942 --blocks 66,1,1 -- --grid 1 --arg value=i32:66 --arg buffer=i32:66
; RUN: sed 's/ #0 {/ {/' %s | %opt -gpufix-options=arch=sm_90 -passes='gpufix-interface,default<O3>' -pass-remarks=gpufix -disable-output 2>&1 | grep 'stay private' | count 3

; Thread i reads word i, so one thread reads each written field.

declare i32 @__gpufix_thread_id(i32)

define void @before_and_after(ptr byval([66 x i32]) align 4 %p, ptr %out) "gpufix.kernel" #0 {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %element = getelementptr i32, ptr %p, i32 %t
  %before = load i32, ptr %element
  %last = getelementptr i32, ptr %p, i32 65
  store i32 %t, ptr %last
  %odd = trunc i32 %t to i1
  br i1 %odd, label %write, label %join
write:
  %first = getelementptr i32, ptr %p, i32 1
  store i32 7, ptr %first
  br label %join
join:
  %after = load i32, ptr %element
  %change = sub i32 %after, %before
  %result = getelementptr i32, ptr %out, i32 %t
  store i32 %change, ptr %result
  ret void
}

define void @field_is_narrower(ptr byval([66 x i32]) align 4 %p, ptr %out) "gpufix.kernel" #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %field = getelementptr i8, ptr %p, i32 131
  store i16 -2, ptr %field, align 1
  %element = getelementptr i32, ptr %p, i32 %t
  %v = load i32, ptr %element
  %result = getelementptr i32, ptr %out, i32 %t
  store i32 %v, ptr %result
  ret void
}

define void @field_of_a_copy_is_wider(ptr byval([66 x i32]) align 4 %p, ptr %out) "gpufix.kernel" #0 {
  %copy = alloca [66 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %copy, ptr align 4 %p, i64 264, i1 false)
  %t = call i32 @__gpufix_thread_id(i32 0)
  %field = getelementptr i32, ptr %copy, i32 3
  %hash = mul i32 %t, 305419896
  store i32 %hash, ptr %field
  %element = getelementptr i8, ptr %copy, i32 %t
  %v = load i8, ptr %element
  %result = getelementptr i8, ptr %out, i32 %t
  store i8 %v, ptr %result
  ret void
}
