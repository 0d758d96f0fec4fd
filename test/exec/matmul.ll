; docs/examples/matmul.ll gives what the naive kernel here does, on each chip.
; DEFINE: %{example} = %root/docs/examples/matmul.ll
; DEFINE: %{chip} =
; DEFINE: %{compile} = %opt -gpufix-options=arch=%{chip} -S -o %t.ll
; DEFINE: %{sim} = gpufix-sim %s %t.ll --kernel matmul --block 16,16
; DEFINE: %{tails} = %{sim} --grid 2,3 --arg buffer=f32:1961 --arg buffer=f32:1113 --arg buffer=f32:777 \
; DEFINE:   --arg i32=37 --arg i32=21 --arg i32=53
; DEFINE: %{whole} = %{sim} --grid 2 --arg buffer=f32:512 --arg buffer=f32:1024 --arg buffer=f32:512 \
; DEFINE:   --arg i32=16 --arg i32=32 --arg i32=32
; DEFINE: %{single} = %{sim} --grid 1 --arg buffer=f32:1 --arg buffer=f32:1 --arg buffer=f32:1 \
; DEFINE:   --arg i32=1 --arg i32=1
; DEFINE: %{check} = %{compile} -O0 %{example} && %{tails} && %{compile} -O3 %{example} && \
; DEFINE:   %{tails} && %{whole} && %{single} --arg i32=1 && %{single} --arg i32=0 && \
; DEFINE:   %backend %{chip} < %t.ll > %t.s && FileCheck %s --input-file=%t.s

; RUN: cp %{example} %t.ll && %{tails}

; REDEFINE: %{chip} = sm_75
; RUN: %{check} --implicit-check-not=cp.async
; REDEFINE: %{chip} = gfx1100
; RUN: %{check} --implicit-check-not=global_load_lds

; Where there is a direct copy, no element passes through a register.
; REDEFINE: %{chip} = gfx942
; RUN: %if llvm-20+ %{ %{check} --check-prefixes=CHECK,LDS --implicit-check-not=global_load_dword --implicit-check-not=flat_load %}
; REDEFINE: %{chip} = gfx950
; RUN: %if llvm-20+ %{ %{check} --check-prefixes=CHECK,LDS --implicit-check-not=global_load_dword --implicit-check-not=flat_load %}
; REDEFINE: %{chip} = sm_90+ptx80
; RUN: %{check} --check-prefixes=CHECK,ASYNC --implicit-check-not=ld.global
; LDS-COUNT-4: global_load_lds_dword
; ASYNC-COUNT-4: cp.async.ca.shared.global
; CHECK: frame=0 shared=4096 parameters=[0:8 8:8 16:8 24:4 28:4 32:4]

; A lost wait or barrier shows.
; RUN: sed '/call void @__gpufix_copy_wait/d' %{example} | %{compile} -O3
; RUN: not %{tails} 2>&1 | FileCheck %s --check-prefix=WRONG
; RUN: sed '/call void @__gpufix_barrier/d' %{example} | %{compile} -O3
; RUN: not %{tails} 2>&1 | FileCheck %s --check-prefix=WRONG
; WRONG: argument 2

declare i32 @__gpufix_thread_id(i32)
declare i32 @__gpufix_workgroup_id(i32)

define internal i32 @global_id(i32 %dim) {
  %thread = call i32 @__gpufix_thread_id(i32 %dim)
  %group = call i32 @__gpufix_workgroup_id(i32 %dim)
  %first = mul i32 %group, 16
  %id = add i32 %first, %thread
  ret i32 %id
}

define void @matmul(ptr %a, ptr %b, ptr %c, i32 %m, i32 %n, i32 %k) "gpufix.kernel" {
entry:
  %column = call i32 @global_id(i32 0)
  %row = call i32 @global_id(i32 1)
  %has.row = icmp ult i32 %row, %m
  %has.column = icmp ult i32 %column, %n
  %inside = and i1 %has.row, %has.column
  br i1 %inside, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %body ]
  %more = icmp ult i32 %i, %k
  br i1 %more, label %body, label %write
body:
  %a.row = mul i32 %row, %k
  %a.index = add i32 %a.row, %i
  %a.place = getelementptr float, ptr %a, i32 %a.index
  %b.row = mul i32 %i, %n
  %b.index = add i32 %b.row, %column
  %b.place = getelementptr float, ptr %b, i32 %b.index
  %x = load float, ptr %a.place
  %y = load float, ptr %b.place
  %sum.next = call float @llvm.fma.f32(float %x, float %y, float %sum)
  %i.next = add i32 %i, 1
  br label %loop
write:
  %c.row = mul i32 %row, %n
  %c.index = add i32 %c.row, %column
  %c.place = getelementptr float, ptr %c, i32 %c.index
  store float %sum, ptr %c.place
  br label %done
done:
  ret void
}
