; Offsets and sizes are those of the cubin, or of the AMDGPU metadata. Each
; parameter under test follows a byte, which shows its alignment.
; DEFINE: %{chip} =
; DEFINE: %{compile} = %opt '-gpufix-options=arch=%{chip};manifest=%t.json' %s -S -o %t.ll
; DEFINE: %{compare} = python3 %S/Inputs/compare.py %t %{chip}
; DEFINE: %{check} = %{compile} -O0 && %{compare} && %{compile} -O3 && %{compare}

; REDEFINE: %{chip} = sm_75
; RUN: %if ptxas %{ %{check} %}
; REDEFINE: %{chip} = sm_90+ptx80
; RUN: %if ptxas %{ %{check} %}
; REDEFINE: %{chip} = sm_100+ptx87
; RUN: %if ptxas && llvm-20+ %{ %{check} %}
; REDEFINE: %{chip} = gfx942
; RUN: %{check}
; REDEFINE: %{chip} = gfx1100
; RUN: %{check}

; The comparison can fail.
; RUN: sed -i 's/"offset": 24/"offset": 20/' %t.json
; RUN: not %{compare} 2>&1 | FileCheck %s
; CHECK: integers: parameters {{.*}}, but the back end has

define void @none() "gpufix.kernel" { ret void }
define void @integers(i8, i1, i8, i16, i8, i32, i8, i64, i8) "gpufix.kernel" { ret void }
define void @wide(i8, i128, i8) "gpufix.kernel" { ret void }
define void @floats(i8, half, i8, bfloat, i8, float, i8, double, i8) "gpufix.kernel" { ret void }
define void @vectors(i8, <2 x half>, i8, <4 x i8>, i8, <4 x float>, i8, <2 x i64>, i8) "gpufix.kernel" { ret void }
define void @triples(i8, <3 x i8>, i8, <3 x half>, i8, <3 x float>, i8) "gpufix.kernel" { ret void }
define void @pointers(i8, ptr, i8, ptr addrspace(1) align 64, i8, ptr addrspace(3), i8, ptr addrspace(4), i8) "gpufix.kernel" { ret void }
define void @values(i8, { i8, i32 }, i8, [3 x i16], i8, <{ i8, i64 }>, i8, { ptr, { i1, double } }, i8) "gpufix.kernel" { ret void }
define void @by_value(i8, ptr byval([3 x i8]) align 1, i8, ptr byval({ i64, i8 }) align 2, i8, ptr byval([5 x i8]) align 16, i8, ptr byval(i16), i8) "gpufix.kernel" { ret void }
define weak void @weak(i8, ptr byval([3 x i8]) align 1, i8, { i8, i16 }, i8) "gpufix.kernel" { ret void }
