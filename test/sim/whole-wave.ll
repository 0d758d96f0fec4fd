; Between set.inactive and strict.wwm, lanes with no thread take part too.

; RUN: %gpufix_sim %s --grid 1 --block 3 --arg buffer=i32:3 --print \
; RUN:   --kernel sum --kernel wide --kernel unset --kernel other | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; Lane 63 adds lane 62's 7 to its own 7, and lane 3 adds lane 2's 2 to its 7.
; CHECK: sum: argument 0: 23 23 23
define amdgpu_kernel void @sum(ptr %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %id, i32 7)
  %next = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 177, i32 15, i32 15, i1 true)
  %pair = add i32 %all, %next
  %last = call i32 @llvm.amdgcn.readlane.i32(i32 %pair, i32 63)
  %third = call i32 @llvm.amdgcn.readlane.i32(i32 %pair, i32 3)
  %a = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %last)
  %b = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %third)
  %both = add i32 %a, %b
  %at = getelementptr i32, ptr %out, i32 %id
  store i32 %both, ptr %at
  ret void
}

; The words 0x40040000 and 0 are 2.5, and twice that has the high word 0x40140000.
; CHECK-NEXT: wide: argument 0: 1075052544
define amdgpu_kernel void @wide(ptr %out) {
  %high = call i32 @llvm.amdgcn.set.inactive.i32(i32 0, i32 extractelement (<2 x i32> bitcast (<1 x double> <double 2.5> to <2 x i32>), i32 1))
  %words = insertelement <2 x i32> zeroinitializer, i32 %high, i32 1
  %number = bitcast <2 x i32> %words to double
  %twice = fadd double %number, %number
  %again = bitcast double %twice to <2 x i32>
  %top = extractelement <2 x i32> %again, i32 1
  %read = call i32 @llvm.amdgcn.readlane.i32(i32 %top, i32 40)
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %read)
  store i32 %result, ptr %out
  ret void
}

; CHECK: 'unset': the runs differ
define amdgpu_kernel void @unset(ptr %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 1, i32 0)
  %mixed = add i32 %all, %id
  %read = call i32 @llvm.amdgcn.readlane.i32(i32 %mixed, i32 40)
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %read)
  store i32 %result, ptr %out
  ret void
}

; CHECK: 'other': unsupported: this 'mul' in whole-wave mode
define amdgpu_kernel void @other(ptr %out) {
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 1, i32 0)
  %product = mul i32 %all, %all
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %product)
  store i32 %result, ptr %out
  ret void
}
