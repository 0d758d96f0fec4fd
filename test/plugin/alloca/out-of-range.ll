; RUN: %opt -passes=gpufix-alloca -disable-output %s 2>&1 | FileCheck %s --implicit-check-not=warning

; CHECK: warning: gpufix: in 'outside': a store at byte 32 is out of range for stack slot 'slot', which has 32 bytes
define void @outside() {
  %slot = alloca [8 x i32]
  %p = getelementptr i32, ptr %slot, i64 8
  store i32 1, ptr %p
  ret void
}

; CHECK: warning: gpufix: in 'before': a load at byte -4 is out of range
define i32 @before() {
  %slot = alloca [8 x i32]
  %p = getelementptr i32, ptr %slot, i64 -1
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK: warning: gpufix: in 'clear': a call to 'llvm.memset.p0.i64' at byte 0 is out of range
define void @clear(ptr %p, i64 %bytes) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %bytes, i1 false)
  ret void
}

define void @in_callee(i64 %unknown) {
  %slot = alloca [8 x i32]
  call void @clear(ptr %slot, i64 32)
  call void @clear(ptr %slot, i64 %unknown)
  call void @clear(ptr %slot, i64 33)
  ret void
}

define void @only_possibly(i64 %x) {
  %slot = alloca [8 x i32]
  %i = and i64 %x, 15
  %p = getelementptr i32, ptr %slot, i64 %i
  store i32 1, ptr %p
  ret void
}

define void @guarded_by_a_constant() {
entry:
  %slot = alloca [8 x i32]
  %variable = alloca i64
  store i64 9, ptr %variable
  %tested = load i64, ptr %variable
  %fits = icmp ult i64 %tested, 8
  br i1 %fits, label %write, label %done
write:
  %i = load i64, ptr %variable
  %p = getelementptr i32, ptr %slot, i64 %i
  store i32 1, ptr %p
  br label %done
done:
  ret void
}

; The last copy of an unrolled body. The loop runs only for a count of 4 or more.
define void @unrolled(i64 %count) {
entry:
  %slot = alloca [3 x i32]
  %few = icmp ult i64 %count, 4
  br i1 %few, label %done, label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %last = add nuw nsw i64 %i, 3
  %p = getelementptr inbounds i32, ptr %slot, i64 %last
  store i32 1, ptr %p
  %next = add nuw nsw i64 %i, 4
  %more = icmp ult i64 %next, 16
  br i1 %more, label %loop, label %done
done:
  ret void
}
