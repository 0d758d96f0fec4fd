; Shared bytes are each kernel's own, after reuse and after dynamic-shared.
; DEFINE: %{chip} =
; DEFINE: %{options} =
; DEFINE: %{compile} = %opt '-gpufix-options=arch=%{chip};manifest=%t.json;%{options}' %s -S -o %t.ll
; DEFINE: %{compare} = python3 %S/Inputs/compare.py %t %{chip}
; DEFINE: %{check} = %{compile} -O0 && %{compare} && %{compile} -O3 && %{compare}

; REDEFINE: %{chip} = gfx942
; RUN: %{check}
; REDEFINE: %{chip} = sm_90+ptx80
; RUN: %if ptxas %{ %{check} %}

; RUN: %{compile} -O3 && FileCheck %s --check-prefix=STATIC < %t.json
; REDEFINE: %{options} = dynamic-shared=all
; RUN: %if ptxas %{ %{check} %}
; RUN: %{compile} -O3 && FileCheck %s --check-prefix=DYNAMIC < %t.json

; STATIC: "name": "one"
; STATIC: "static_shared_bytes": 1024,
; STATIC-NEXT: "dynamic_shared_bytes": 0
; STATIC: "name": "in_turn"
; STATIC: "static_shared_bytes": 4096,
; DYNAMIC: "name": "one"
; DYNAMIC: "static_shared_bytes": 0,
; DYNAMIC-NEXT: "dynamic_shared_bytes": 1024
; DYNAMIC: "name": "in_turn"
; DYNAMIC: "static_shared_bytes": 0,
; DYNAMIC-NEXT: "dynamic_shared_bytes": 4096

declare i32 @__gpufix_thread_id(i32)
declare void @__gpufix_barrier()

define internal void @broadcast(ptr addrspace(3) %buffer, ptr %out, i32 %from) {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %global = getelementptr i32, ptr %out, i32 %t
  %own = getelementptr i32, ptr addrspace(3) %buffer, i32 %t
  %other = getelementptr i32, ptr addrspace(3) %buffer, i32 %from
  %x = load i32, ptr %global
  store i32 %x, ptr addrspace(3) %own
  call void @__gpufix_barrier()
  %y = load i32, ptr addrspace(3) %other
  store i32 %y, ptr %global
  call void @__gpufix_barrier()
  ret void
}

define void @one(ptr %out, i32 %from) "gpufix.kernel" {
  %buffer = alloca [256 x i32], addrspace(3)
  call void @broadcast(ptr addrspace(3) %buffer, ptr %out, i32 %from)
  ret void
}

define void @in_turn(ptr %out, i32 %from) "gpufix.kernel" {
  %first = alloca [512 x i32], addrspace(3)
  %second = alloca [1024 x i32], addrspace(3)
  call void @broadcast(ptr addrspace(3) %first, ptr %out, i32 %from)
  call void @broadcast(ptr addrspace(3) %second, ptr %out, i32 %from)
  ret void
}

define void @none() "gpufix.kernel" { ret void }
