; RUN: %opt -passes='gpufix<arch=sm_90>' -pass-remarks-missed=gpufix-alloca -S %s -o %t 2>&1 | FileCheck %s --check-prefix=WHY
; RUN: FileCheck %s < %t
; RUN: %backend sm_90 < %t > /dev/null
; RUN: gpufix-sim %s %t --kernel crowded --kernel spills --grid 1 --block 1 --arg buffer=i32:260

; A kernel that states no size may be launched with 1,024 threads, which can
; have 64 registers each.

define void @set(ptr %p) {
  store i32 7, ptr %p
  ret void
}

; The array and the counter fit.
; CHECK-LABEL: @fits(
; CHECK-NOT: alloca
define void @fits(ptr %data) "gpufix.kernel" {
entry:
  %slot = alloca [48 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 192, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 48
  br i1 %more, label %loop, label %done
done:
  ret void
}

; They do not fit beside 16 other registers.
; CHECK-LABEL: @would_not_fit(
; CHECK: alloca
; WHY: in 'would_not_fit': {{.*}} launch of 1,024 threads fail
define void @would_not_fit(ptr %data) "gpufix.kernel" {
entry:
  %slot = alloca [48 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 192, i1 false)
  %waiting = load <16 x i32>, ptr %data, align 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 48
  br i1 %more, label %loop, label %done
done:
  %after = getelementptr i32, ptr %data, i32 1
  store <16 x i32> %waiting, ptr %after, align 4
  ret void
}

; Such a launch fails already.
; CHECK-LABEL: @crowded(
; CHECK-NOT: alloca
define void @crowded(ptr %data) "gpufix.kernel" {
entry:
  %slot = alloca [48 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 192, i1 false)
  %waiting = load <64 x i32>, ptr %data, align 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 48
  br i1 %more, label %loop, label %done
done:
  %after = getelementptr i32, ptr %data, i32 1
  store <64 x i32> %waiting, ptr %after, align 4
  ret void
}

; The array is over the usual budget, but there is no occupancy to lose.
; CHECK-LABEL: @spills(
; CHECK-NOT: alloca
define void @spills(ptr %data) "gpufix.kernel" {
entry:
  %slot = alloca [170 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 680, i1 false)
  %waiting = load <256 x i32>, ptr %data, align 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %v = load i32, ptr %p
  store volatile i32 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 170
  br i1 %more, label %loop, label %done
done:
  %after = getelementptr i32, ptr %data, i32 1
  store <256 x i32> %waiting, ptr %after, align 4
  ret void
}

; Each byte would be spilled as a word.
; CHECK-LABEL: @spills_bytes(
; CHECK: alloca
define void @spills_bytes(ptr %data) "gpufix.kernel" {
entry:
  %slot = alloca [170 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 170, i1 false)
  %waiting = load <256 x i32>, ptr %data, align 4
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i8, ptr %slot, i32 %i
  %v = load i8, ptr %p
  store volatile i8 %v, ptr %data
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 170
  br i1 %more, label %loop, label %done
done:
  %after = getelementptr i32, ptr %data, i32 1
  store <256 x i32> %waiting, ptr %after, align 4
  ret void
}

; CHECK-LABEL: @calls(
; CHECK: alloca
; WHY: in 'calls': {{.*}} launch of 1,024 threads fail
define void @calls(ptr %data) "gpufix.kernel" {
  %slot = alloca [60 x i32]
  call void @set(ptr %slot)
  %v = load i32, ptr %slot
  store i32 %v, ptr %data
  ret void
}

; CHECK-LABEL: @calls_with_bounds(
; CHECK-NOT: alloca
define void @calls_with_bounds(ptr %data) "gpufix.kernel" "nvvm.maxntid"="256" {
  %slot = alloca [60 x i32]
  call void @set(ptr %slot)
  %v = load i32, ptr %slot
  store i32 %v, ptr %data
  ret void
}
