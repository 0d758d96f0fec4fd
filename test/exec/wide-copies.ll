; DEFINE: %{arguments} = --chips sm_90,gfx942 --blocks 150,1,1 -- --grid 1 --arg buffer=i32:76800 --arg buffer=i32:128
; RUN: sed 's/[A]LIGN/1/g' %s > %t.ll && %agree %t.ll %{arguments}
; RUN: sed 's/[A]LIGN/2/g' %s > %t.ll && %agree %t.ll %{arguments}
; RUN: sed 's/[A]LIGN/4/g' %s > %t.ll && %agree %t.ll %{arguments}
; RUN: sed 's/[A]LIGN/8/g' %s > %t.ll && %agree %t.ll %{arguments}
; RUN: sed 's/[A]LIGN/16/g' %s > %t.ll && %agree %t.ll %{arguments}

; A thread has 2,048 bytes to itself. Its number is the run-time length, and
; decides whether a move goes up, goes down or stays in place.

declare i32 @__gpufix_thread_id(i32)

define void @with_memcpy(ptr %out, ptr %in) "gpufix.kernel" #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %own = getelementptr [2048 x i8], ptr %out, i32 %t
  %area.t = getelementptr i8, ptr %own, i32 0
  %to.t = getelementptr i8, ptr %area.t, i32 ALIGN
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %to.t, ptr align ALIGN %in, i32 %t, i1 false)
  %area.7 = getelementptr i8, ptr %own, i32 192
  %to.7 = getelementptr i8, ptr %area.7, i32 ALIGN
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %to.7, ptr align ALIGN %in, i32 7, i1 false)
  %area.16 = getelementptr i8, ptr %own, i32 240
  %to.16 = getelementptr i8, ptr %area.16, i32 ALIGN
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %to.16, ptr align ALIGN %in, i32 16, i1 false)
  %area.31 = getelementptr i8, ptr %own, i32 288
  %to.31 = getelementptr i8, ptr %area.31, i32 ALIGN
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %to.31, ptr align ALIGN %in, i32 31, i1 false)
  %area.127 = getelementptr i8, ptr %own, i32 352
  %to.127 = getelementptr i8, ptr %area.127, i32 ALIGN
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %to.127, ptr align ALIGN %in, i32 127, i1 false)
  %area.128 = getelementptr i8, ptr %own, i32 512
  %to.128 = getelementptr i8, ptr %area.128, i32 ALIGN
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %to.128, ptr align ALIGN %in, i32 128, i1 false)
  %area.129 = getelementptr i8, ptr %own, i32 672
  %to.129 = getelementptr i8, ptr %area.129, i32 ALIGN
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %to.129, ptr align ALIGN %in, i32 129, i1 false)
  %area.256 = getelementptr i8, ptr %own, i32 848
  %to.256 = getelementptr i8, ptr %area.256, i32 ALIGN
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %to.256, ptr align ALIGN %in, i32 256, i1 false)
  %area.333 = getelementptr i8, ptr %own, i32 1136
  %to.333 = getelementptr i8, ptr %area.333, i32 ALIGN
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %to.333, ptr align ALIGN %in, i32 333, i1 false)
  ret void
}

define void @with_memmove(ptr %out, ptr %in) "gpufix.kernel" #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %own = getelementptr [2048 x i8], ptr %out, i32 %t
  %steps = urem i32 %t, 3
  %shift = mul i32 %steps, ALIGN
  %area.t = getelementptr i8, ptr %own, i32 0
  %to.t = getelementptr i8, ptr %area.t, i32 ALIGN
  %from.t = getelementptr i8, ptr %area.t, i32 %shift
  call void @llvm.memmove.p0.p0.i32(ptr align ALIGN %to.t, ptr align ALIGN %from.t, i32 %t, i1 false)
  %area.7 = getelementptr i8, ptr %own, i32 192
  %to.7 = getelementptr i8, ptr %area.7, i32 ALIGN
  %from.7 = getelementptr i8, ptr %area.7, i32 %shift
  call void @llvm.memmove.p0.p0.i32(ptr align ALIGN %to.7, ptr align ALIGN %from.7, i32 7, i1 false)
  %area.16 = getelementptr i8, ptr %own, i32 240
  %to.16 = getelementptr i8, ptr %area.16, i32 ALIGN
  %from.16 = getelementptr i8, ptr %area.16, i32 %shift
  call void @llvm.memmove.p0.p0.i32(ptr align ALIGN %to.16, ptr align ALIGN %from.16, i32 16, i1 false)
  %area.31 = getelementptr i8, ptr %own, i32 288
  %to.31 = getelementptr i8, ptr %area.31, i32 ALIGN
  %from.31 = getelementptr i8, ptr %area.31, i32 %shift
  call void @llvm.memmove.p0.p0.i32(ptr align ALIGN %to.31, ptr align ALIGN %from.31, i32 31, i1 false)
  %area.127 = getelementptr i8, ptr %own, i32 352
  %to.127 = getelementptr i8, ptr %area.127, i32 ALIGN
  %from.127 = getelementptr i8, ptr %area.127, i32 %shift
  call void @llvm.memmove.p0.p0.i32(ptr align ALIGN %to.127, ptr align ALIGN %from.127, i32 127, i1 false)
  %area.128 = getelementptr i8, ptr %own, i32 512
  %to.128 = getelementptr i8, ptr %area.128, i32 ALIGN
  %from.128 = getelementptr i8, ptr %area.128, i32 %shift
  call void @llvm.memmove.p0.p0.i32(ptr align ALIGN %to.128, ptr align ALIGN %from.128, i32 128, i1 false)
  %area.129 = getelementptr i8, ptr %own, i32 672
  %to.129 = getelementptr i8, ptr %area.129, i32 ALIGN
  %from.129 = getelementptr i8, ptr %area.129, i32 %shift
  call void @llvm.memmove.p0.p0.i32(ptr align ALIGN %to.129, ptr align ALIGN %from.129, i32 129, i1 false)
  %area.256 = getelementptr i8, ptr %own, i32 848
  %to.256 = getelementptr i8, ptr %area.256, i32 ALIGN
  %from.256 = getelementptr i8, ptr %area.256, i32 %shift
  call void @llvm.memmove.p0.p0.i32(ptr align ALIGN %to.256, ptr align ALIGN %from.256, i32 256, i1 false)
  %area.333 = getelementptr i8, ptr %own, i32 1136
  %to.333 = getelementptr i8, ptr %area.333, i32 ALIGN
  %from.333 = getelementptr i8, ptr %area.333, i32 %shift
  call void @llvm.memmove.p0.p0.i32(ptr align ALIGN %to.333, ptr align ALIGN %from.333, i32 333, i1 false)
  ret void
}

