; What is not modelled is named, even where it would not run, and concerns only
; the kernels that can reach it.

; RUN: %gpufix_sim %s --grid 1 --block 1 \
; RUN:   --kernel fine --kernel intrinsic --kernel function --kernel assembly \
; RUN:   --kernel variable --kernel space --kernel marker \
; RUN:   | FileCheck %s --implicit-check-not=error

@elsewhere = external global i32
@table = global ptr @reads_counter

define void @fine() #0 {
  %x = call i32 asm "", "=v,0"(i32 1)
  udiv i32 1, %x
  ret void
}

; CHECK: error: {{.*}} 'intrinsic': unsupported: the intrinsic 'llvm.nvvm.read.ptx.sreg.pm0' in 'reads_counter'
define void @intrinsic() #0 {
  load ptr, ptr @table
  ret void
}
define i32 @reads_counter() {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.pm0()
  ret i32 %x
}

; CHECK: error: {{.*}} 'function': unsupported: a call of the undefined function '__nv_sinf'
define void @function() #0 {
  call float @__nv_sinf(float 0.0)
  ret void
}

; CHECK: error: {{.*}} 'assembly': unsupported: the inline assembly "s_nop 0"
define void @assembly() #0 {
  call void asm "s_nop 0", ""()
  ret void
}

; CHECK: error: {{.*}} 'variable': unsupported: the external variable '@elsewhere'
define void @variable() #0 {
  load i32, ptr @elsewhere
  ret void
}

; CHECK: error: {{.*}} 'space': unsupported: address space 2
define void @space() #0 {
  load i32, ptr addrspace(2) null
  ret void
}

; CHECK: error: {{.*}} 'marker': unsupported: a call of '__gpufix_copy_wait' with the wrong signature
define void @marker() #0 {
  call void @__gpufix_copy_wait()
  ret void
}
; CHECK: exit 2

declare float @__nv_sinf(float)
declare void @__gpufix_copy_wait()
attributes #0 = { "gpufix.kernel" }
