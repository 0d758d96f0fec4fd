; gpu/cases/packed-lanes.cu checks the results of every form.
; RUN: %opt -passes='gpufix-registers<arch=sm_80>,gpufix-registers' -S %s -o %t
; RUN: FileCheck %s < %t
; RUN: %backend sm_80 < %t | FileCheck %s --check-prefix=PTX
; RUN: %opt -passes='default<O0>' -mcpu=sm_80 -S %s | FileCheck %s --check-prefix=O0

target triple = "nvptx64-nvidia-cuda"

; PTX-NOT: vadd4
; PTX: vabsdiff4.u32
; O0: asm "vadd4

; CHECK-LABEL: @add(
; CHECK-NEXT: [[B:%.*]] = freeze i32 %b
; CHECK-NEXT: and i32 %a, 2139062143
; CHECK-NEXT: and i32 [[B]], 2139062143
; CHECK-NOT: asm
define i32 @add(i32 noundef %a, i32 %b) {
  %r = call i32 asm "vadd4.u32.u32.u32 $0, $1, $2, $3;", "=r,r,r,r"(i32 %a, i32 %b, i32 0)
  ret i32 %r
}

; CHECK-LABEL: @left_alone(
; CHECK-COUNT-7: call i32 asm
define i32 @left_alone(i32 %a, i32 %b) {
  %native = call i32 asm "vabsdiff4.u32.u32.u32 $0,$1,$2,$3;", "=r,r,r,r"(i32 %a, i32 %b, i32 0)
  %one_lane = call i32 asm "vadd2.u32.u32.u32 $0.h0,$1,$2,$3;", "=r,r,r,r"(i32 %a, i32 %b, i32 %native)
  %mixed = call i32 asm "vmin2.u32.s32.u32 $0,$1,$2,$3;", "=r,r,r,r"(i32 %one_lane, i32 %b, i32 0)
  %total = call i32 asm "vsub2.s32.s32.s32.add $0,$1,$2,$3;", "=r,r,r,r"(i32 %a, i32 %b, i32 %mixed)
  %swapped = call i32 asm "vsub2.u32.u32.u32 $0,$2,$1,$3;", "=r,r,r,r"(i32 %total, i32 %b, i32 0)
  %two = call i32 asm "vmax2.u32.u32.u32 $0,$1,$2,$3; not.b32 $0,$0;", "=r,r,r,r"(i32 %swapped, i32 %b, i32 0)
  %volatile = call i32 asm sideeffect "vmax2.u32.u32.u32 $0,$1,$2,$3;", "=r,r,r,r"(i32 %two, i32 %b, i32 0)
  ret i32 %volatile
}
