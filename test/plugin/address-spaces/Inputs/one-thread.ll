; As much of OpenMP's device runtime as one thread needs for a loop.

define i32 @__kmpc_target_init(ptr %kernel, ptr %launch) {
  ret i32 -1
}

define void @__kmpc_for_static_loop_4u(ptr %at, ptr %body, ptr %record, i32 %trips, i32 %threads, i32 %chunk) {
entry:
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void %body(i32 %trip, ptr %record)
  %next = add i32 %trip, 1
  %more = icmp ult i32 %next, %trips
  br i1 %more, label %loop, label %done
done:
  ret void
}
