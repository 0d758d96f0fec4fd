; RUN: split-file %s %t
; RUN: not %opt -passes='gpufix<arch=sm_80>' -disable-output %t/operands.ll 2>&1 | FileCheck %s
; RUN: not %opt -passes='gpufix<arch=sm_80>' -disable-output %t/callers.ll 2>&1 | FileCheck %s --check-prefix=CALLERS

;--- operands.ll
declare ptr @__gpufix_binding(i32, i64, i32)
declare i32 @__gpufix_constant(i32)
declare void @__gpufix_descriptor_init(ptr, ptr, i64, i64, i32, ptr)
declare ptr @__gpufix_element(ptr, i32, i64, ptr)

; CHECK-DAG: its number is not a constant
; CHECK-DAG: its number is negative
; CHECK-DAG: no kernel can take 1000000001 constants
; CHECK-DAG: its flags can only be 0, or 1
; CHECK-DAG: a store writes to binding 3, which is flagged read-only
; CHECK-DAG: its offset of 6 bytes is no whole number of 32-bit elements
; CHECK-DAG: an element of 4 bits has no address
; CHECK-DAG: its rank is negative
define void @k() "gpufix.kernel" {
  %n = call i32 @__gpufix_constant(i32 0)
  call ptr @__gpufix_binding(i32 %n, i64 0, i32 0)
  call ptr @__gpufix_binding(i32 -1, i64 0, i32 0)
  call i32 @__gpufix_constant(i32 1000000000)
  %p = call ptr @__gpufix_binding(i32 0, i64 0, i32 2)
  %in = call ptr @__gpufix_binding(i32 3, i64 0, i32 1)
  store i32 0, ptr %in
  call void @__gpufix_descriptor_init(ptr %p, ptr %p, i64 6, i64 32, i32 1, ptr %p)
  call ptr @__gpufix_element(ptr %p, i32 1, i64 4, ptr %p)
  call ptr @__gpufix_element(ptr %p, i32 -1, i64 8, ptr %p)
  ret void
}

;--- callers.ll
declare i32 @__gpufix_constant(i32)

; CALLERS-DAG: in 'mixed': this function cannot use bindings or constants: it has parameters of its own
; CALLERS-DAG: in 'pointed_at': this function cannot use bindings or constants: its address is taken
define void @mixed(ptr %out) "gpufix.kernel" {
  call i32 @pointed_at()
  store ptr @pointed_at, ptr %out
  ret void
}

define i32 @pointed_at() {
  %n = call i32 @__gpufix_constant(i32 0)
  ret i32 %n
}
