; The simulator's rules for memory that a driver maps.
; RUN: clang++ %S/Inputs/mappings.cpp %standin/libstandin_executor.so %with_runtime -o %t
; REQUIRES: cuda-headers
; DEFINE: %{run} = env STANDIN_DEVICE_IR=%s %t

; RUN: %{run} 4 - w w r | FileCheck %s
; CHECK: 7 8 9 7

; RUN: not %{run} 0 w - w 2>&1 | FileCheck %s --check-prefix=GAP
; GAP: kernel 'bump': workgroup (0,0,0), thread (0,0,0): out of bounds: read of 8 bytes at 0xabc000, of which 0xabc004 is in no object

; RUN: not %{run} 0 w r 2>&1 | FileCheck %s --check-prefix=READ-ONLY
; READ-ONLY: write of 8 bytes at 0xabc000, which is read-only

; RUN: not %{run} 2 w w w 2>&1 | FileCheck %s --check-prefix=ALIGN
; ALIGN: misaligned: read of 8 bytes at 0xabc002, with alignment 4

; RUN: not %t 0 w w 2>&1 | FileCheck %s --check-prefix=UNSET
; UNSET: STANDIN_DEVICE_IR is not set

define void @bump(ptr %pair) "gpufix.kernel" {
  %old = load <2 x i32>, ptr %pair, align 4
  %new = add <2 x i32> %old, <i32 1, i32 2>
  store <2 x i32> %new, ptr %pair, align 4
  ret void
}
