; The difference is the same in every lane only in its low 32 bits, so the lanes
; are not proved to be neighbours.
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s | FileCheck %s --implicit-check-not=load.lds
; CHECK: store i32 {{.*}}, ptr addrspace(3)

@tile = internal addrspace(3) global [1024 x i32] poison, align 16

declare i32 @__gpufix_thread_id(i32)
declare void @__gpufix_copy_async(ptr addrspace(3), ptr, i64, i32)

define void @k(ptr %in, i32 %n) "gpufix.kernel" "gpufix.workgroup-size"="64,1,1" {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %sum = add i32 %t, %n
  %wide.sum = zext i32 %sum to i64
  %wide.t = zext i32 %t to i64
  %difference = sub i64 %wide.sum, %wide.t
  %wrapped = lshr i64 %difference, 63
  %dst = getelementptr [256 x i32], ptr addrspace(3) @tile, i64 %wrapped, i64 %wide.t
  call void @__gpufix_copy_async(ptr addrspace(3) %dst, ptr %in, i64 4, i32 4)
  ret void
}
