; RUN: %opt -passes=gpufix-launch -S %s -o %t.ll && FileCheck %s --implicit-check-not=@__gpufix_launch < %t.ll
; RUN: llc -O0 %t.ll -o %t.s
; RUN: %opt -passes=gpufix,gpufix -S %s | FileCheck %s
; RUN: %opt -passes='default<O0>' -S %s | FileCheck %s

%view = type { ptr, ptr, i64, [2 x i64], [2 x i64] }

declare i32 @__gpufix_launch(ptr, ptr, ...)
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: @by_value(
; CHECK: entry:
; CHECK-DAG: [[ARRAY:%launch.parameters]] = alloca [4 x ptr]
; CHECK-DAG: [[VIEW:%.*]] = alloca %view
; CHECK: loop:
; CHECK-NOT: {{alloca|register}}
; CHECK: [[BYTE:%.*]] = zext i1 %flag to i8
; CHECK: store i8 [[BYTE]]
; CHECK: store %view %v, ptr [[VIEW]]
; CHECK: [[THIRD:%.*]] = getelementptr inbounds [4 x ptr], ptr [[ARRAY]], i64 0, i64 2
; CHECK-NEXT: store ptr [[VIEW]], ptr [[THIRD]]
; CHECK-NEXT: [[FOURTH:%.*]] = getelementptr {{.*}} i64 3
; CHECK-NEXT: store ptr %stored, ptr [[FOURTH]]
; CHECK-NEXT: %status = call i32 @gpufix_launch(ptr %k, ptr %c, ptr [[ARRAY]])
; CHECK-NOT: {{register|synchronize}}
; CHECK: icmp eq i32 %status, 0
define void @by_value(ptr %k, ptr %c, i1 %flag, ptr %data, %view %v, ptr %stored) {
entry:
  br label %loop
loop:
  %status = tail call i32 (ptr, ptr, ...) @__gpufix_launch(ptr %k, ptr %c, i1 %flag, ptr %data, %view %v, ptr byval(%view) %stored)
  %again = icmp eq i32 %status, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @indirect(
; CHECK: %launch.copy = alloca %view, align 32
; CHECK: call void @llvm.memcpy{{.*}}(ptr align 16 %launch.copy, ptr align 32 %stored, [[BYTES:i64 ptrtoint \(ptr getelementptr \(%view, ptr null, i64 1\) to i64\)]]
; CHECK: call i32 @gpufix_host_register(ptr %launch.copy, [[BYTES]], i32 0)
; CHECK: call i32 @gpufix_host_device_pointer(ptr %launch.address, ptr %launch.copy, [[BYTES]])
; CHECK: call i32 @gpufix_launch(
; CHECK: call i32 @gpufix_stream_synchronize(
; CHECK: call i32 @gpufix_host_unregister(ptr %launch.copy, [[BYTES]])
; CHECK: call void @llvm.lifetime.end.p0(ptr %launch.copy)
define i32 @indirect(ptr %k, ptr %c, ptr %stored) {
  %status = call i32 (ptr, ptr, ...) @__gpufix_launch(ptr %k, ptr %c, ptr byval(%view) align 32 "gpufix.indirect" %stored)
  ret i32 %status
}

; CHECK-LABEL: @no_arguments(
; CHECK-NEXT: call i32 @gpufix_launch(ptr %k, ptr %c, ptr null)
define i32 @no_arguments(ptr %k, ptr %c) personality ptr @__gxx_personality_v0 {
  %status = invoke i32 (ptr, ptr, ...) @__gpufix_launch(ptr %k, ptr %c) to label %done unwind label %pad
done:
  ret i32 %status
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
