; OpenMP's generic mode ends by an exit, while the workers wait at an unaligned
; barrier. No other module may do that, and no aligned barrier.

; RUN: gpufix-sim %s --kernel unaligned --grid 1 --block 64
; RUN: not gpufix-sim %s --kernel aligned --grid 1 --block 64 2>&1 | FileCheck %s
; RUN: sed 's/"openmp-device"/"other"/' %s > %t.ll
; RUN: not gpufix-sim %t.ll --kernel unaligned --grid 1 --block 64 2>&1 | FileCheck %s
; CHECK: not all threads reach this barrier: thread (32,0,0) has exited

; Its runtime also calls a region with other types of the same registers.
; RUN: gpufix-sim %s --kernel pun --grid 1 --block 1
; RUN: not gpufix-sim %t.ll --kernel pun --grid 1 --block 1 2>&1 | FileCheck %s --check-prefix=PUN
; PUN: call of 'region' with the wrong signature

target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @unaligned() {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %works = icmp ult i32 %id, 32
  br i1 %works, label %wait, label %done
wait:
  call void @llvm.nvvm.barrier.sync(i32 8)
  br label %done
done:
  ret void
}

define ptx_kernel void @aligned() {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %works = icmp ult i32 %id, 32
  br i1 %works, label %wait, label %done
wait:
  call void @llvm.nvvm.barrier0()
  br label %done
done:
  ret void
}

@pending = global ptr @region

define void @region(i16 %level, i64 %bound) {
  %arrived = icmp eq i64 %bound, 7
  call void @llvm.assume(i1 %arrived)
  ret void
}

define ptx_kernel void @pun() {
  %region = load ptr, ptr @pending
  call void %region(i32 0, ptr inttoptr (i64 7 to ptr))
  ret void
}

declare void @llvm.nvvm.barrier.sync(i32)
declare void @llvm.nvvm.barrier0()

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"openmp-device", i32 51}
