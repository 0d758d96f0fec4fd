; RUN: %opt -passes='gpufix<arch=sm_80>' %s -o %t 2>&1 | FileCheck %s --check-prefix=WARNING
; RUN: %backend sm_80 < %t | FileCheck %s --check-prefix=PTX
; RUN: %opt -passes='gpufix<arch=gfx942>' %s | %backend gfx942 | FileCheck %s --check-prefix=GCN

; WARNING: warning: gpufix: in 'renamed': parameter 0 ('table') is byref, which on this target is a plain pointer

; PTX-DAG: .visible .entry renamed(
; PTX-DAG: .visible .entry public(
; PTX-DAG: .visible .entry second_name(
; PTX-DAG: .visible .entry third_name(
; PTX-DAG: parameters=[0:8]
; GCN-DAG: .amdhsa_kernel renamed
; GCN-DAG: .amdhsa_kernel second_name
; GCN-DAG: .amdhsa_kernel third_name
; GCN-DAG: parameters=[0:32]

@renamed = alias void (ptr), ptr @hidden
@third_name = alias void (), ptr @second_name
@second_name = alias void (), ptr @public

define internal void @hidden(ptr byref([8 x float]) %table) "gpufix.kernel" { ret void }
define void @public() "gpufix.kernel" { ret void }
