; Each kernel is right when %n is 0, and has its fault when %n is 1.

; DEFINE: %{sim} = %gpufix_sim %s --grid 1 --block 1 --shared 8 --max-steps 100000 \
; DEFINE:   --arg buffer=i32:4 \
; DEFINE:   --kernel past_buffer --kernel before_shared --kernel past_dynamic \
; DEFINE:   --kernel counted_slot --kernel sized_slot --kernel misaligned \
; DEFINE:   --kernel overaligned --kernel not_global --kernel not_shared \
; DEFINE:   --kernel constant --kernel null --kernel dead_slot --kernel undefined \
; DEFINE:   --kernel overlap --kernel by_zero --kernel overflow --kernel assumes \
; DEFINE:   --kernel traps --kernel falls_off --kernel endless --kernel recurses \
; DEFINE:   --kernel huge_slot --kernel wild_call --kernel dimension
; RUN: %{sim} --arg i32=0 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=error
; RUN: %{sim} --arg i32=1 | FileCheck %s
; RIGHT: exit 0

@first = addrspace(3) global [4 x i32] poison, align 4
@second = addrspace(3) global [4 x i32] poison, align 4
@dynamic = external addrspace(3) global [0 x i32]
@table = constant i32 5

; CHECK: kernel 'past_buffer': workgroup (0,0,0), thread (0,0,0): out of bounds: write of 4 bytes at offset 16 of argument 0, which has 16 bytes
; CHECK-NEXT: in 'past_buffer': store i32 0, ptr %p
define void @past_buffer(ptr %out, i32 %n) #0 {
  %p = getelementptr [1 x i32], ptr %out, i32 3, i32 %n
  store i32 0, ptr %p
  ret void
}

; CHECK: 'before_shared': {{.*}} write of 4 bytes at offset -4 of '@second'
define void @before_shared(ptr %out, i32 %n) #0 {
  store i32 0, ptr addrspace(3) @first
  %i = sub i32 0, %n
  %p = getelementptr i32, ptr addrspace(3) @second, i32 %i
  store i32 0, ptr addrspace(3) %p
  ret void
}

; CHECK: 'past_dynamic': {{.*}} read of 4 bytes at offset 8 of dynamic shared memory, which has 8 bytes
define void @past_dynamic(ptr %out, i32 %n) #0 {
  %p = getelementptr [1 x i32], ptr addrspace(3) @dynamic, i32 1, i32 %n
  load i32, ptr addrspace(3) %p
  ret void
}

; CHECK: 'counted_slot': {{.*}} write of 12 bytes at offset 0 of slot '%slot', which has 8 bytes
define void @counted_slot(ptr %out, i32 %n) #0 {
  %count = sub i32 3, %n
  %slot = alloca i32, i32 %count
  %next = alloca i32
  call void @llvm.memset(ptr %slot, i8 0, i64 12, i1 false)
  ret void
}

; CHECK: 'sized_slot': {{.*}} offset 16 of slot '%slot', which has 16 bytes
define void @sized_slot(ptr %out, i32 %n) #0 {
  %slot = alloca i8, i64 ptrtoint (ptr getelementptr ({i8, i64}, ptr null, i32 1) to i64)
  %p = getelementptr [1 x i8], ptr %slot, i32 15, i32 %n
  store i8 0, ptr %p
  ret void
}

; CHECK: 'misaligned': {{.*}} misaligned: read with alignment 4 at offset 1 of argument 0
define void @misaligned(ptr %out, i32 %n) #0 {
  %p = getelementptr i8, ptr %out, i32 %n
  load i32, ptr %p, align 1
  load i32, ptr %p, align 4
  ret void
}

; CHECK: 'overaligned': {{.*}} misaligned: read with alignment 8 at offset 0 of slot '%four', which has alignment 4
define void @overaligned(ptr %out, i32 %n) #0 {
  %four = alloca i64, align 4
  %eight = alloca i64, align 8
  %bad = trunc i32 %n to i1
  %p = select i1 %bad, ptr %four, ptr %eight
  load i64, ptr %p, align 8
  ret void
}

; CHECK: 'not_global': {{.*}} wrong address space: read of '@first' as global memory, but it is in shared memory
define void @not_global(ptr %out, i32 %n) #0 {
  %bad = trunc i32 %n to i1
  %p = select i1 %bad, ptr addrspacecast (ptr addrspace(3) @first to ptr), ptr %out
  %q = addrspacecast ptr %p to ptr addrspace(1)
  load i32, ptr addrspace(1) %q
  ret void
}

