; On NVPTX, llc aligns the aggregates of an internal kernel to 16, unless its
; address is taken.
; DEFINE: %{chip} =
; DEFINE: %{compile} = %opt '-gpufix-options=arch=%{chip};manifest=%t.json' %s -S -o %t.ll
; DEFINE: %{compare} = python3 %S/Inputs/compare.py %t %{chip}
; DEFINE: %{check} = %{compile} -O0 && %{compare} && %{compile} -O3 && %{compare}

; REDEFINE: %{chip} = gfx942
; RUN: %{check}
; AMD's loader finds only what is exported.
; RUN: llc -mcpu=%{chip} -filetype=obj %t.ll -o %t.o && ld.lld -shared %t.o -o %t.hsaco
; RUN: llvm-nm -D %t.hsaco | grep '[.]kd' | count 5
; REDEFINE: %{chip} = sm_90+ptx80
; RUN: %if ptxas %{ %{check} %}

define internal void @internal(i8, ptr byval([3 x i8]) align 1, i8, { i8, i16 }, i8, <2 x i8>, i8) "gpufix.kernel" { ret void }
define internal void @internal_kept(i8, ptr byval([3 x i8]) align 1, i8, { i8, i16 }, i8) "gpufix.kernel" { ret void }

define internal void @halves(i8, half, i8, bfloat, i8) "gpufix.kernel" { ret void }
define internal void @stated(i8, <2 x i32> alignstack(4), i8, i32 alignstack(16), i8) "gpufix.kernel" { ret void }
define hidden void @hidden() "gpufix.kernel" { ret void }

@llvm.used = appending global [3 x ptr] [ptr @internal, ptr @halves, ptr @stated], section "llvm.metadata"
@table = addrspace(1) global ptr @internal_kept
