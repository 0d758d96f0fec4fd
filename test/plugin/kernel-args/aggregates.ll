; RUN: %opt -passes='gpufix<arch=sm_90+ptx80>' -S %s -o %t.nv && FileCheck %s --check-prefixes=CHECK,NV < %t.nv
; RUN: %opt -passes='gpufix<arch=gfx942>' -S %s -o %t.amd && FileCheck %s --check-prefixes=CHECK,AMD < %t.amd
; RUN: opt -O3 %t.nv | %backend sm_90+ptx80 | FileCheck %s --check-prefix=FIGURES
; RUN: opt -O3 %t.amd | %backend gfx942 | FileCheck %s --check-prefix=FIGURES

; FIGURES: frame=0 shared=0 parameters=[0:1 8:520 528:8]

%T = type { double, [128 x float] }

define internal float @pick([128 x float] %table, i32 %i) noinline {
  %slot = alloca [128 x float]
  store [128 x float] %table, ptr %slot
  %p = getelementptr float, ptr %slot, i32 %i
  %v = load float, ptr %p
  ret float %v
}

; NV: @k(i8 noundef %first, ptr byval(%T) align 8 "nvvm.grid_constant" %value, ptr noalias{{.*}} align 16 %out)
; AMD: @k(i8 noundef %first, ptr addrspace(4) byref(%T) align 8 %value, ptr noalias{{.*}} align 16 %out)
; CHECK-NOT: alloca
define void @k(i8 noundef %first, %T %value, ptr noalias align 16 %out) "gpufix.kernel" {
  %scale = extractvalue %T %value, 0
  %table = extractvalue %T %value, 1
  %i = fptosi double %scale to i32
  %v = call float @pick([128 x float] %table, i32 %i)
  store float %v, ptr %out
  ret void
}

; CHECK-LABEL: @loaded_whole(
; CHECK-NOT: alloca
; CHECK: ret void
define void @loaded_whole(ptr byval([128 x float]) %table, i32 %i, ptr %out) "gpufix.kernel" {
  %whole = load [128 x float], ptr %table
  %v = call float @pick([128 x float] %whole, i32 %i)
  store float %v, ptr %out
  ret void
}

; CHECK: @not_aggregates(<4 x float> %vector, ptr{{.*}} %out)
define void @not_aggregates(<4 x float> %vector, ptr %out) "gpufix.kernel" {
  store <4 x float> %vector, ptr %out
  ret void
}
