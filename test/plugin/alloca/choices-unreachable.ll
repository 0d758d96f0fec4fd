; In unreachable code a choice can depend on itself.
; RUN: %opt -passes='gpufix-alloca<arch=sm_90>' -S %s | FileCheck %s --implicit-check-not=' alloca '
; CHECK: store i32

define void @k(ptr %out, i1 %c, i32 %x) "gpufix.kernel" {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  store i32 %x, ptr %a
  store i32 2, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %y = load i32, ptr %p
  store i32 %y, ptr %out
  ret void
dead:
  %q = select i1 %c, ptr %a, ptr %r
  %r = getelementptr i8, ptr %q, i64 0
  %l = load ptr, ptr %z
  %z = select i1 %c, ptr %a, ptr %l
  %w = load i32, ptr %r
  store i32 %w, ptr %z
  br label %dead
}
