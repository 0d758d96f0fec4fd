; RUN: %opt -disable-verify -disable-auto-upgrade-debug-info -passes=gpufix-alloca -S %s -o %t
; RUN: FileCheck %s < %t
; RUN: %if llvm-20+ %{ %backend gfx942 -O0 < %t %}
; RUN: %opt -passes=gpufix-alloca -S < %t | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK: %buf = alloca i32, i32 7, align 32, addrspace(5)
; CHECK-NEXT: %[[GENERIC:.*]] = addrspacecast ptr addrspace(5) %buf to ptr
; CHECK-NEXT: #dbg_declare(ptr addrspace(5) %buf,
; CHECK-NEXT: call void @llvm.lifetime.start.p5(ptr addrspace(5) %buf)
; CHECK-NEXT: getelementptr i32, ptr %[[GENERIC]]
; CHECK: call ptr addrspace(5) @llvm.stacksave.p5()
; CHECK: %dynamic = alloca i32, i32 %i, align 4, addrspace(5)
; CHECK: call void @llvm.stackrestore.p5(
define amdgpu_kernel void @k(i32 %i) !dbg !3 {
  %buf = alloca i32, i32 7, align 32
    #dbg_declare(ptr %buf, !4, !DIExpression(), !5)
  call void @llvm.lifetime.start.p0(ptr %buf)
  %p = getelementptr i32, ptr %buf, i32 %i
  store volatile i32 1, ptr %p
  %saved = call ptr @llvm.stacksave.p0()
  %dynamic = alloca i32, i32 %i
  store volatile i32 1, ptr %dynamic
  call void @llvm.stackrestore.p0(ptr %saved)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, line: 1, unit: !0, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "buf", scope: !3, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!5 = !DILocation(line: 2, scope: !3)
