; RUN: not %opt -passes='gpufix<arch=sm_80>' -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=error

; CHECK: error: gpufix: in 'returns': a kernel must return void
define i32 @returns() "gpufix.kernel" { ret i32 0 }

; CHECK: error: gpufix: in 'huge': gpufix.workgroup-size "64,64,1" is no workgroup size
define void @huge() "gpufix.kernel" "gpufix.workgroup-size"="64,64,1" { ret void }

; CHECK: error: gpufix: in 'two_minds': nvvm.reqntid "32" contradicts gpufix.workgroup-size "64"
define void @two_minds() "gpufix.kernel" "gpufix.workgroup-size"="64" "nvvm.reqntid"="32" { ret void }

; CHECK: error: gpufix: in 'bounded': gpufix.workgroup-size "64" exceeds the kernel's launch bound of 32 threads
define void @bounded() "gpufix.kernel" "gpufix.workgroup-size"="64" "nvvm.maxntid"="32" { ret void }