; CHECK: 'not_shared': {{.*}} wrong address space: read through a pointer that was cast to shared memory
define void @not_shared(ptr %out, i32 %n) #0 {
  %bad = trunc i32 %n to i1
  %p = select i1 %bad, ptr %out, ptr addrspacecast (ptr addrspace(3) @first to ptr)
  %q = addrspacecast ptr %p to ptr addrspace(3)
  load i32, ptr addrspace(3) %q
  ret void
}

; CHECK: 'constant': {{.*}} write to '@table', which is read-only
define void @constant(ptr %out, i32 %n) #0 {
  %bad = trunc i32 %n to i1
  %p = select i1 %bad, ptr @table, ptr %out
  store i32 0, ptr %p
  ret void
}

; CHECK: 'null': {{.*}} read of 4 bytes at 0x0, in no object
define void @null(ptr %out, i32 %n) #0 {
  %bad = trunc i32 %n to i1
  %p = select i1 %bad, ptr null, ptr %out
  load i32, ptr %p
  ret void
}

; CHECK: 'dead_slot': {{.*}} write to slot '%slot' outside its lifetime
define void @dead_slot(ptr %out, i32 %n) #0 {
  %slot = alloca i32
  call void @llvm.lifetime.start(ptr %slot)
  store i32 0, ptr %slot
  call void @llvm.lifetime.end(ptr %slot)
  %bad = trunc i32 %n to i1
  %p = select i1 %bad, ptr %slot, ptr %out
  store i32 0, ptr %p
  ret void
}

; CHECK: 'undefined': the runs differ at argument 0, element 0
define void @undefined(ptr %out, i32 %n) #0 {
  %slot = alloca i32
  %x = load i32, ptr %slot
  %y = mul i32 %x, %n
  store i32 %y, ptr %out
  ret void
}

; CHECK: 'overlap': {{.*}} the operands of memcpy overlap
define void @overlap(ptr %out, i32 %n) #0 {
  %p = getelementptr i8, ptr %out, i32 4
  %size = add i32 %n, 4
  call void @llvm.memmove(ptr %p, ptr %out, i32 8, i1 false)
  call void @llvm.memcpy(ptr %p, ptr %out, i32 %size, i1 false)
  ret void
}

; CHECK: 'by_zero': {{.*}} division by zero
define void @by_zero(ptr %out, i32 %n) #0 {
  %d = sub i32 1, %n
  %v = insertelement <2 x i32> splat (i32 3), i32 %d, i32 1
  urem <2 x i32> splat (i32 5), %v
  ret void
}

; CHECK: 'overflow': {{.*}} signed division overflows
define void @overflow(ptr %out, i32 %n) #0 {
  %x = add i32 %n, 2147483647
  sdiv i32 %x, -1
  ret void
}

; CHECK: 'assumes': {{.*}} llvm.assume does not hold
define void @assumes(ptr %out, i32 %n) #0 {
  %good = icmp eq i32 %n, 0
  call void @llvm.assume(i1 %good)
  ret void
}

; CHECK: 'traps': {{.*}}: trap
define void @traps(ptr %out, i32 %n) #0 {
  switch i32 %n, label %bad [i32 0, label %good]
bad:
  call void @llvm.trap()
  br label %good
good:
  ret void
}

; CHECK: 'falls_off': {{.*}} reached 'unreachable'
define void @falls_off(ptr %out, i32 %n) #0 {
  switch i32 %n, label %bad [i32 0, label %good]
bad:
  unreachable
good:
  ret void
}

; CHECK: 'endless': {{.*}} has not ended after 100000 loop trips and calls
define void @endless(ptr %out, i32 %n) #0 {
  br label %loop
loop:
  switch i32 %n, label %loop [i32 0, label %good]
good:
  ret void
}

; CHECK: 'recurses': {{.*}} stack overflow: calls nest too deeply
define void @recurses(ptr %out, i32 %n) #0 {
  switch i32 %n, label %bad [i32 0, label %good]
bad:
  call void @recurses(ptr %out, i32 %n)
  br label %good
good:
  ret void
}

; CHECK: 'huge_slot': {{.*}} stack overflow: slot '%slot' needs 2000000 bytes
define void @huge_slot(ptr %out, i32 %n) #0 {
  %slot = alloca [2000000 x i8], i32 %n
  ret void
}

; CHECK: 'wild_call': {{.*}} call through a pointer that leads to no function
define void @wild_call(ptr %out, i32 %n) #0 {
  %f = getelementptr i8, ptr @traps, i32 %n
  call void %f(ptr %out, i32 0)
  ret void
}

; CHECK: 'dimension': {{.*}} dimension 3 is not 0, 1 or 2
define void @dimension(ptr %out, i32 %n) #0 {
  %dim = add i32 %n, 2
  call i32 @__gpufix_thread_id(i32 %dim)
  ret void
}
; CHECK: exit 1

declare i32 @__gpufix_thread_id(i32)
attributes #0 = { "gpufix.kernel" }
