; RUN: %gpufix_sim --help | FileCheck %s --check-prefix=HELP
; HELP: usage: gpufix-sim
; HELP: exit 0

; DEFINE: %{shape} = --grid 1 --block 2
; DEFINE: %{one} = %s --kernel one %{shape}
; RUN: %gpufix_sim %s --kernel scalars %{shape} --print --arg buffer=f64:6 --arg i8=255 \
; RUN:   --arg i16=-300 --arg i32=0x10 --arg i64=5000000000 --arg f32=1.5 --arg=f64=-0.25 \
; RUN:   | FileCheck %s --check-prefix=SCALARS
; SCALARS: scalars: argument 0: -1 -300 16 5000000000 1.5 -0.25
; SCALARS-NEXT: exit 0

; The seed decides the data.
; RUN: gpufix-sim %{one} --arg buffer=i16:8 --print --seed 5 > %t.a
; RUN: gpufix-sim %{one} --arg buffer=i16:8 --print --seed 5 | diff - %t.a
; RUN: gpufix-sim %{one} --arg buffer=i16:8 --print --seed 6 | not diff - %t.a

; RUN: %gpufix_sim > %t
; RUN: %gpufix_sim %s --kernel one >> %t
; RUN: %gpufix_sim %{one} --fast >> %t
; RUN: %gpufix_sim %{one} --block 32,33 >> %t
; RUN: %gpufix_sim %{one} --grid 1,0 >> %t
; RUN: %gpufix_sim %{one} --wave 16 >> %t
; RUN: %gpufix_sim %{one} --arg i8=256 >> %t
; RUN: %gpufix_sim %{one} --arg buffer=f8:4 >> %t
; RUN: %gpufix_sim %{one} --arg buffer=i32 >> %t
; RUN: %gpufix_sim %{one} >> %t
; RUN: %gpufix_sim %{one} --arg i64=0 >> %t
; RUN: %gpufix_sim %{one} %t.missing >> %t
; RUN: echo 'not IR' | %gpufix_sim - --kernel one %{shape} >> %t
; RUN: echo 'define void @f() { %%x = add i8 %%x, 1 ret void }' | %gpufix_sim - --kernel f %{shape} >> %t
; RUN: echo 'target triple = "x86_64"' | %gpufix_sim - --kernel f %{shape} >> %t
; RUN: %gpufix_sim %s %{shape} --kernel absent --kernel helper --kernel stated --kernel required \
; RUN:   --kernel reqntid --kernel maxntid --kernel flat >> %t
; RUN: FileCheck %s --implicit-check-not='exit {{[^2]}}' < %t
; CHECK: expected one or two modules
; CHECK: --kernel, --grid and --block are required
; CHECK: unknown option '--fast'
; CHECK: --block needs X[,Y,Z] with a product from 1 to 1024, not '32,33'
; CHECK: --grid needs
; CHECK: --wave needs 32 or 64
; CHECK: '256' is not a value of type i8
; CHECK: the type must be
; CHECK: expected TYPE:COUNT
; CHECK: the kernel has 1 parameters, but there are 0 --arg
; CHECK: --arg i64=0 does not fit parameter 0, which is a pointer
; CHECK: .missing: Could not open
; CHECK: -:1: expected top-level entity
; CHECK: invalid IR: Only PHI nodes
; CHECK: unsupported target x86_64
; CHECK: 'absent': the module defines no such function
; CHECK: 'helper': the function is not a kernel
; CHECK: --block 2,1,1 contradicts the kernel's gpufix.workgroup-size of 2,2,1
; CHECK: reqd_work_group_size of 2,2,1
; CHECK: nvvm.reqntid of 2,2
; CHECK: nvvm.maxntid of 1
; CHECK: amdgpu-flat-work-group-size of 4,4

; RUN: gpufix-sim %s --grid 1 --block 2,2 --kernel stated --kernel required --kernel reqntid --kernel flat

define void @scalars(ptr %out, i8 %a, i16 %b, i32 %c, i64 %d, float %e, double %f) #0 {
  %fa = sitofp i8 %a to double
  %fb = sitofp i16 %b to double
  %fc = sitofp i32 %c to double
  %fd = sitofp i64 %d to double
  %fe = fpext float %e to double
  %1 = insertvalue [6 x double] poison, double %fa, 0
  %2 = insertvalue [6 x double] %1, double %fb, 1
  %3 = insertvalue [6 x double] %2, double %fc, 2
  %4 = insertvalue [6 x double] %3, double %fd, 3
  %5 = insertvalue [6 x double] %4, double %fe, 4
  %6 = insertvalue [6 x double] %5, double %f, 5
  store [6 x double] %6, ptr %out
  ret void
}

define void @one(ptr %out) #0 { ret void }
define void @helper() { ret void }
define void @stated() #0 "gpufix.workgroup-size"="2,2,1" { ret void }
define void @required() #0 !reqd_work_group_size !{i32 2, i32 2, i32 1} { ret void }
define ptx_kernel void @reqntid() "nvvm.reqntid"="2,2" { ret void }
define ptx_kernel void @maxntid() "nvvm.maxntid"="1" { ret void }
define amdgpu_kernel void @flat() "amdgpu-flat-work-group-size"="4,4" { ret void }

attributes #0 = { "gpufix.kernel" }
