; On NVIDIA's chips, a module of helpers has no caller to give them a mask.
; RUN: not %opt -gpufix-options=arch=sm_80 -passes=gpufix -disable-output %s 2>&1 | FileCheck %s
; CHECK: error: {{.*}}a caller in another module cannot tell it which lanes are active

; It waits for a link of IR, which LLVM tells of from version 20 on.
; RUN: %if llvm-22+ %{ %opt -gpufix-options=arch=sm_80 -passes=gpufix-interface,'lto-pre-link<O2>' -S %s | FileCheck %s --check-prefix=WAITS %}
; WAITS: call {{.*}}@__gpufix_ballot(

; RUN: %opt -gpufix-options=arch=gfx942 -passes=gpufix -S %s | FileCheck %s --check-prefix=AMD
; AMD: define i64 @votes(i32 %x)

declare i64 @__gpufix_ballot(i32)

define i64 @votes(i32 %x) {
  %mask = call i64 @__gpufix_ballot(i32 %x)
  ret i64 %mask
}
