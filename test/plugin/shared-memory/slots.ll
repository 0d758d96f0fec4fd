; RUN: split-file %s %t
; RUN: %opt -passes='gpufix-shared-memory<arch=sm_80>' -S %t/fixed.ll | FileCheck %s
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %t/fixed.ll | %backend gfx942 -O0 | FileCheck %s --check-prefix=BYTES
; RUN: not %opt -passes='gpufix<arch=gfx942>' -disable-output %t/bad.ll 2>&1 | FileCheck %s --check-prefix=BAD
; RUN: sed '1i target triple = "nvptx64-nvidia-cuda"' %t/bad.ll | not %opt -O0 -disable-output 2>&1 | FileCheck %s --check-prefix=BAD

;--- fixed.ll
; CHECK: @k.wide = internal addrspace(3) global [8 x double] undef, align 8
; CHECK: @k.in_bytes = internal addrspace(3) global [16 x i32] undef, align 32
; CHECK-NOT: {{alloca|call void @llvm.lifetime}}
; BYTES: frame=0 shared=128
define void @k(i32 %i) "gpufix.kernel" {
  %wide = alloca double, i32 8, align 1, addrspace(3)
  %in_bytes = alloca i32, i64 ptrtoint (ptr getelementptr (i32, ptr null, i32 16) to i64), align 32, addrspace(3)
  call void @llvm.lifetime.start.p3(ptr addrspace(3) %wide)
  store volatile double 1.0, ptr addrspace(3) %wide
  store volatile i32 %i, ptr addrspace(3) %in_bytes
  ret void
}

;--- bad.ll
; BAD-DAG: stack slot 'rows' is in shared memory and has a run-time size
; BAD-DAG: stack slot 'each' is in shared memory, where a recursive function cannot have one for each call
define void @k(i32 %n) "gpufix.kernel" {
  %rows = alloca float, i32 %n, addrspace(3)
  call void @again()
  ret void
}

define void @again() {
  %each = alloca float, addrspace(3)
  call void @again()
  ret void
}
