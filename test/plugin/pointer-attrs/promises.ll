; RUN: %opt -passes='gpufix<arch=sm_80;assume-noalias;assume-align=16;assume-align=scale:64>' -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %if llvm-20+ %{ %backend sm_80 --no-link < %t.ll | FileCheck %s --check-prefix=PTX %}
; RUN: %opt -passes='gpufix<arch=gfx942;assume-noalias>' -S %s | %backend gfx942 --no-link
; RUN: %opt -passes='gpufix<arch=sm_80;assume-noalias=scale>' -S %s | FileCheck %s --check-prefix=ONE
; RUN: %opt -passes='gpufix<arch=sm_80>' -S %s | FileCheck %s --check-prefix=NONE --implicit-check-not=noalias

@counter = addrspace(1) global i32 0
@tile = internal addrspace(3) global i32 undef
declare void @__gpufix_barrier()
declare void @unknown() convergent

; CHECK-LABEL: @_Z5scaleIfEvPT_S1_(ptr noalias readonly align 64 %in, ptr noalias writeonly align 64 %out)
; ONE: @_Z5scaleIfEvPT_S1_(ptr noalias{{.*}}
; ONE-NOT: noalias
; NONE: @_Z5scaleIfEvPT_S1_(ptr readonly %in, ptr writeonly %out)
; PTX-LABEL: .entry _Z5scale
; PTX: ld.global.nc
define void @_Z5scaleIfEvPT_S1_(ptr %in, ptr %out) "gpufix.kernel" {
  %x = load float, ptr %in
  call void @__gpufix_barrier()
  store float %x, ptr %out
  ret void
}

; CHECK-LABEL: @fields(
; CHECK: %in = load ptr, {{.*}} !align
; CHECK: load float, ptr %in, {{.*}}!invariant.load
; CHECK-NOT: !invariant.load
; CHECK: store float {{.*}} !noalias
; PTX-LABEL: .entry fields
; PTX: ld.global.nc
define void @fields(ptr byval({ ptr, ptr }) %views) "gpufix.kernel" {
  %in = load ptr, ptr %views
  %second = getelementptr ptr, ptr %views, i64 1
  %out = load ptr, ptr %second
  %x = load float, ptr %in
  %y = load float, ptr %out
  %z = fadd float %x, %y
  store float %z, ptr %out
  ret void
}

; Nothing below is noalias or invariant.
; CHECK-LABEL: @loaded_pointer(ptr readonly align 16 %in, ptr readonly align 16 %table)
; CHECK-NOT: {{ noalias|!invariant.load}}
; PTX-LABEL: .entry loaded_pointer
; PTX-NOT: ld.global.nc
define void @loaded_pointer(ptr %in, ptr %table) "gpufix.kernel" {
  %p = load ptr, ptr %table
  store i32 1, ptr %p
  %x = load i32, ptr %in
  store i32 %x, ptr %p
  ret void
}

; A load that may be of shared memory is not invariant.
define void @maybe_shared(ptr byval({ ptr }) %view, i1 %near) "gpufix.kernel" {
  %in = load ptr, ptr %view
  %p = select i1 %near, ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %in
  %x = load i32, ptr %p
  store i32 %x, ptr addrspace(3) @tile
  ret void
}

; CHECK-LABEL: @number(ptr %bits)
; CHECK-NOT: {{ noalias|!invariant.load}}
define void @number(ptr %bits) "gpufix.kernel" {
  %n = ptrtoint ptr %bits to i32
  store i32 %n, ptr addrspace(1) @counter
  ret void
}

define void @named_variable(ptr %in) "gpufix.kernel" {
  %x = load i32, ptr %in
  store i32 %x, ptr addrspace(1) @counter
  ret void
}

define void @across_barrier(ptr %cell) "gpufix.kernel" {
  %x = load i32, ptr %cell
  call void @wait()
  store i32 %x, ptr %cell
  ret void
}

define internal void @wait() noinline {
  call void @__gpufix_barrier()
  ret void
}

define void @before_fence(ptr %data) "gpufix.kernel" {
  store i32 1, ptr %data
  fence seq_cst
  ret void
}

define void @ordered_atomic(ptr %data) "gpufix.kernel" {
  store i32 1, ptr %data
  %flag = getelementptr i32, ptr %data, i64 1
  store atomic i32 1, ptr %flag release, align 4
  ret void
}

; CHECK-LABEL: @unknown_call(ptr writeonly align 16 %data)
define void @unknown_call(ptr %data) "gpufix.kernel" {
  store i32 1, ptr %data
  call void @unknown()
  ret void
}
