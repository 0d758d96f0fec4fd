; These parameters are not aligned as their types are, and must not move.
; RUN: %backend sm_90 < %s | FileCheck %s
; RUN: %opt -passes='gpufix<arch=sm_90>' %s | %backend sm_90 | FileCheck %s
; CHECK: parameters=[0:4 4:16 128:256]

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @k(i32 %first, { i64, i64 } alignstack(4) %packed, { <64 x i32> } %wide) {
  ret void
}
