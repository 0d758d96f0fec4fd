; RUN: %opt -passes='gpufix-registers<arch=sm_80>' -S %s | FileCheck %s

@tile = addrspace(3) global [64 x [64 x [64 x i8]]] poison

; Only an index that is in bounds, with a small constant, is known to be exact.
; CHECK: %split = getelementptr inbounds {{.*}} @tile, i64 0, i64 %{{[0-9]+}}, i64 %{{[0-9]+}}, i64 %{{[0-9]+}}
; CHECK: %unbounded = getelementptr i8, ptr addrspace(3) @tile, i64 %i{{$}}
; CHECK: %large = getelementptr inbounds i8, ptr addrspace(3) @tile, i64 %far{{$}}
define void @store(i32 %base) "gpufix.kernel" {
  %i.sum = add i32 %base, 1
  %i = zext i32 %i.sum to i64
  %j.sum = add i32 %base, 2
  %j = zext i32 %j.sum to i64
  %k.sum = add i32 %base, -3
  %k = zext i32 %k.sum to i64
  %far.sum = add i32 %base, 2147483647
  %far = zext i32 %far.sum to i64
  %split = getelementptr inbounds [64 x [64 x [64 x i8]]], ptr addrspace(3) @tile, i64 0, i64 %i, i64 %j, i64 %k
  store i8 1, ptr addrspace(3) %split
  %second = getelementptr inbounds [64 x [64 x [64 x i8]]], ptr addrspace(3) @tile, i64 0, i64 %j, i64 %k, i64 %i
  store i8 1, ptr addrspace(3) %second
  %third = getelementptr inbounds [64 x [64 x [64 x i8]]], ptr addrspace(3) @tile, i64 0, i64 %k, i64 %i, i64 %j
  store i8 1, ptr addrspace(3) %third
  %unbounded = getelementptr i8, ptr addrspace(3) @tile, i64 %i
  store i8 2, ptr addrspace(3) %unbounded
  %large = getelementptr inbounds i8, ptr addrspace(3) @tile, i64 %far
  store i8 3, ptr addrspace(3) %large
  ret void
}
