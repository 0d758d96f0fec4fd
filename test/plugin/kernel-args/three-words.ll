; llc crashes on a generic load of three words from the parameters.
; RUN: %opt -passes='gpufix<arch=gfx90a>' %s | %backend gfx90a | FileCheck %s
; CHECK-NOT: flat_load
; CHECK: s_load_dword

define void @k(ptr byval([8 x i32]) %table, ptr %out) "gpufix.kernel" {
  %tail = getelementptr i32, ptr %table, i32 5
  %v = load <3 x i32>, ptr %tail, align 4
  store <3 x i32> %v, ptr %out
  ret void
}
