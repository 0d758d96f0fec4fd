; A definition in the module wins over gpufix's routine, however weak it is.
; DEFINE: %{options} = arch=sm_80
; DEFINE: %{check} = %opt -O2 -gpufix-options='%{options}' %s -o %t.bc && \
; DEFINE:   gpufix-sim %t.bc --kernel k --grid 1 --block 1 --arg buffer=i32:5 --print | FileCheck %s
; RUN: %{check}
; REDEFINE: %{options} = arch=gfx942;whole-program
; RUN: %{check}
; CHECK: argument 0: 11 12 13 14 3

define weak i64 @strlen(ptr %text) {
  ret i64 11
}

define linkonce i32 @__clzdi2(i64 %bits) {
  ret i32 12
}

define weak i32 @puts(ptr %text) {
  ret i32 13
}

@atoi = weak alias i32 (ptr), ptr @number
define internal i32 @number(ptr %text) {
  ret i32 14
}

declare i32 @__popcountdi2(i64)

define void @k(ptr %out) "gpufix.kernel" {
  %length = call i64 @strlen(ptr %out)
  %a = trunc i64 %length to i32
  %b = call i32 @__clzdi2(i64 7)
  %c = call i32 @puts(ptr %out)
  %d = call i32 @atoi(ptr %out)
  %supplied = call i32 @__popcountdi2(i64 7)
  %1 = insertvalue [5 x i32] poison, i32 %a, 0
  %2 = insertvalue [5 x i32] %1, i32 %b, 1
  %3 = insertvalue [5 x i32] %2, i32 %c, 2
  %4 = insertvalue [5 x i32] %3, i32 %d, 3
  %5 = insertvalue [5 x i32] %4, i32 %supplied, 4
  store [5 x i32] %5, ptr %out
  ret void
}
