; RUN: %opt -passes='gpufix<arch=sm_90>' -pass-remarks-missed=gpufix-alloca -S %s -o %t.nv 2>&1 | FileCheck %s --check-prefix=WHY
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s -o %t.amd
; RUN: FileCheck %s --check-prefixes=CHECK,NV < %t.nv
; RUN: FileCheck %s --check-prefixes=CHECK,AMD < %t.amd
; RUN: %backend sm_90 < %t.nv > /dev/null
; RUN: %backend gfx942 < %t.amd > /dev/null
; DEFINE: %{arguments} = --kernel sort --kernel walk --kernel permuted --kernel leaves_early --kernel barrier --grid 1 --block 1 --arg buffer=i32:8 --arg i32=5
; RUN: gpufix-sim %s %t.nv %{arguments}
; RUN: gpufix-sim %s %t.amd %{arguments}

@order = internal addrspace(1) constant [8 x i32] [i32 3, i32 1, i32 4, i32 0, i32 5, i32 7, i32 2, i32 6]

declare void @__gpufix_barrier()

; The inner loop's length depends on the outer counter.
; CHECK-LABEL: @sort(
; CHECK-NOT: alloca
define void @sort(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %latch ]
  %p = getelementptr i32, ptr %slot, i32 %i
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %q = getelementptr i32, ptr %slot, i32 %j
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %high = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  %low = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  store i32 %high, ptr %p
  store i32 %low, ptr %q
  %j.next = add nuw nsw i32 %j, 1
  %again = icmp ult i32 %j.next, %i
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %i.next, 8
  br i1 %more, label %outer, label %done
done:
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %data, ptr align 4 %slot, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @walk(
; CHECK-NOT: alloca
define void @walk(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  %end = getelementptr inbounds i32, ptr %slot, i32 8
  br label %loop
loop:
  %p = phi ptr [ %slot, %entry ], [ %next, %loop ]
  %hash = phi i32 [ %n, %entry ], [ %mixed, %loop ]
  %v = load i32, ptr %p
  %scaled = mul i32 %hash, 31
  %mixed = add i32 %scaled, %v
  %next = getelementptr inbounds i32, ptr %p, i32 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  store i32 %mixed, ptr %data
  ret void
}

; CHECK-LABEL: @permuted(
; CHECK-NOT: alloca
define void @permuted(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) @order, i32 %i
  %j = load i32, ptr addrspace(1) %at
  %p = getelementptr i32, ptr %slot, i32 %j
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @leaves_early(
; CHECK-NOT: alloca
define void @leaves_early(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %stop = icmp eq i32 %i, %n
  br i1 %stop, label %done, label %latch
latch:
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @barrier(
; CHECK-NOT: alloca
define void @barrier(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @__gpufix_barrier()
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @barrier_leaves_early(
; CHECK: alloca
; WHY: stays in memory: a loop over it has a convergent operation
define void @barrier_leaves_early(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %stop = icmp eq i32 %i, %n
  br i1 %stop, label %done, label %latch
latch:
  call void @__gpufix_barrier()
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @unknown_index(
; CHECK: alloca
; CHECK: br i1
define void @unknown_index(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = xor i32 %i, %n
  %p = getelementptr i32, ptr %slot, i32 %j
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @unknown_length(
; CHECK: alloca
; WHY: stays in memory: a loop over it has no small constant bound
define void @unknown_length(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @forbidden(
; CHECK: alloca
; WHY: stays in memory: a loop over it says how far
define void @forbidden(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL: @counted(
; CHECK: alloca
; WHY: stays in memory: a loop over it says how far
define void @counted(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done, !llvm.loop !2
done:
  ret void
}

; CHECK-LABEL: @searches(
; CHECK: alloca
; WHY: stays in memory: a loop over it holds a loop of many trips
define void @searches(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 32, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %search
search:
  %found = load volatile i32, ptr %data
  %miss = icmp ne i32 %found, %i
  br i1 %miss, label %search, label %latch
latch:
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @too_large(
; CHECK: alloca
; WHY: stays in memory: unrolling its loops would cost too much
define void @too_large(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [161 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 644, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 161
  br i1 %more, label %loop, label %done
done:
  ret void
}

; AMDGPU leaves room for 1,024 threads unless it is told otherwise.
; CHECK-LABEL: @large(
; NV-NOT: alloca
; AMD: alloca
define void @large(ptr %data, i32 %n) "gpufix.kernel" {
entry:
  %slot = alloca [100 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 400, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @bounded(
; NV: alloca
; AMD-NOT: alloca
define void @bounded(ptr %data, i32 %n) "gpufix.kernel" "nvvm.maxntid"="1024" "amdgpu-flat-work-group-size"="1,256" {
entry:
  %slot = alloca [100 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 400, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Each array would fit alone.
; CHECK-LABEL: @share_a_loop(
; CHECK-COUNT-2: alloca
define void @share_a_loop(ptr %data) "gpufix.kernel" {
entry:
  %a = alloca [90 x i32]
  %b = alloca [90 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i32 %i
  %q = getelementptr i32, ptr %b, i32 %i
  %v = load volatile i32, ptr %data
  store i32 %v, ptr %p
  store i32 %v, ptr %q
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 90
  br i1 %more, label %loop, label %done
done:
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr %data
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.count", i32 2}
