; Plain IR keeps its meaning, in AMDGPU's type layout.

; RUN: %gpufix_sim %s --grid 1 --block 1 --print --arg buffer=i32:4 \
; RUN:   --kernel narrow_pointers --kernel globals --kernel aggregates \
; RUN:   --kernel padding --kernel by_value --kernel intrinsics --kernel bfloats \
; RUN:   --kernel lane_masks | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

%mixed = type { ptr addrspace(3), i32, ptr addrspace(5), i32 }
@cell = addrspace(3) global i32 poison
@numbers = addrspace(4) constant [2 x i16] [i16 11, i16 22]
@links = addrspace(1) global { ptr addrspace(4), ptr } {
  ptr addrspace(4) getelementptr (i16, ptr addrspace(4) @numbers, i32 1), ptr @factorial }
@counter = addrspace(1) global i32 40

; CHECK: narrow_pointers: argument 0: 5 6 7 16
define amdgpu_kernel void @narrow_pointers(ptr %out) #0 {
  %slot = alloca %mixed, addrspace(5)
  %own = alloca i32, addrspace(5)
  %1 = insertvalue %mixed { ptr addrspace(3) @cell, i32 6, ptr addrspace(5) null, i32 0 }, ptr addrspace(5) %own, 2
  store %mixed %1, ptr addrspace(5) %slot
  store i32 5, ptr addrspace(3) @cell
  store i32 7, ptr addrspace(5) %own
  %words = load <4 x i32>, ptr addrspace(5) %slot, align 4
  %w0 = extractelement <4 x i32> %words, i32 0
  %w1 = extractelement <4 x i32> %words, i32 1
  %w2 = extractelement <4 x i32> %words, i32 2
  %shared = inttoptr i32 %w0 to ptr addrspace(3)
  %private = inttoptr i32 %w2 to ptr addrspace(5)
  %generic = addrspacecast ptr addrspace(5) %private to ptr
  %a = load i32, ptr addrspace(3) %shared
  %c = load i32, ptr %generic
  call void @put(ptr %out, i32 %a, i32 %w1, i32 %c,
                 i32 ptrtoint (ptr getelementptr (%mixed, ptr null, i32 1) to i32))
  ret void
}

; The second run starts from the initializers again.
; CHECK: globals: argument 0: 22 120 40 42
define amdgpu_kernel void @globals(ptr %out) #0 {
  %links = load { ptr addrspace(4), ptr }, ptr addrspace(1) @links
  %p = extractvalue { ptr addrspace(4), ptr } %links, 0
  %f = extractvalue { ptr addrspace(4), ptr } %links, 1
  %short = load i16, ptr addrspace(4) %p
  %a = zext i16 %short to i32
  %b = call i32 %f(i32 5)
  %c = atomicrmw add ptr addrspace(1) @counter, i32 2 seq_cst
  %pair = cmpxchg ptr addrspace(1) @counter, i32 0, i32 9 seq_cst seq_cst
  %d = load i32, ptr addrspace(1) @counter
  call void @put(ptr %out, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

; Two aggregate phis trade places, three times.
; CHECK: aggregates: argument 0: 3 4 1 2
define amdgpu_kernel void @aggregates(ptr %out) #0 {
entry:
  %start = call [2 x i32] @pair(i32 1)
  br label %loop
loop:
  %a = phi [2 x i32] [ %start, %entry ], [ %b, %loop ]
  %b = phi [2 x i32] [ [i32 3, i32 4], %entry ], [ %a, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 3
  br i1 %more, label %loop, label %done
done:
  %1 = insertvalue [2 x [2 x i32]] poison, [2 x i32] %a, 0
  %2 = insertvalue [2 x [2 x i32]] %1, [2 x i32] %b, 1
  store [2 x [2 x i32]] %2, ptr %out
  ret void
}

; CHECK: padding: argument 0: -255 2 -1 -1
define amdgpu_kernel void @padding(ptr %out) #0 {
  call void @llvm.memset(ptr %out, i8 -1, i64 16, i1 false)
  store {i8, i32} {i8 1, i32 2}, ptr %out
  ret void
}

; CHECK: by_value: argument 0: 1 2 3 4
define amdgpu_kernel void @by_value(ptr %out) #0 {
  call void @put(ptr %out, i32 1, i32 2, i32 3, i32 4)
  call void @put(ptr byval([4 x i32]) %out, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; CHECK: intrinsics: argument 0: 32 1 7 10
define amdgpu_kernel void @intrinsics(ptr %out) #0 {
  %a = call i32 @llvm.ctlz(i32 0, i1 false)
  %sum = call {i32, i1} @llvm.uadd.with.overflow(i32 -1, i32 1)
  %carry = extractvalue {i32, i1} %sum, 1
  %b = zext i1 %carry to i32
  %root = call float @llvm.sqrt(float 4.0)
  %real = call float @llvm.fmuladd(float %root, float 3.0, float 1.0)
  %half = fptrunc float %real to half
  %c = fptosi half %half to i32
  %d = call i32 @llvm.vector.reduce.add(<4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  call void @put(ptr %out, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

; Ties round to even: 257 to 256, and 259 to 260.
; CHECK: bfloats: argument 0: 256 260 258 -3
define amdgpu_kernel void @bfloats(ptr %out) #0 {
  store <4 x float> <float 257.0, float 259.0, float 257.5, float -3.0>, ptr %out
  %wide = load <4 x float>, ptr %out
  %narrow = fptrunc <4 x float> %wide to <4 x bfloat>
  %whole = fptosi <4 x bfloat> %narrow to <4 x i32>
  store <4 x i32> %whole, ptr %out
  ret void
}

; Lane i is on if base + i is below the limit, and that sum does not wrap.
; CHECK: lane_masks: argument 0: 7 15 0 1
define amdgpu_kernel void @lane_masks(ptr %out) #0 {
  %part = call i32 @lane_mask(i32 5, i32 8)
  %all = call i32 @lane_mask(i32 0, i32 9)
  %none = call i32 @lane_mask(i32 8, i32 8)
  %last = call i32 @lane_mask(i32 -2, i32 -1)
  call void @put(ptr %out, i32 %part, i32 %all, i32 %none, i32 %last)
  ret void
}
; CHECK-NEXT: exit 0

define i32 @lane_mask(i32 %base, i32 %limit) {
  %mask = call <4 x i1> @llvm.get.active.lane.mask(i32 %base, i32 %limit)
  %bits = bitcast <4 x i1> %mask to i4
  %word = zext i4 %bits to i32
  ret i32 %word
}

define i32 @factorial(i32 %n) {
  switch i32 %n, label %more [i32 0, label %one]
one:
  ret i32 1
more:
  %m = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %m)
  %product = mul i32 %n, %rest
  ret i32 %product
}

define [2 x i32] @pair(i32 %x) {
  %pair = insertvalue [2 x i32] [i32 0, i32 2], i32 %x, 0
  ret [2 x i32] %pair
}

define void @put(ptr %out, i32 %a, i32 %b, i32 %c, i32 %d) {
  %1 = insertvalue [4 x i32] poison, i32 %a, 0
  %2 = insertvalue [4 x i32] %1, i32 %b, 1
  %3 = insertvalue [4 x i32] %2, i32 %c, 2
  %4 = insertvalue [4 x i32] %3, i32 %d, 3
  store [4 x i32] %4, ptr %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
