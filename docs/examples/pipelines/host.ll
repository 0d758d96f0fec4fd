; Host code that finds an element through gpufix's descriptor markers. No library
; defines them, so it links only if the plugin has run. It exits with 0.

declare void @__gpufix_descriptor_init(ptr, ptr, i64, i64, i32, ptr)
declare ptr @__gpufix_element(ptr, i32, i64, ptr)

@data = constant [4 x i32] [i32 1, i32 1, i32 0, i32 1]
@size = constant i64 4
@index = constant i64 2

define i32 @main() {
  %descriptor = alloca { ptr, ptr, i64, [1 x i64], [1 x i64] }
  call void @__gpufix_descriptor_init(ptr %descriptor, ptr @data, i64 0, i64 32, i32 1, ptr @size)
  %element = call ptr @__gpufix_element(ptr %descriptor, i32 1, i64 32, ptr @index)
  %status = load i32, ptr %element
  ret i32 %status
}
