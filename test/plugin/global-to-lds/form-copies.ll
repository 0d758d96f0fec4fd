; RUN: %opt -passes='gpufix<arch=sm_90+ptx80;form-copies=always>' -S %s -o %t.nv
; RUN: FileCheck %s --check-prefixes=CHECK,ALWAYS < %t.nv
; RUN: %if llvm-20+ %{ %opt -passes='gpufix<arch=gfx950;form-copies=always>' -S %s -o %t.amd %}
; RUN: %if llvm-20+ %{ FileCheck %s --check-prefixes=CHECK,AMD < %t.amd %}
; RUN: %backend sm_90+ptx80 < %t.nv
; RUN: %if llvm-20+ %{ %backend gfx950 < %t.amd %}

; RUN: %opt -passes='gpufix<arch=sm_90+ptx80>' -S %s | FileCheck %s --check-prefixes=CHECK,AUTO --implicit-check-not='call void @llvm.nvvm.cp.async.c{{[ag]}}'
; RUN: %opt -passes='gpufix<arch=sm_90+ptx80;form-copies=never>' -S %s | FileCheck %s --implicit-check-not=cp.async
; RUN: %opt -passes='gpufix<arch=sm_75;form-copies=always>' -S %s | FileCheck %s --implicit-check-not=cp.async

@tile = internal addrspace(3) global [1024 x i32] poison, align 16

declare i32 @__gpufix_thread_id(i32)
declare void @__gpufix_barrier()

