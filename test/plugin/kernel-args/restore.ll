; RUN: split-file %s %t
; RUN: %opt -passes='gpufix<arch=sm_90+ptx80>' -S %t/wrapper.ll -o %t/nv 2>&1 | FileCheck %s --check-prefix=WARNING
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %t/wrapper.ll -o %t/amd 2>&1 | FileCheck %s --check-prefix=WARNING
; RUN: FileCheck %s < %t/nv
; RUN: %backend sm_90+ptx80 < %t/nv | FileCheck %s --check-prefix=LAYOUT
; RUN: %backend gfx942 < %t/amd | FileCheck %s --check-prefix=LAYOUT
; RUN: %opt -passes=gpufix -disable-output %t/nv 2>&1 | count 0

; WARNING: warning: gpufix: in 'entry': parameter 0 ('cfg') takes the byval that was left on 'body', which changes the launch layout: the host must pass 256 bytes aligned to 4
; LAYOUT: frame=0 shared=0 parameters=[0:256 256:8]

; RUN: %opt -passes='gpufix<arch=sm_90+ptx80>' %t/plain.ll | %backend sm_90+ptx80 | FileCheck %s --check-prefix=POINTER
; POINTER: parameters=[0:8 8:8 16:4]

; RUN: %opt -passes='gpufix<arch=sm_90+ptx80;by-value=entry:0:256:4>' %t/plain.ll \
; RUN:   | %opt -passes='gpufix<by-value=entry:0:256:4>' | %backend sm_90+ptx80 | FileCheck %s --check-prefix=OPTION
; RUN: %opt -passes='gpufix<arch=gfx942;by-value=entry:0:256:4>' %t/plain.ll | %backend gfx942 | FileCheck %s --check-prefix=OPTION
; OPTION: frame=0 shared=0 parameters=[0:256 256:8 264:4]

; RUN: not %opt -passes='gpufix<arch=sm_90;by-value=entry:3:8:8;by-value=entry:2:8:8;by-value=enrty:0:8:8>' \
; RUN:   -disable-output %t/plain.ll 2>&1 | FileCheck %s --check-prefix=BAD
; BAD: warning: gpufix: by-value= names 'enrty', which is no kernel of this module
; BAD: error: gpufix: in 'entry': by-value= names parameter 3, but the kernel has 3
; BAD: error: gpufix: in 'entry': by-value= names parameter 2, which is no pointer but i32

; RUN: not %opt -passes='gpufix<arch=sm_90>' -disable-output %t/not-a-wrapper.ll 2>&1 | FileCheck %s --check-prefix=HELPER
; RUN: not %opt -passes='gpufix<arch=sm_90>' -disable-output %t/written.ll 2>&1 | FileCheck %s --check-prefix=HELPER
; HELPER-NOT: warning
; HELPER: error: gpufix: in 'body': parameter 0 ('cfg') is a grid_constant, which is valid only on a kernel

;--- wrapper.ll
; CHECK: define ptx_kernel void @entry(ptr byval([64 x i32]) align 4 "nvvm.grid_constant" %cfg, ptr noalias{{.*}} %out)
; CHECK: define internal void @body(ptr align 4 %cfg, ptr %out)
define void @entry(ptr %cfg, ptr noalias %out) "gpufix.kernel" {
  call void @body(ptr byval([64 x i32]) align 4 %cfg, ptr %out)
  ret void
}

define internal void @body(ptr byval([64 x i32]) align 4 "nvvm.grid_constant" %cfg, ptr %out) noinline {
  %v = load i32, ptr %cfg
  store i32 %v, ptr %out
  ret void
}

;--- plain.ll
define void @entry(ptr %cfg, ptr %out, i32 %unused) "gpufix.kernel" {
  call void @body(ptr byval([64 x i32]) align 4 %cfg, ptr %out)
  ret void
}

define internal void @body(ptr byval([64 x i32]) align 4 %cfg, ptr %out) noinline {
  %v = load i32, ptr %cfg
  store i32 %v, ptr %out
  ret void
}

;--- not-a-wrapper.ll
define void @entry(ptr %cfg) "gpufix.kernel" {
  %inside = getelementptr i8, ptr %cfg, i64 4
  call void @body(ptr byval(i32) %inside)
  ret void
}

define internal void @body(ptr byval(i32) "nvvm.grid_constant" %cfg) { ret void }

;--- written.ll
define void @entry(ptr byval(i32) %cfg) "gpufix.kernel" {
  call void asm sideeffect "st.u32 [$0], 0;", "l,~{memory}"(ptr %cfg)
  call void @body(ptr byval(i32) %cfg)
  ret void
}

define internal void @body(ptr byval(i32) "nvvm.grid_constant" %cfg) { ret void }
