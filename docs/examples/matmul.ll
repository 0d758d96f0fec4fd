; C = A * B for row-major floats, where A is M x K and B is K x N, for any M, N
; and K. Bindings 0, 1 and 2 are A, B and C, and constants 0, 1 and 2 are M, N
; and K. Launch ceil(N / 16) x ceil(M / 16) workgroups of 16 x 16 threads.
;
; A workgroup computes 16 x 16 elements of C. It multiplies one pair of tiles in
; shared memory while the next pair is being copied.
; Chips: sm_75 sm_90+ptx80 gfx942 gfx950 gfx1100

%Matrix = type { ptr, ptr, i64, [2 x i64], [2 x i64] } ; A descriptor of rank 2.
%Tile = type [16 x [16 x float]]

declare i32 @__gpufix_thread_id(i32)
declare i32 @__gpufix_workgroup_id(i32)
declare void @__gpufix_barrier()
declare ptr @__gpufix_binding(i32, i64, i32)
declare i32 @__gpufix_constant(i32)
declare void @__gpufix_descriptor_init(ptr, ptr, i64, i64, i32, ptr)
declare ptr @__gpufix_element(ptr, i32, i64, ptr)
declare void @__gpufix_copy_async(ptr, ptr, i64, i32)
declare void @__gpufix_copy_commit()
declare void @__gpufix_copy_wait(i32)

define internal void @describe(ptr %matrix, ptr %data, i64 %rows, i64 %columns) {
  %sizes = alloca [2 x i64]
  %second = getelementptr i64, ptr %sizes, i32 1
  store i64 %rows, ptr %sizes
  store i64 %columns, ptr %second
  call void @__gpufix_descriptor_init(ptr %matrix, ptr %data, i64 0, i64 32, i32 2, ptr %sizes)
  ret void
}

define internal i1 @contains(ptr %matrix, i64 %row, i64 %column) {
  %rows.field = getelementptr %Matrix, ptr %matrix, i32 0, i32 3, i32 0
  %columns.field = getelementptr %Matrix, ptr %matrix, i32 0, i32 3, i32 1
  %rows = load i64, ptr %rows.field
  %columns = load i64, ptr %columns.field
  %has.row = icmp slt i64 %row, %rows
  %has.column = icmp slt i64 %column, %columns
  %has.both = and i1 %has.row, %has.column
  ret i1 %has.both
}

define internal ptr @element(ptr %matrix, i64 %row, i64 %column) {
  %indices = alloca [2 x i64]
  %second = getelementptr i64, ptr %indices, i32 1
  store i64 %row, ptr %indices
  store i64 %column, ptr %second
  %address = call ptr @__gpufix_element(ptr %matrix, i32 2, i64 32, ptr %indices)
  ret ptr %address
}

; Starts to fill this thread's place in one of two tiles. Past the matrix's edge
; it holds zero, so the tails need no code of their own.
define internal void @fetch(ptr addrspace(3) %tiles, i32 %which, ptr %matrix, i64 %row, i64 %column) {
  %x = call i32 @__gpufix_thread_id(i32 0)
  %y = call i32 @__gpufix_thread_id(i32 1)
  %place = getelementptr %Tile, ptr addrspace(3) %tiles, i32 %which, i32 %y, i32 %x
  %inside = call i1 @contains(ptr %matrix, i64 %row, i64 %column)
  br i1 %inside, label %copy, label %pad
copy:
  %dst = addrspacecast ptr addrspace(3) %place to ptr
  %src = call ptr @element(ptr %matrix, i64 %row, i64 %column)
  call void @__gpufix_copy_async(ptr %dst, ptr %src, i64 4, i32 4)
  ret void
pad:
  store float 0.0, ptr addrspace(3) %place
  ret void
}

; Adds this thread's row of one tile, times its column of the other, to %start.
define internal float @accumulate(float %start, ptr addrspace(3) %a.tiles, ptr addrspace(3) %b.tiles, i32 %which) {
entry:
  %x = call i32 @__gpufix_thread_id(i32 0)
  %y = call i32 @__gpufix_thread_id(i32 1)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi float [ %start, %entry ], [ %sum.next, %loop ]
  %a.place = getelementptr %Tile, ptr addrspace(3) %a.tiles, i32 %which, i32 %y, i32 %i
  %b.place = getelementptr %Tile, ptr addrspace(3) %b.tiles, i32 %which, i32 %i, i32 %x
  %a = load float, ptr addrspace(3) %a.place
  %b = load float, ptr addrspace(3) %b.place
  %sum.next = call float @llvm.fma.f32(float %a, float %b, float %sum)
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 16
  br i1 %more, label %loop, label %done
done:
  ret float %sum.next
}

