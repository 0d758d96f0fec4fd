; DEFINE: %{arguments} = --grid 1 --arg buffer=i32:1024 --arg buffer=i32:1 --arg i32=7
; RUN: env GPUFIX_OPTIONS=form-copies=always %agree %s --chips sm_90,gfx942,gfx950,gfx1250 --blocks 37,1,1 64,1,1 -- %{arguments}
; RUN: %agree %s --chips sm_90,gfx950 -- %{arguments}

@tile = internal addrspace(3) global [1024 x i32] poison, align 16

declare i32 @__gpufix_thread_id(i32)
declare i32 @__gpufix_workgroup_size(i32)
declare void @__gpufix_barrier()

; Gives every word a known value, so that a byte too many shows.
define internal void @clear() noinline #0 {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %size = call i32 @__gpufix_workgroup_size(i32 0)
  br label %loop
loop:
  %i = phi i32 [ %t, %entry ], [ %next, %loop ]
  %word = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  store i32 %i, ptr addrspace(3) %word
  %next = add i32 %i, %size
  %more = icmp ult i32 %next, 1024
  br i1 %more, label %loop, label %done
done:
  call void @__gpufix_barrier()
  ret void
}

; The first thread hashes the whole tile.
define internal void @publish(ptr %out) noinline #0 {
entry:
  %t = call i32 @__gpufix_thread_id(i32 0)
  %first = icmp eq i32 %t, 0
  br i1 %first, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %word = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  %v = load i32, ptr addrspace(3) %word
  %scaled = mul i32 %hash, 1664525
  %sum = add i32 %scaled, %v
  store i32 %sum, ptr %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1024
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @four_wide(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds <4 x i32>, ptr %in, i32 %t
  %dst = getelementptr inbounds <4 x i32>, ptr addrspace(3) @tile, i32 %t
  %src0 = getelementptr inbounds <4 x i32>, ptr %src, i32 0
  %dst0 = getelementptr inbounds <4 x i32>, ptr addrspace(3) %dst, i32 0
  %v0 = load <4 x i32>, ptr %src0
  store <4 x i32> %v0, ptr addrspace(3) %dst0
  %src1 = getelementptr inbounds <4 x i32>, ptr %src, i32 64
  %dst1 = getelementptr inbounds <4 x i32>, ptr addrspace(3) %dst, i32 64
  %v1 = load <4 x i32>, ptr %src1
  store <4 x i32> %v1, ptr addrspace(3) %dst1
  %src2 = getelementptr inbounds <4 x i32>, ptr %src, i32 128
  %dst2 = getelementptr inbounds <4 x i32>, ptr addrspace(3) %dst, i32 128
  %v2 = load <4 x i32>, ptr %src2
  store <4 x i32> %v2, ptr addrspace(3) %dst2
  %src3 = getelementptr inbounds <4 x i32>, ptr %src, i32 192
  %dst3 = getelementptr inbounds <4 x i32>, ptr addrspace(3) %dst, i32 192
  %v3 = load <4 x i32>, ptr %src3
  store <4 x i32> %v3, ptr addrspace(3) %dst3
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @neighbours_merge(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds [4 x i32], ptr %in, i32 %t
  %dst = getelementptr inbounds [4 x i32], ptr addrspace(3) @tile, i32 %t
  %src0 = getelementptr inbounds i32, ptr %src, i32 0
  %dst0 = getelementptr inbounds i32, ptr addrspace(3) %dst, i32 0
  %v0 = load i32, ptr %src0
  store i32 %v0, ptr addrspace(3) %dst0
  %src1 = getelementptr inbounds i32, ptr %src, i32 1
  %dst1 = getelementptr inbounds i32, ptr addrspace(3) %dst, i32 1
  %v1 = load i32, ptr %src1
  store i32 %v1, ptr addrspace(3) %dst1
  %src2 = getelementptr inbounds i32, ptr %src, i32 2
  %dst2 = getelementptr inbounds i32, ptr addrspace(3) %dst, i32 2
  %v2 = load i32, ptr %src2
  store i32 %v2, ptr addrspace(3) %dst2
  %src3 = getelementptr inbounds i32, ptr %src, i32 3
  %dst3 = getelementptr inbounds i32, ptr addrspace(3) %dst, i32 3
  %v3 = load i32, ptr %src3
  store i32 %v3, ptr addrspace(3) %dst3
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @in_a_loop(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = shl nuw nsw i32 %i, 6
  %from = getelementptr inbounds i32, ptr %src, i32 %row
  %to = getelementptr inbounds i32, ptr addrspace(3) %dst, i32 %row
  %v = load i32, ptr %from
  store i32 %v, ptr addrspace(3) %to
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @same_place_each_trip(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = shl nuw nsw i32 %i, 6
  %from = getelementptr inbounds i32, ptr %src, i32 %row
  %v = load i32, ptr %from
  store i32 %v, ptr addrspace(3) %dst
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @guarded(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %inside = icmp ugt i32 %t, %count
  br i1 %inside, label %copy, label %join
copy:
  %v = load i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  br label %join
join:
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @zero_filled(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %inside = icmp ugt i32 %t, %count
  br i1 %inside, label %copy, label %join
copy:
  %v = load i32, ptr %src
  br label %join
join:
  %padded = phi i32 [ %v, %copy ], [ 0, %entry ]
  store i32 %padded, ptr addrspace(3) %dst
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @later_read(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  %low = and i32 %count, 3
  %byte = getelementptr i8, ptr addrspace(3) %dst, i32 %low
  %read = load i8, ptr addrspace(3) %byte
  %result = getelementptr i8, ptr addrspace(3) %dst, i32 2048
  store i8 %read, ptr addrspace(3) %result
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @second_write(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  %byte = getelementptr i8, ptr addrspace(3) %dst, i32 3
  store i8 7, ptr addrspace(3) %byte
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @source_written_after(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  store i32 7, ptr %src
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @source_written_between(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load i32, ptr %src
  store i32 7, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @value_used_again(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  %changed = add i32 %v, 1
  store i32 %changed, ptr %src
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}

define void @volatile_load(ptr align 16 %in, ptr align 16 %out, i32 %count) "gpufix.kernel" "gpufix.workgroup-size"="SHAPE" #0 {
entry:
  call void @clear()
  %t = call i32 @__gpufix_thread_id(i32 0)
  %src = getelementptr inbounds i32, ptr %in, i32 %t
  %dst = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %t
  %v = load volatile i32, ptr %src
  store i32 %v, ptr addrspace(3) %dst
  call void @__gpufix_barrier()
  call void @publish(ptr %out)
  ret void
}
