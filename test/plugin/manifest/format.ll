; Bindings and constants, and every field of the format.
; DEFINE: %{chip} =
; DEFINE: %{compile} = %opt '-gpufix-options=arch=%{chip};manifest=%t.json' %s -S -o %t.ll
; DEFINE: %{compare} = python3 %S/Inputs/compare.py %t %{chip}
; DEFINE: %{check} = %{compile} -O0 && %{compare} && %{compile} -O3 && %{compare}

; REDEFINE: %{chip} = gfx942
; RUN: %{check}
; REDEFINE: %{chip} = sm_90+ptx80
; RUN: %if ptxas %{ %{check} %}

; Readers rely on version 1: a field may be added, but none of the stored sample's changed.
; RUN: %{compile} -O3 && grep -v '"subgroup_size": 32,' %t.json | diff %S/Inputs/version-1.json -
; A second run gives the same.
; RUN: %opt '-passes=gpufix<manifest=%t.again.json>' %t.ll -disable-output
; RUN: diff %t.json %t.again.json

source_filename = "src/sample.ll"

declare ptr @__gpufix_binding(i32, i64, i32)
declare i32 @__gpufix_constant(i32)

define void @bound() "gpufix.kernel" "gpufix.workgroup-size"="8,4,2" {
  %out = call ptr @__gpufix_binding(i32 7, i64 0, i32 0)
  %in = call ptr @__gpufix_binding(i32 3, i64 16, i32 1)
  %step = call i32 @__gpufix_constant(i32 1)
  %x = load i32, ptr %in
  %sum = add i32 %x, %step
  store i32 %sum, ptr %out
  ret void
}

define void @plain(i8, ptr byval({ i32, i8 }), { i16, i16 }, <2 x float>) "gpufix.kernel" { ret void }
