; RUN: %opt -passes='gpufix-registers<arch=sm_80>,gpufix-registers' -S %s -o %t
; RUN: FileCheck %s < %t
; RUN: %backend sm_80 < %t | FileCheck %s --check-prefix=PTX

target triple = "nvptx64-nvidia-cuda"

; PTX: .func chains(

; CHECK-LABEL: @chains(
; CHECK-NOT: %free = phi
; CHECK: %free1 = select i1 %c, i32 %x, i32 7
; CHECK: select i1 %d, i32 %x, i32 %read
; CHECK: select i1 %c, i32 %x, i32 %midway
; CHECK: select i1 %odd, i32 %x, i32 %varying
; CHECK: select i1 %maybe_undef, i32 %x, i32 %unsure
; CHECK: select i1 %c, i32 %x, i32 %variable
define void @chains(ptr %p, i1 noundef %c, i1 noundef %d, i1 %maybe_undef, i32 %first) {
entry:
  br label %loop
loop:
  %free = phi i32 [ 7, %entry ], [ %free2, %loop ]
  %read = phi i32 [ 7, %entry ], [ %read1, %loop ]
  %midway = phi i32 [ 7, %entry ], [ %midway2, %loop ]
  %varying = phi i32 [ 7, %entry ], [ %varying1, %loop ]
  %unsure = phi i32 [ 7, %entry ], [ %unsure1, %loop ]
  %variable = phi i32 [ %first, %entry ], [ %variable1, %loop ]
  %x = load volatile i32, ptr %p, !noundef !{}
  %odd = trunc i32 %x to i1
  %free1 = select i1 %c, i32 %x, i32 %free
  %free2 = select i1 %d, i32 %free1, i32 3
  store volatile i32 %free2, ptr %p
  %read1 = select i1 %d, i32 %x, i32 %read
  store volatile i32 %read, ptr %p
  %midway1 = select i1 %c, i32 %x, i32 %midway
  %midway2 = select i1 %d, i32 3, i32 %midway1
  store volatile i32 %midway1, ptr %p
  %varying1 = select i1 %odd, i32 %x, i32 %varying
  store volatile i32 %varying1, ptr %p
  %unsure1 = select i1 %maybe_undef, i32 %x, i32 %unsure
  store volatile i32 %unsure1, ptr %p
  %variable1 = select i1 %c, i32 %x, i32 %variable
  store volatile i32 %variable1, ptr %p
  br i1 %odd, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @circular(
; CHECK: select i1 %c, i32 %old, i32 %new
define void @circular(i1 noundef %c) {
  ret void
dead:
  %old = phi i32 [ 0, %dead ], [ 0, %dead ]
  %new = select i1 %c, i32 %old, i32 %new
  br i1 %c, label %dead, label %dead
}
