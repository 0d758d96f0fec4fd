; Alignments over 16. Up to sm_90, ptxas aligns a parameter's place in the constant
; bank, where the first does not start at 0.
; DEFINE: %{chip} =
; DEFINE: %{compile} = %opt '-gpufix-options=arch=%{chip};manifest=%t.json' %s -S -o %t.ll
; DEFINE: %{compare} = python3 %S/Inputs/compare.py %t %{chip}
; DEFINE: %{check} = %{compile} -O0 && %{compare} && %{compile} -O3 && %{compare}

; REDEFINE: %{chip} = gfx942
; RUN: %{check}
; REDEFINE: %{chip} = sm_100+ptx87
; RUN: %if ptxas && llvm-20+ %{ %{check} %}
; REDEFINE: %{chip} = sm_120+ptx87
; RUN: %if ptxas && llvm-20+ %{ %{check} %}
; REDEFINE: %{chip} = sm_75
; RUN: %if ptxas %{ %{check} %}
; REDEFINE: %{chip} = sm_86
; RUN: %if ptxas %{ %{check} %}
; REDEFINE: %{chip} = sm_90+ptx80
; RUN: %if ptxas %{ %{check} %}

define void @tensor_map(i8, ptr byval([128 x i8]) align 64, i8) "gpufix.kernel" { ret void }
define void @first(ptr byval([128 x i8]) align 64, i32) "gpufix.kernel" { ret void }
define void @align_32(i8, ptr byval([5 x i8]) align 32, i8) "gpufix.kernel" { ret void }
define void @align_128(i8, ptr byval([5 x i8]) align 128, i8) "gpufix.kernel" { ret void }
define void @align_256(i8, ptr byval([5 x i8]) align 256, i8) "gpufix.kernel" { ret void }
define void @long_vectors(i8, <3 x double>, i8, <16 x float>, i8) "gpufix.kernel" { ret void }
