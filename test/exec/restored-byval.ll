; The repaired wrapper and by-value= both behave as the kernel that was meant.
; DEFINE: %{sim} = gpufix-sim %t.meant.ll %t.ll --kernel k --grid 1 --block 16 --arg value=i32:16 --arg buffer=i32:16
; RUN: sed 's/KERNEL_ATTRIBUTES/byval([16 x i32]) align 4/; s/BODY_ATTRIBUTES//' %s > %t.meant.ll
; RUN: sed 's/KERNEL_ATTRIBUTES//; s/BODY_ATTRIBUTES/"nvvm.grid_constant"/' %s > %t.wrapper.ll
; RUN: sed 's/KERNEL_ATTRIBUTES//; s/BODY_ATTRIBUTES//' %s > %t.dropped.ll
; RUN: %opt -passes='gpufix<arch=sm_90>' -S %t.wrapper.ll -o %t.ll && %{sim}
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %t.wrapper.ll -o %t.ll && %{sim}
; RUN: %opt -passes='gpufix<arch=sm_90;by-value=k:0:64:4>' -S %t.dropped.ll -o %t.ll && %{sim}
; RUN: %opt -passes='gpufix<arch=gfx1100;by-value=k:0:64:4>' -S %t.dropped.ll -o %t.ll && %{sim}

declare i32 @__gpufix_thread_id(i32)

define internal void @body(ptr byval([16 x i32]) align 4 BODY_ATTRIBUTES %table, ptr %out) {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %p = getelementptr i32, ptr %table, i32 %t
  %v = load i32, ptr %p
  %result = getelementptr i32, ptr %out, i32 %t
  store i32 %v, ptr %result
  ret void
}

define void @k(ptr KERNEL_ATTRIBUTES %table, ptr %out) "gpufix.kernel" {
  call void @body(ptr byval([16 x i32]) align 4 %table, ptr %out)
  ret void
}
