; Target-neutral kernels for launches from a manifest.

declare i32 @__gpufix_thread_id(i32)
declare i32 @__gpufix_subgroup_size()
declare ptr @__gpufix_binding(i32, i64, i32)
declare i32 @__gpufix_constant(i32)

; binding7[t] = binding2[t] + binding3[t] * constant1
define void @"add.scaled"() "gpufix.kernel" "gpufix.workgroup-size"="4,1,1" {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %sums = call ptr @__gpufix_binding(i32 7, i64 0, i32 0)
  %as = call ptr @__gpufix_binding(i32 2, i64 0, i32 1)
  %bs = call ptr @__gpufix_binding(i32 3, i64 0, i32 1)
  %scale = call i32 @__gpufix_constant(i32 1)
  %a.at = getelementptr i32, ptr %as, i32 %t
  %b.at = getelementptr i32, ptr %bs, i32 %t
  %sum.at = getelementptr i32, ptr %sums, i32 %t
  %a = load i32, ptr %a.at
  %b = load i32, ptr %b.at
  %scaled = mul i32 %b, %scale
  %sum = add i32 %a, %scaled
  store i32 %sum, ptr %sum.at
  ret void
}

define void @width() "gpufix.kernel" "gpufix.workgroup-size"="1,1,1" {
  %out = call ptr @__gpufix_binding(i32 0, i64 0, i32 0)
  %lanes = call i32 @__gpufix_subgroup_size()
  store i32 %lanes, ptr %out
  ret void
}

define void @plain(i8 %byte, ptr %in, ptr byval([3 x i32]) %triple, ptr %out) "gpufix.kernel" {
  %a = zext i8 %byte to i32
  %b = load i32, ptr %in
  %c.at = getelementptr i32, ptr %triple, i32 2
  %c = load i32, ptr %c.at
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  store i32 %abc, ptr %out
  ret void
}
