; RUN: not %opt -passes='gpufix<arch=sm_80>' -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=error

; CHECK: error: gpufix: in 'calls': 'elsewhere' is a kernel of another module
declare void @elsewhere() "gpufix.kernel"
define void @calls(ptr %f) {
  call void @elsewhere()
  call void %f(i8 0)
  ret void
}

; CHECK: error: gpufix: in 'in_table': this kernel may be called through a pointer
@table = global [1 x { i32, ptr }] [{ i32, ptr } { i32 0, ptr @in_table }]
define void @in_table(i8 %x) "gpufix.kernel" { ret void }

; CHECK: error: gpufix: in 'returns': a kernel must return void
define i32 @returns() "gpufix.kernel" { ret i32 0 }

; CHECK: error: gpufix: in 'huge': gpufix.workgroup-size "64,64,1" is no workgroup size
define void @huge() "gpufix.kernel" "gpufix.workgroup-size"="64,64,1" { ret void }

; CHECK: error: gpufix: in 'two_minds': nvvm.reqntid "32" contradicts gpufix.workgroup-size "64"
define void @two_minds() "gpufix.kernel" "gpufix.workgroup-size"="64" "nvvm.reqntid"="32" { ret void }

; CHECK: error: gpufix: in 'bounded': gpufix.workgroup-size "64" exceeds the kernel's launch bound of 32 threads
define void @bounded() "gpufix.kernel" "gpufix.workgroup-size"="64" "nvvm.maxntid"="32" { ret void }
