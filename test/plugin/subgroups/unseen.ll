; On NVIDIA's chips, code that gpufix cannot see may call a helper or end a lane.
; RUN: split-file %s %t
; DEFINE: %{fix} = %opt -gpufix-options=arch=sm_80 -passes=gpufix -S

; OpenMP's runtime is linked as IR, so its regions wait for that.
; RUN: sed s/@run/@__kmpc_run/ %t/callback.ll | %{fix} | FileCheck %s --check-prefix=WAITS
; WAITS-NOT: @llvm.trap
; WAITS: call {{.*}}@__gpufix_ballot(

; RUN: not %{fix} %t/callback.ll 2>&1 | FileCheck %s --check-prefix=REFUSED
; REFUSED: error: {{.*}}'region' reaches a ballot{{.*}}'run'{{.*}}cannot tell it which lanes are active

; RUN: %{fix} %t/exit.ll | FileCheck %s --check-prefix=EXIT
; EXIT: asm sideeffect "exit;"
; EXIT: @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)

;--- callback.ll
target triple = "nvptx64-nvidia-cuda"
declare i64 @__gpufix_ballot(i32)
declare void @run(ptr, ptr)

define internal void @region(ptr %out) {
  %mask = call i64 @__gpufix_ballot(i32 1)
  store i64 %mask, ptr %out
  ret void
}

define ptx_kernel void @kernel(ptr %out) {
  call void @run(ptr @region, ptr %out)
  ret void
}

;--- exit.ll
target triple = "nvptx64-nvidia-cuda"
declare i32 @__gpufix_lane_id()
declare i32 @__gpufix_shuffle_i32(i32, i32)

define void @kernel(ptr %out) "gpufix.kernel" "gpufix.workgroup-size"="32" {
  %lane = call i32 @__gpufix_lane_id()
  %leaves = icmp eq i32 %lane, 7
  br i1 %leaves, label %leave, label %stay
leave:
  call void asm sideeffect "exit;", ""()
  br label %stay
stay:
  %read = call i32 @__gpufix_shuffle_i32(i32 %lane, i32 7)
  store i32 %read, ptr %out
  ret void
}
