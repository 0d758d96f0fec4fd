; RUN: %agree %s --chips sm_90,gfx942,gfx1100 --blocks 37,1,1 -- --grid 1 --arg buffer=i32:37

declare i32 @__gpufix_thread_id(i32)

; Fills `count` words, and adds the last one to the thread's result.
define internal void @use(ptr %slot, i32 %count, ptr %out) noinline #0 {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %mine = getelementptr i32, ptr %out, i32 %t
  br label %fill
fill:
  %i = phi i32 [ 0, %entry ], [ %next, %fill ]
  %p = getelementptr i32, ptr %slot, i32 %i
  %next = add i32 %i, 1
  store volatile i32 %next, ptr %p
  %more = icmp ult i32 %next, %count
  br i1 %more, label %fill, label %done
done:
  %last = load volatile i32, ptr %p
  %old = load i32, ptr %mine
  %new = add i32 %old, %last
  store i32 %new, ptr %mine
  ret void
}

define void @counts(ptr %out) "gpufix.kernel" #0 {
  %fixed = alloca i32, i64 ptrtoint (ptr getelementptr (i32, ptr null, i32 9) to i64)
  call void @use(ptr %fixed, i32 9, ptr %out)
  %meant = alloca i32, i64 ptrtoint (ptr getelementptr (i32, ptr null, i32 9) to i64)
  call void @use(ptr %meant, i32 36, ptr %out)
  %folded = alloca [160 x i32]
  call void @use(ptr %folded, i32 40, ptr %out)
  %needed = alloca [160 x i32]
  call void @use(ptr %needed, i32 41, ptr %out)
  ret void
}

define void @in_a_loop(ptr %out) "gpufix.kernel" #0 {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %mine = getelementptr i32, ptr %out, i32 %t
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %previous = phi ptr [ %mine, %entry ], [ %carried, %loop ]
  %sum = add i32 %t, %trip
  %low = and i32 %sum, 7
  %count = add i32 %low, 1
  %bounded = alloca i32, i32 %count
  call void @use(ptr %bounded, i32 %count, ptr %out)
  %carried = alloca i32
  store i32 %sum, ptr %carried
  %earlier = load i32, ptr %previous
  %so.far = load i32, ptr %mine
  %mixed = mul i32 %so.far, %earlier
  store i32 %mixed, ptr %mine
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}
