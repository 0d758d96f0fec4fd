; Bindings, constants, descriptors, and buffers whose address is in a value.
; DEFINE: %{sim} = %gpufix_sim %s --grid 1 --block 1
; DEFINE: %{bound} = --arg buffer=i32:2:1 --arg buffer=i32:2:1 --arg i32=5 --arg i32=6

; RUN: %{sim} --kernel bound %{bound} --print | FileCheck %s --check-prefix=BOUND
; BOUND: argument 0: 0 0
; BOUND: argument 1: 0 6
; BOUND: exit 0
define void @bound() #0 {
  %out = call ptr @__gpufix_binding(i32 7, i64 4, i32 0)
  call ptr @__gpufix_binding(i32 7, i64 0, i32 1)
  %x = call i32 @helper()
  store i32 %x, ptr %out
  ret void
}
define i32 @helper() {
  call ptr @__gpufix_binding(i32 2, i64 0, i32 1)
  %x = call i32 @__gpufix_constant(i32 1)
  ret i32 %x
}

; RUN: %{sim} --kernel bound --arg i32=1 | FileCheck %s --check-prefix=COUNT
; COUNT: has 2 bindings and 2 constants, but there are 1 --arg
; COUNT: exit 2

; RUN: %{sim} --kernel read_only --arg buffer=i32:1 | FileCheck %s --check-prefix=READONLY
; READONLY: write to binding 3, which is read-only
; READONLY: exit 1
define void @read_only() #0 {
  %p = call ptr @__gpufix_binding(i32 3, i64 0, i32 1)
  store i32 0, ptr %p
  ret void
}

; RUN: %{sim} --kernel descriptor --arg buffer=i64:8 --print | FileCheck %s --check-prefix=WORDS
; WORDS: argument 0: [[BASE:[0-9]+]] [[BASE]] 3 5 4294967296 4294967296 1 34359738408
@sizes = constant [2 x i64] [i64 5, i64 4294967296]
@indices = constant [2 x i64] [i64 2, i64 7]
define void @descriptor(ptr %d) #0 {
  call void @__gpufix_descriptor_init(ptr %d, ptr null, i64 12, i64 32, i32 2, ptr @sizes)
  %element = call ptr @__gpufix_element(ptr %d, i32 2, i64 32, ptr @indices)
  %last = getelementptr i64, ptr %d, i32 7
  store ptr %element, ptr %last
  ret void
}

; RUN: %{sim} --kernel part --kernel nibble --arg buffer=i64:8 | FileCheck %s --check-prefix=ELEMENTS
; ELEMENTS: the byte offset 6 is not a whole number of elements
; ELEMENTS: an element of 4 bits has no address
define void @part(ptr %d) #0 {
  call void @__gpufix_descriptor_init(ptr %d, ptr null, i64 6, i64 32, i32 2, ptr @sizes)
  ret void
}
define void @nibble(ptr %d) #0 {
  call void @__gpufix_descriptor_init(ptr %d, ptr null, i64 6, i64 4, i32 2, ptr @sizes)
  call ptr @__gpufix_element(ptr %d, i32 2, i64 4, ptr @indices)
  ret void
}

; RUN: %{sim} --kernel field --arg value=i64:2 --arg buffer@8=i32:1 --arg i32=9 --print | FileCheck %s --check-prefix=FIELD
; RUN: %{sim} --kernel field --arg value=i64:3 --arg buffer@9=i32:1 --arg i32=9 | FileCheck %s --check-prefix=OUTSIDE
; FIELD: argument 1: 9
; OUTSIDE: must follow a value that has this offset
define void @field({i64, ptr} %s, i32 %x) #0 {
  %p = extractvalue {i64, ptr} %s, 1
  store i32 %x, ptr %p
  ret void
}

declare ptr @__gpufix_binding(i32, i64, i32)
declare i32 @__gpufix_constant(i32)
declare void @__gpufix_descriptor_init(ptr, ptr, i64, i64, i32, ptr)
declare ptr @__gpufix_element(ptr, i32, i64, ptr)
attributes #0 = { "gpufix.kernel" }