define void @matmul() "gpufix.kernel" "gpufix.workgroup-size"="16,16,1" {
entry:
  %a = alloca %Matrix
  %b = alloca %Matrix
  %c = alloca %Matrix
  %a.tiles = alloca [2 x %Tile], align 16, addrspace(3)
  %b.tiles = alloca [2 x %Tile], align 16, addrspace(3)

  %m.32 = call i32 @__gpufix_constant(i32 0)
  %n.32 = call i32 @__gpufix_constant(i32 1)
  %k.32 = call i32 @__gpufix_constant(i32 2)
  %m = zext i32 %m.32 to i64
  %n = zext i32 %n.32 to i64
  %k = zext i32 %k.32 to i64
  %a.data = call ptr @__gpufix_binding(i32 0, i64 0, i32 1) ; Read-only.
  %b.data = call ptr @__gpufix_binding(i32 1, i64 0, i32 1)
  %c.data = call ptr @__gpufix_binding(i32 2, i64 0, i32 0)
  call void @describe(ptr %a, ptr %a.data, i64 %m, i64 %k)
  call void @describe(ptr %b, ptr %b.data, i64 %k, i64 %n)
  call void @describe(ptr %c, ptr %c.data, i64 %m, i64 %n)

  ; This thread computes C[row][column].
  %x.32 = call i32 @__gpufix_thread_id(i32 0)
  %y.32 = call i32 @__gpufix_thread_id(i32 1)
  %group.x.32 = call i32 @__gpufix_workgroup_id(i32 0)
  %group.y.32 = call i32 @__gpufix_workgroup_id(i32 1)
  %x = zext i32 %x.32 to i64
  %y = zext i32 %y.32 to i64
  %group.x = zext i32 %group.x.32 to i64
  %group.y = zext i32 %group.y.32 to i64
  %left = mul i64 %group.x, 16
  %top = mul i64 %group.y, 16
  %column = add i64 %left, %x
  %row = add i64 %top, %y

  call void @fetch(ptr addrspace(3) %a.tiles, i32 0, ptr %a, i64 %row, i64 %x)
  call void @fetch(ptr addrspace(3) %b.tiles, i32 0, ptr %b, i64 %y, i64 %column)
  call void @__gpufix_copy_commit()
  br label %step

step:
  %depth = phi i64 [ 0, %entry ], [ %depth.next, %step ]
  %count = phi i32 [ 0, %entry ], [ %count.next, %step ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %step ]
  %count.next = add i32 %count, 1
  %current = and i32 %count, 1
  %other = and i32 %count.next, 1
  ; After this the current tiles are whole, and no thread still reads the others.
  call void @__gpufix_copy_wait(i32 0)
  call void @__gpufix_barrier()

  ; The last step fetches only zeros, so it leaves no copy in flight.
  %depth.next = add i64 %depth, 16
  %a.column = add i64 %depth.next, %x
  %b.row = add i64 %depth.next, %y
  call void @fetch(ptr addrspace(3) %a.tiles, i32 %other, ptr %a, i64 %row, i64 %a.column)
  call void @fetch(ptr addrspace(3) %b.tiles, i32 %other, ptr %b, i64 %b.row, i64 %column)
  call void @__gpufix_copy_commit()

  %sum.next = call float @accumulate(float %sum, ptr addrspace(3) %a.tiles, ptr addrspace(3) %b.tiles, i32 %current)
  %more = icmp ult i64 %depth.next, %k
  br i1 %more, label %step, label %finish

finish:
  %inside = call i1 @contains(ptr %c, i64 %row, i64 %column)
  br i1 %inside, label %write, label %done
write:
  %result = call ptr @element(ptr %c, i64 %row, i64 %column)
  store float %sum.next, ptr %result
  br label %done
done:
  ret void
}