define void @with_memset(ptr %out, ptr %in) "gpufix.kernel" #0 {
  %t = call i32 @__gpufix_thread_id(i32 0)
  %own = getelementptr [2048 x i8], ptr %out, i32 %t
  %byte = trunc i32 %t to i8
  %area.t = getelementptr i8, ptr %own, i32 0
  %to.t = getelementptr i8, ptr %area.t, i32 ALIGN
  call void @llvm.memset.p0.i32(ptr align ALIGN %to.t, i8 %byte, i32 %t, i1 false)
  %area.7 = getelementptr i8, ptr %own, i32 192
  %to.7 = getelementptr i8, ptr %area.7, i32 ALIGN
  call void @llvm.memset.p0.i32(ptr align ALIGN %to.7, i8 %byte, i32 7, i1 false)
  %area.16 = getelementptr i8, ptr %own, i32 240
  %to.16 = getelementptr i8, ptr %area.16, i32 ALIGN
  call void @llvm.memset.p0.i32(ptr align ALIGN %to.16, i8 %byte, i32 16, i1 false)
  %area.31 = getelementptr i8, ptr %own, i32 288
  %to.31 = getelementptr i8, ptr %area.31, i32 ALIGN
  call void @llvm.memset.p0.i32(ptr align ALIGN %to.31, i8 %byte, i32 31, i1 false)
  %area.127 = getelementptr i8, ptr %own, i32 352
  %to.127 = getelementptr i8, ptr %area.127, i32 ALIGN
  call void @llvm.memset.p0.i32(ptr align ALIGN %to.127, i8 %byte, i32 127, i1 false)
  %area.128 = getelementptr i8, ptr %own, i32 512
  %to.128 = getelementptr i8, ptr %area.128, i32 ALIGN
  call void @llvm.memset.p0.i32(ptr align ALIGN %to.128, i8 %byte, i32 128, i1 false)
  %area.129 = getelementptr i8, ptr %own, i32 672
  %to.129 = getelementptr i8, ptr %area.129, i32 ALIGN
  call void @llvm.memset.p0.i32(ptr align ALIGN %to.129, i8 %byte, i32 129, i1 false)
  %area.256 = getelementptr i8, ptr %own, i32 848
  %to.256 = getelementptr i8, ptr %area.256, i32 ALIGN
  call void @llvm.memset.p0.i32(ptr align ALIGN %to.256, i8 %byte, i32 256, i1 false)
  %area.333 = getelementptr i8, ptr %own, i32 1136
  %to.333 = getelementptr i8, ptr %area.333, i32 ALIGN
  call void @llvm.memset.p0.i32(ptr align ALIGN %to.333, i8 %byte, i32 333, i1 false)
  ret void
}

define void @with_values(ptr %out, ptr %in) "gpufix.kernel" #0 {
  %slot = alloca [45 x i8], align ALIGN
  %t = call i32 @__gpufix_thread_id(i32 0)
  %own = getelementptr [2048 x i8], ptr %out, i32 %t
  %steps = urem i32 %t, 3
  %shift = mul i32 %steps, ALIGN
  %from = getelementptr i8, ptr %own, i32 %shift
  %to = getelementptr i8, ptr %own, i32 ALIGN
  %whole = load [67 x i16], ptr %from, align ALIGN
  store [67 x i16] %whole, ptr %to, align ALIGN
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %slot, ptr align ALIGN %from, i32 45, i1 false)
  store i8 1, ptr %to
  call void @llvm.memcpy.p0.p0.i32(ptr align ALIGN %to, ptr align ALIGN %slot, i32 45, i1 false)
  ret void
}
