; Before LLVM 22 a lifetime marker has a size, and may be given any pointer.
; UNSUPPORTED: llvm-22+
; RUN: split-file %s %t
; RUN: %opt -passes='gpufix<arch=sm_90>' -S %t/device.ll -o %t.ll && FileCheck %s < %t.ll
; RUN: %backend sm_90 --no-link < %t.ll
; RUN: %opt -passes=gpufix -S %t/host.ll | FileCheck %s --check-prefix=HOST

;--- device.ll
; CHECK-LABEL: @shrunk(
; CHECK: alloca [256 x i32]
; CHECK: lifetime.start.p0(i64 -1,
; CHECK: lifetime.end.p0(i64 -1,
define void @shrunk(ptr %out, i8 %i) "gpufix.kernel" {
  %slot = alloca [1024 x i32]
  call void @llvm.lifetime.start.p0(i64 4096, ptr %slot)
  %index = zext i8 %i to i32
  %p = getelementptr i32, ptr %slot, i32 %index
  store i32 1, ptr %p
  %x = load i32, ptr %slot
  call void @llvm.lifetime.end.p0(i64 4096, ptr %slot)
  store i32 %x, ptr %out
  ret void
}

; The marker is the other slot's too, so the copy stays.
; CHECK-LABEL: @shared_marker(
; CHECK: lifetime.start.p0(i64 256, ptr {{.*}}%either)
declare void @fill(ptr)
define void @shared_marker(ptr byval([64 x i32]) %t, i1 %c, i32 %i, ptr %out) "gpufix.kernel" {
  %copy = alloca [64 x i32]
  %other = alloca [64 x i32]
  %either = select i1 %c, ptr %copy, ptr %other
  call void @llvm.lifetime.start.p0(i64 256, ptr %either)
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %t, i64 256, i1 false)
  call void @fill(ptr %other)
  %p = getelementptr i32, ptr %either, i32 %i
  %x = load i32, ptr %p
  store i32 %x, ptr %out
  ret void
}

;--- host.ll
target triple = "x86_64-unknown-linux-gnu"
declare i32 @__gpufix_register(ptr)
declare void @later() nounwind

; HOST: call {{.*}}@gpufix_host_unregister(
; HOST: call void @later()
define void @ends_through_an_offset() {
  %slot = alloca [64 x float]
  %start = getelementptr [64 x float], ptr %slot, i64 0, i64 0
  call void @llvm.lifetime.start.p0(i64 256, ptr %start)
  call i32 @__gpufix_register(ptr %slot)
  call void @llvm.lifetime.end.p0(i64 256, ptr %start)
  call void @later()
  ret void
}
