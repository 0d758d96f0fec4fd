; RUN: %opt -passes='default<O2>' -print-pipeline-passes -disable-output %s | FileCheck %s
; RUN: %opt -passes='default<O0>' -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=ALL
; RUN: %opt -passes='lto<O2>' -print-pipeline-passes -disable-output %s | FileCheck %s --check-prefix=ALL

; CHECK-NOT: instcombine
; CHECK: gpufix-interface,{{(gpufix-libcalls,)+(gpufix-interface,)+(gpufix-legalize,)+(gpufix-interface,)+}}gpufix-legalize,gpufix-launch,gpufix-alloca,gpufix-descriptor-size,{{[-a-z,]*}}gpufix-kernel-args,{{[-a-z,]*}}gpufix-verify
; CHECK-SAME: inline
; CHECK-SAME: gpufix-global-to-lds,gpufix-kernel-args
; CHECK-SAME: instcombine
; CHECK-SAME: gpufix-verify
; ALL: gpufix-interface{{.*}}gpufix-global-to-lds{{.*}}gpufix-verify

; A module with nothing to fix comes out unchanged, and arch= leaves host code be.
; RUN: opt -S %s -o %t
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s | diff %t -
; RUN: opt -mtriple=nvptx64 -O3 -S %s -o %t
; RUN: %opt -mtriple=nvptx64 -O3 -S %s | diff %t -

declare void @use(ptr) nosync

define i32 @plain(i32 %x) {
  %slot = alloca [4 x i32]
  %y = add i32 %x, 0
  call void @use(ptr %slot)
  ret i32 %y
}
