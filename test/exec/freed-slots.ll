; LLVM's own inliner would leave gpufix nothing to inline, so it does not run.
; RUN: %opt -passes='gpufix<arch=sm_90>' -S %s -o %t.nv && FileCheck %s < %t.nv
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s -o %t.amd && FileCheck %s < %t.amd
; DEFINE: %{arguments} = --kernel choices --kernel table --kernel helper --grid 1 --block 37 --arg buffer=i32:111 --arg buffer=i32:3
; RUN: gpufix-sim %s %t.nv %{arguments}
; RUN: gpufix-sim %s %t.amd %{arguments}
; CHECK-NOT: alloca

declare i32 @__gpufix_thread_id(i32)

; The two pointers trade places on each trip, and one may be no slot.
define void @choices(ptr %out, ptr %in) "gpufix.kernel" {
entry:
  %a = alloca [3 x i32]
  %b = alloca [3 x i32]
  %t = call i32 @__gpufix_thread_id(i32 0)
  %own = getelementptr [3 x i32], ptr %out, i32 %t
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %a, ptr align 4 %in, i64 12, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %b, ptr align 4 %own, i64 12, i1 false)
  %b.tail = getelementptr i32, ptr %b, i32 1
  %odd = trunc i32 %t to i1
  %other = select i1 %odd, ptr %b.tail, ptr %own
  %trips = urem i32 %t, 5
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr [ %a, %entry ], [ %q, %loop ]
  %q = phi ptr [ %other, %entry ], [ %p, %loop ]
  %p.second = getelementptr i32, ptr %p, i32 1
  %x = load i32, ptr %p.second
  %y = load i32, ptr %q
  %sum = add i32 %x, %y
  store i32 %sum, ptr %p.second
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p.second, i64 3, i1 false)
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %trips
  br i1 %more, label %loop, label %done
done:
  %in.a = load <3 x i32>, ptr %a, align 4
  %in.b = load <3 x i32>, ptr %b, align 4
  %in.own = load <3 x i32>, ptr %own, align 4
  %slots = sub <3 x i32> %in.a, %in.b
  %all = xor <3 x i32> %slots, %in.own
  store <3 x i32> %all, ptr %own, align 4
  ret void
}

define void @table(ptr %out, ptr %in) "gpufix.kernel" {
  %slot = alloca [13 x i8], align 4
  store float 1.5, ptr %slot
  %middle = getelementptr i8, ptr %slot, i32 4
  call void @llvm.memset.p0.i64(ptr %middle, i8 9, i64 3, i1 false)
  %tail = getelementptr i8, ptr %slot, i32 7
  store <3 x i16> <i16 258, i16 -3, i16 1029>, ptr %tail, align 1
  %t = call i32 @__gpufix_thread_id(i32 0)
  %i = urem i32 %t, 13
  %element = getelementptr i8, ptr %slot, i32 %i
  %v = load i8, ptr %element
  %result = getelementptr i8, ptr %out, i32 %t
  store i8 %v, ptr %result
  ret void
}

define internal void @add_to(ptr %sum, ptr %term) {
  %x = load i32, ptr %sum
  %y = load i32, ptr %term
  %z = add i32 %x, %y
  store i32 %z, ptr %sum
  ret void
}

define internal void @add_twice(ptr %sum, ptr %term) {
  call void @add_to(ptr %sum, ptr %term)
  call void @add_to(ptr %sum, ptr %term)
  ret void
}

define void @helper(ptr %out, ptr %in) "gpufix.kernel" {
  %slot = alloca i32
  %t = call i32 @__gpufix_thread_id(i32 0)
  %own = getelementptr i32, ptr %out, i32 %t
  store i32 %t, ptr %slot
  call void @add_twice(ptr %slot, ptr %own)
  call void @add_twice(ptr %slot, ptr %slot)
  call void @add_to(ptr %own, ptr %slot)
  ret void
}
