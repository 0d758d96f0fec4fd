; DEFINE: %{verify} = %opt -passes=gpufix -disable-output %s
; RUN: env GPUFIX_OPTIONS=arch=sm_90 not %{verify} 2>&1 | FileCheck %s
; RUN: env GPUFIX_OPTIONS='arch=sm_86;dynamic-shared' not %{verify} 2>&1 | FileCheck %s --check-prefix=CHIP -DCHIP=sm_86 -DMOST=101376
; RUN: env GPUFIX_OPTIONS=arch=gfx942 not %{verify} 2>&1 | FileCheck %s --check-prefix=CHIP -DCHIP=gfx942 -DMOST=65536
; RUN: %opt -passes='gpufix<arch=sm_90a>' -S %s | %backend sm_90a
; RUN: %if llvm-20+ %{ %opt -passes='gpufix<arch=gfx950>' -S %s | %backend gfx950 %}

; CHECK: in 'k': the kernel needs 102404 bytes of shared memory ('tile' 102400, 'count' 4), but sm_90 allows 49152 statically; use the option dynamic-shared
; CHIP: in 'k': the kernel needs 102404 bytes of shared memory ('tile' 102400, 'count' 4), but [[CHIP]] has [[MOST]]; use smaller buffers

@count = internal addrspace(3) global i32 undef
@tile = internal addrspace(3) global [25600 x float] undef
@unused = addrspace(3) global [25600 x float] undef

define void @k() "gpufix.kernel" {
  store volatile i32 1, ptr addrspace(3) @count
  call void @helper()
  ret void
}

define internal void @helper() {
  store volatile i32 1, ptr addrspace(3) @tile
  ret void
}
