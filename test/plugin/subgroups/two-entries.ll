; A cycle with two entries has no header to count trips by. The lanes are all
; together again behind it, and none waits in vain within it.
; RUN: %agree %s --chips sm_70,sm_80 --blocks 40,1,1 -- --grid 1 --arg buffer=i32:40

declare i32 @__gpufix_thread_id(i32)
declare i32 @__gpufix_lane_id()
declare i32 @__gpufix_reduce_add_i32(i32)
declare i32 @__gpufix_shuffle_i32(i32, i32)

define void @two_entries(ptr %out) "gpufix.kernel" #0 {
entry:
  %id = call i32 @__gpufix_thread_id(i32 0)
  %lane = call i32 @__gpufix_lane_id()
  %odd = trunc i32 %id to i1
  br i1 %odd, label %left, label %right
left:
  %a = phi i32 [ %id, %entry ], [ %next, %right ]
  %own = call i32 @__gpufix_shuffle_i32(i32 %a, i32 %lane)
  br label %right
right:
  %b = phi i32 [ %id, %entry ], [ %own, %left ]
  %next = add i32 %b, 13
  %more = icmp ult i32 %next, 50
  br i1 %more, label %left, label %done
done:
  %sum = call i32 @__gpufix_reduce_add_i32(i32 %next)
  %place = getelementptr i32, ptr %out, i32 %id
  store i32 %sum, ptr %place
  ret void
}