; CHECK-LABEL: @four_wide(
; AUTO-COUNT-4: call void @llvm.nvvm.cp.async.c{{[ag]}}.shared.global.16
; AUTO: cp.async.wait
; ALWAYS-COUNT-4: cp.async.c{{[ag]}}.shared.global.16
; ALWAYS: cp.async.wait
; AMD-COUNT-4: {{load.*lds.*}}, i32 16,
; CHECK: barrier
define void @four_wide(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds <4 x i32>, ptr %in, i32 %t
  %dst = getelementptr inbounds <4 x i32>, ptr addrspace(3) @tile, i32 %t
  %src0 = getelementptr inbounds <4 x i32>, ptr %src, i32 0
  %dst0 = getelementptr inbounds <4 x i32>, ptr addrspace(3) %dst, i32 0
  %v0 = load <4 x i32>, ptr %src0
  store <4 x i32> %v0, ptr addrspace(3) %dst0
  %src1 = getelementptr inbounds <4 x i32>, ptr %src, i32 64
  %dst1 = getelementptr inbounds <4 x i32>, ptr addrspace(3) %dst, i32 64
  %v1 = load <4 x i32>, ptr %src1
  store <4 x i32> %v1, ptr addrspace(3) %dst1
  %src2 = getelementptr inbounds <4 x i32>, ptr %src, i32 128
  %dst2 = getelementptr inbounds <4 x i32>, ptr addrspace(3) %dst, i32 128
  %v2 = load <4 x i32>, ptr %src2
  store <4 x i32> %v2, ptr addrspace(3) %dst2
  %src3 = getelementptr inbounds <4 x i32>, ptr %src, i32 192
  %dst3 = getelementptr inbounds <4 x i32>, ptr addrspace(3) %dst, i32 192
  %v3 = load <4 x i32>, ptr %src3
  store <4 x i32> %v3, ptr addrspace(3) %dst3
  call void @__gpufix_barrier()
  ret void
}

; CHECK-LABEL: @neighbours_merge(
; ALWAYS: cp.async.c{{[ag]}}.shared.global.16
; ALWAYS-NOT: cp.async.c{{[ag]}}.shared.global
; ALWAYS: cp.async.wait
define void @neighbours_merge(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds [4 x i32], ptr %in, i32 %t
  %dst = getelementptr inbounds [4 x i32], ptr addrspace(3) @tile, i32 %t
  %src0 = getelementptr inbounds i32, ptr %src, i32 0
  %dst0 = getelementptr inbounds i32, ptr addrspace(3) %dst, i32 0
  %v0 = load i32, ptr %src0
  store i32 %v0, ptr addrspace(3) %dst0
  %src1 = getelementptr inbounds i32, ptr %src, i32 1
  %dst1 = getelementptr inbounds i32, ptr addrspace(3) %dst, i32 1
  %v1 = load i32, ptr %src1
  store i32 %v1, ptr addrspace(3) %dst1
  %src2 = getelementptr inbounds i32, ptr %src, i32 2
  %dst2 = getelementptr inbounds i32, ptr addrspace(3) %dst, i32 2
  %v2 = load i32, ptr %src2
  store i32 %v2, ptr addrspace(3) %dst2
  %src3 = getelementptr inbounds i32, ptr %src, i32 3
  %dst3 = getelementptr inbounds i32, ptr addrspace(3) %dst, i32 3
  %v3 = load i32, ptr %src3
  store i32 %v3, ptr addrspace(3) %dst3
  call void @__gpufix_barrier()
  ret void
}

; One wait, after the loop.
; CHECK-LABEL: @in_a_loop(
; ALWAYS-NOT: cp.async.wait
; ALWAYS: cp.async.c{{[ag]}}.shared.global.4
; ALWAYS-NOT: cp.async.wait
; ALWAYS: done:
; ALWAYS: cp.async.wait
define void @in_a_loop(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = shl nuw nsw i32 %i, 6
  %from = getelementptr inbounds i32, ptr %src, i32 %row
  %to = getelementptr inbounds i32, ptr addrspace(3) %dst, i32 %row
  %v = load i32, ptr %from
  store i32 %v, ptr addrspace(3) %to
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  call void @__gpufix_barrier()
  ret void
}

; CHECK-LABEL: @same_place_each_trip(
; ALWAYS: cp.async.wait
; ALWAYS: cp.async.c{{[ag]}}.shared.global.4
; ALWAYS: done:
; ALWAYS: cp.async.wait
define void @same_place_each_trip(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = shl nuw nsw i32 %i, 6
  %from = getelementptr inbounds i32, ptr %src, i32 %row
  %v = load i32, ptr %from
  store i32 %v, ptr addrspace(3) %dst
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  call void @__gpufix_barrier()
  ret void
}

; CHECK-LABEL: @guarded(
; ALWAYS: cp.async.c{{[ag]}}.shared.global.4
; ALWAYS: join:
; ALWAYS: cp.async.wait
define void @guarded(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %inside = icmp ugt i32 %t, %count
  br i1 %inside, label %copy, label %join
copy:
  %v = load i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  br label %join
join:
  call void @__gpufix_barrier()
  ret void
}

; CHECK-LABEL: @zero_filled(
; ALWAYS-DAG: store i32 0, ptr addrspace(3)
; ALWAYS-DAG: cp.async.c{{[ag]}}.shared.global.4
; ALWAYS: join:
; ALWAYS: cp.async.wait
define void @zero_filled(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %inside = icmp ugt i32 %t, %count
  br i1 %inside, label %copy, label %join
copy:
  %v = load i32, ptr %src
  br label %join
join:
  %padded = phi i32 [ %v, %copy ], [ 0, %entry ]
  store i32 %padded, ptr addrspace(3) %dst
  call void @__gpufix_barrier()
  ret void
}

; CHECK-LABEL: @later_read(
; ALWAYS: cp.async.c{{[ag]}}.shared.global.4
; ALWAYS: cp.async.wait
; CHECK: load i8
define void @later_read(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  %low = and i32 %count, 3
  %byte = getelementptr i8, ptr addrspace(3) %dst, i32 %low
  %read = load i8, ptr addrspace(3) %byte
  %result = getelementptr i8, ptr addrspace(3) %dst, i32 2048
  store i8 %read, ptr addrspace(3) %result
  call void @__gpufix_barrier()
  ret void
}

; CHECK-LABEL: @second_write(
; ALWAYS: cp.async.c{{[ag]}}.shared.global.4
; ALWAYS: cp.async.wait
; CHECK: store i8 7
define void @second_write(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  %byte = getelementptr i8, ptr addrspace(3) %dst, i32 3
  store i8 7, ptr addrspace(3) %byte
  call void @__gpufix_barrier()
  ret void
}

; CHECK-LABEL: @source_written_after(
; ALWAYS: cp.async.c{{[ag]}}.shared.global.4
; ALWAYS: cp.async.wait
; CHECK: store i32 7
define void @source_written_after(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  store i32 7, ptr %src
  call void @__gpufix_barrier()
  ret void
}

; CHECK-LABEL: @source_written_between(
; CHECK-NOT: {{cp.async|load.*lds}}
; CHECK: ret void
define void @source_written_between(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load i32, ptr %src
  store i32 7, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  call void @__gpufix_barrier()
  ret void
}

; CHECK-LABEL: @value_used_again(
; CHECK-NOT: {{cp.async|load.*lds}}
; CHECK: ret void
define void @value_used_again(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  %changed = add i32 %v, 1
  store i32 %changed, ptr %src
  call void @__gpufix_barrier()
  ret void
}

; CHECK-LABEL: @volatile_load(
; CHECK-NOT: {{cp.async|load.*lds}}
; CHECK: ret void
define void @volatile_load(ptr align 16 %in, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load volatile i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  call void @__gpufix_barrier()
  ret void
}
