; With no data layout, opt puts the i64 at offset 4. The device reads it at 8.
; RUN: %opt -O2 -S %s | FileCheck %s

declare i32 @__gpufix_launch(ptr, ptr, { i32, i64 } "gpufix.indirect")

; CHECK: store i32 7, ptr [[COPY:%[a-z.]+]]
; CHECK: [[FIELD:%.*]] = getelementptr {{.*}} ptr [[COPY]], i64 8
; CHECK: store i64 9, ptr [[FIELD]]
; CHECK: @gpufix_host_register(ptr nonnull [[COPY]], i64 16,
define i32 @padded(ptr %k, ptr %c) {
  %status = call i32 @__gpufix_launch(ptr %k, ptr %c, { i32, i64 } { i32 7, i64 9 })
  ret i32 %status
}
