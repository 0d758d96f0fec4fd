; DEFINE: %{lower} = %opt -passes=gpufix -S %s
; RUN: env GPUFIX_OPTIONS=arch=sm_75 %{lower} | %backend sm_75 | FileCheck %s --check-prefix=SM75 --implicit-check-not=cp.async
; RUN: env GPUFIX_OPTIONS=arch=sm_80 %{lower} | %backend sm_80 | FileCheck %s --check-prefix=SM80
; RUN: env GPUFIX_OPTIONS=arch=gfx803 %{lower} | %backend gfx803 | FileCheck %s --check-prefix=GFX803
; RUN: %if llvm-20+ %{ env GPUFIX_OPTIONS=arch=gfx90a %{lower} | %backend gfx90a | FileCheck %s --check-prefix=GFX90A --implicit-check-not='offset:{{.*}} lds' %}
; RUN: %if llvm-20+ %{ env GPUFIX_OPTIONS=arch=gfx950 %{lower} | %backend gfx950 | FileCheck %s --check-prefix=GFX950 %}
; RUN: %if llvm-22+ %{ env GPUFIX_OPTIONS=arch=gfx1250 %{lower} | %backend gfx1250 | FileCheck %s --check-prefix=GFX1250 %}
; RUN: env GPUFIX_OPTIONS=arch=gfx9999 %{lower} 2>&1 | FileCheck %s --check-prefix=UNKNOWN --implicit-check-not=.lds

; UNKNOWN: warning: gpufix: unknown chip 'gfx9999'
; UNKNOWN: load <4 x i32>, ptr addrspace(1)

@tile = internal addrspace(3) global [8192 x float] poison, align 16

declare void @__gpufix_copy_tile(ptr addrspace(3), ptr, i64, i64, i64, i64, i32)
declare void @__gpufix_copy_commit()
declare void @__gpufix_copy_wait(i32)

; SM75: ld.global.v4.b32
; SM80-COUNT-4: cp.async.cg.shared.global {{.*}}, 16;
; SM80-NEXT: cp.async.commit_group
; SM80-NEXT: cp.async.wait_group 1
; SM80: cp.async.wait_all
; GFX803: flat_load_dwordx4
; GFX90A-COUNT-16: global_load_dword {{.*}} lds
; GFX90A: s_waitcnt vmcnt(0)
; GFX950-COUNT-4: global_load_lds_dwordx4
; GFX1250-COUNT-4: global_load_async_to_lds_b128
; GFX1250: s_wait_asynccnt 0x0
define void @dense(ptr %in, i32 %pending) #0 {
  call void @__gpufix_copy_tile(ptr addrspace(3) @tile, ptr %in, i64 64, i64 256, i64 256, i64 4096, i32 16)
  call void @__gpufix_copy_commit()
  call void @__gpufix_copy_wait(i32 1)
  call void @__gpufix_copy_wait(i32 %pending)
  ret void
}

; A wave would run over the padding.
; GFX950-LABEL: {{^}}padded_short_rows:
; GFX950-NOT: global_load_lds
; GFX950: ds_write_b128
define void @padded_short_rows(ptr %in) #0 {
  call void @__gpufix_copy_tile(ptr addrspace(3) @tile, ptr %in, i64 32, i64 128, i64 144, i64 4096, i32 16)
  ret void
}

; A row is one wave of words.
; GFX950-LABEL: {{^}}padded_long_rows:
; GFX950: global_load_lds_dword v
define void @padded_long_rows(ptr %in) #0 {
  call void @__gpufix_copy_tile(ptr addrspace(3) @tile, ptr %in, i64 8, i64 256, i64 272, i64 4096, i32 16)
  ret void
}

; More alignment is proved than promised, and the tail goes in narrower bands.
; SM80-LABEL: .entry with_tail(
; SM80-DAG: cp.async.cg.shared.global {{.*}}, 16;
; SM80-DAG: cp.async.ca.shared.global {{.*}}, 4;
; SM80-DAG: st.shared.b8
define void @with_tail(ptr align 16 %in) #0 {
  call void @__gpufix_copy_tile(ptr addrspace(3) @tile, ptr %in, i64 1, i64 1013, i64 0, i64 0, i32 1)
  ret void
}

; SM80-LABEL: .entry nothing_known(
; SM80: %ntid.z
; SM80: cp.async.ca.shared.global {{.*}}, 8;
; GFX950-LABEL: {{^}}nothing_known:
; GFX950: global_load_lds_dword v
define void @nothing_known(ptr %in, i64 %rows, i64 %bytes, i64 %pitch) "gpufix.kernel" {
  call void @__gpufix_copy_tile(ptr addrspace(3) @tile, ptr %in, i64 %rows, i64 %bytes, i64 %bytes, i64 %pitch, i32 8)
  ret void
}

attributes #0 = { "gpufix.kernel" "gpufix.workgroup-size"="256,1,1" }
