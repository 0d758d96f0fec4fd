; RUN: %opt -passes='gpufix-alloca<arch=sm_80>,gpufix-alloca' -S %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; Either array fits, but not both. The second run has no budget of its own.
; CHECK-LABEL: @two_runs(
; CHECK-NOT: alloca
; CHECK: %b.slot = alloca
; CHECK-NOT: alloca
define void @two_runs(ptr %data) {
entry:
  %a.slot = alloca [100 x i32]
  %b.slot = alloca [100 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a.slot, ptr align 4 %data, i64 400, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %b.slot, ptr align 4 %data, i64 400, i1 false)
  br label %a
a:
  %a.i = phi i32 [ 0, %entry ], [ %a.next, %a ]
  %a.p = getelementptr i32, ptr %a.slot, i32 %a.i
  %a.v = load i32, ptr %a.p
  store volatile i32 %a.v, ptr %data
  %a.next = add nuw nsw i32 %a.i, 1
  %a.more = icmp ult i32 %a.next, 100
  br i1 %a.more, label %a, label %b
b:
  %b.i = phi i32 [ 0, %a ], [ %b.next, %b ]
  %b.p = getelementptr i32, ptr %b.slot, i32 %b.i
  %b.v = load i32, ptr %b.p
  store volatile i32 %b.v, ptr %data
  %b.next = add nuw nsw i32 %b.i, 1
  %b.more = icmp ult i32 %b.next, 100
  br i1 %b.more, label %b, label %done
done:
  ret void
}

; Each call will be replaced by the library's code.
; CHECK-LABEL: @long_math(
; CHECK: alloca
define void @long_math(ptr %data) {
entry:
  %a.slot = alloca [100 x float]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a.slot, ptr align 4 %data, i64 400, i1 false)
  br label %a
a:
  %a.i = phi i32 [ 0, %entry ], [ %a.next, %a ]
  %a.p = getelementptr float, ptr %a.slot, i32 %a.i
  %a.v = load float, ptr %a.p
  %sine = call float @llvm.sin.f32(float %a.v)
  %power = call float @llvm.pow.f32(float %sine, float %a.v)
  store volatile float %power, ptr %data
  %a.next = add nuw nsw i32 %a.i, 1
  %a.more = icmp ult i32 %a.next, 100
  br i1 %a.more, label %a, label %done
done:
  ret void
}

; ptxas refuses a second declaration of the name.
; CHECK-LABEL: @declares_a_variable(
; CHECK: alloca
define void @declares_a_variable(ptr %data) {
entry:
  %a.slot = alloca [8 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a.slot, ptr align 4 %data, i64 32, i1 false)
  br label %a
a:
  %a.i = phi i32 [ 0, %entry ], [ %a.next, %a ]
  %a.p = getelementptr i32, ptr %a.slot, i32 %a.i
  %a.v = load i32, ptr %a.p
  call void asm sideeffect ".shared .b32 word; red.shared.add.u32 [word], $0;", "r"(i32 %a.v)
  %a.next = add nuw nsw i32 %a.i, 1
  %a.more = icmp ult i32 %a.next, 8
  br i1 %a.more, label %a, label %done
done:
  ret void
}

; A trip is 56 instructions. The 14 rows count as 8 trips each, which fits.
; CHECK-LABEL: @triangle(
; CHECK-NOT: alloca
define void @triangle(ptr %data) {
entry:
  %slot = alloca [15 x float]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 60, i1 false)
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %latch ]
  %p = getelementptr float, ptr %slot, i32 %i
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %q = getelementptr float, ptr %slot, i32 %j
  %v = load float, ptr %q
  %sine = call float @llvm.sin.f32(float %v)
  store float %sine, ptr %p
  store volatile float %sine, ptr %data
  %j.next = add nuw nsw i32 %j, 1
  %again = icmp ult i32 %j.next, %i
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %i.next, 15
  br i1 %more, label %outer, label %done
done:
  ret void
}

; The same rows at their full length do not fit.
; CHECK-LABEL: @square(
; CHECK: alloca
define void @square(ptr %data) {
entry:
  %slot = alloca [15 x float]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 60, i1 false)
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %latch ]
  %p = getelementptr float, ptr %slot, i32 %i
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %q = getelementptr float, ptr %slot, i32 %j
  %v = load float, ptr %q
  %sine = call float @llvm.sin.f32(float %v)
  store float %sine, ptr %p
  store volatile float %sine, ptr %data
  %j.next = add nuw nsw i32 %j, 1
  %again = icmp ult i32 %j.next, 14
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %i.next, 15
  br i1 %more, label %outer, label %done
done:
  ret void
}

; Nor do 18 rows that count as 10 trips each.
; CHECK-LABEL: @large_triangle(
; CHECK: alloca
define void @large_triangle(ptr %data) {
entry:
  %slot = alloca [19 x float]
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %slot, ptr align 4 %data, i64 76, i1 false)
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %i.next, %latch ]
  %p = getelementptr float, ptr %slot, i32 %i
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %q = getelementptr float, ptr %slot, i32 %j
  %v = load float, ptr %q
  %sine = call float @llvm.sin.f32(float %v)
  store float %sine, ptr %p
  store volatile float %sine, ptr %data
  %j.next = add nuw nsw i32 %j, 1
  %again = icmp ult i32 %j.next, %i
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %i.next, 19
  br i1 %more, label %outer, label %done
done:
  ret void
}
