; RUN: %opt -passes='gpufix<arch=sm_90>' -S %s -o %t
; RUN: FileCheck %s < %t
; RUN: %backend sm_90 < %t > /dev/null
; RUN: gpufix-sim %s %t --kernel spills --grid 1 --block 1 --arg buffer=i32:260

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
