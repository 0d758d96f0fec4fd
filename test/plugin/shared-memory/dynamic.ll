; RUN: %opt -passes='gpufix<arch=sm_90;dynamic-shared>' -S %s -o %t.ll && FileCheck %s < %t.ll
; RUN: opt -S %t.ll -o %t.again && %opt -passes='gpufix<dynamic-shared>' -S %t.ll | diff %t.again -
; RUN: %backend sm_90 --no-link < %t.ll | FileCheck %s --check-prefix=PTX
; RUN: %opt -passes='gpufix<arch=sm_90;dynamic-shared=all>' -pass-remarks-missed=gpufix-shared-memory -S %s 2>&1 | FileCheck %s --check-prefix=ALL

@tile = internal addrspace(3) global [16384 x float] undef, align 128
@flag = internal addrspace(3) global [3 x i8] undef, align 1
@own = external addrspace(3) global [0 x double], align 8

; CHECK: @__gpufix_dynamic_shared = external addrspace(3) global [0 x i8], align 128
; CHECK: @__gpufix_shared_bytes_large = addrspace(1) constant i32 65552
; CHECK-NOT: @__gpufix_shared_bytes_
; CHECK: @llvm.used = {{.*}}@__gpufix_shared_bytes_large
; PTX: __gpufix_shared_bytes_large = 65552
; ALL: in 'calls_out': the shared memory stays static: a call to 'elsewhere' may use dynamic shared memory itself
; ALL: @__gpufix_shared_bytes_small = weak_odr addrspace(1) constant i32 3

; CHECK-LABEL: @large(
; CHECK: [[GIVEN:%.*]] = call i32 @llvm.nvvm.read.ptx.sreg.dynamic_smem_size()
; CHECK: icmp ult i32 [[GIVEN]], 65552
; CHECK: @llvm.trap
; CHECK: sub i32 %size, 65552
; CHECK: store volatile i32 {{.*}} @__gpufix_dynamic_shared, {{.*}}!alias.scope {{.*}}!noalias
; CHECK: store volatile i32 {{.*}} @__gpufix_dynamic_shared, i32 65552)
; CHECK: call void @raise_own()
define void @large() "gpufix.kernel" {
  %size = call i32 asm "mov.u32 $0, %dynamic_smem_size;", "=r"()
  store volatile i32 %size, ptr addrspace(3) @tile
  store volatile i32 %size, ptr addrspace(3) @own
  call void @raise()
  ret void
}

; CHECK-LABEL: @small(
; CHECK-NEXT: call void @raise()
define weak_odr void @small() "gpufix.kernel" {
  call void @raise()
  ret void
}

; CHECK-LABEL: define internal void @raise(
; CHECK-NEXT: @flag
; CHECK-LABEL: @raise_own(
; CHECK-NEXT: @__gpufix_dynamic_shared, i32 65536)
define internal void @raise() noinline {
  store volatile i8 1, ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @flag to ptr), i64 2)
  ret void
}

declare void @elsewhere()

define void @calls_out() "gpufix.kernel" {
  call void @raise()
  call void @elsewhere()
  ret void
}
