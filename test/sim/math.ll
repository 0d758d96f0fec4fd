; Rounding modes, flushing, and the vendors' own math, on known values.
; exec/math-reference.test covers the generic intrinsics and C's functions.

; RUN: split-file %s %t
; RUN: %gpufix_sim %t/nvidia.ll --grid 1 --block 1 --print --arg buffer=i32:4 \
; RUN:   --kernel rounding --kernel conversions --kernel denormals --kernel carries \
; RUN:   --kernel saturating --kernel unknown_text --kernel unknown_register \
; RUN:   --kernel wrong_type --kernel wrong_count | FileCheck %s --check-prefixes=NV
; RUN: %gpufix_sim %t/amd.ll --grid 1 --block 1 --print --arg buffer=f64:4 \
; RUN:   --kernel pieces | FileCheck %s --check-prefix=AMD

; 1/3 is 0x3eaaaaaa and a bit; 1 - 1 is -0 when rounding down.
; NV-DAG: rounding: argument 0: 1051372202 1051372203 -2147483648 1051372202
; NV-DAG: conversions: argument 0: 2 -3 2147483647 16257
; NV-DAG: denormals: argument 0: 2 0 0 1
; NV-DAG: carries: argument 0: 0 -1 1 -2
; NV-DAG: 'saturating': unsupported: the inline assembly "add.sat.f32
; NV-DAG: 'unknown_text': unsupported: the inline assembly "and.b32
; NV-DAG: 'unknown_register': unsupported: the inline assembly "add.u32
; NV-DAG: 'wrong_type': unsupported: a call of the undefined function 'expf'
; NV-DAG: 'wrong_count': unsupported: a call of 'pow' with the wrong signature
; NV: exit 2

; AMD: pieces: argument 0: 0.63661977236758127 0.99999999999999989 0.75 2
; AMD: exit 0

;--- nvidia.ll
target triple = "nvptx64-nvidia-cuda"

define void @put(ptr %out, i32 %a, i32 %b, i32 %c, i32 %d) {
  %1 = insertelement <4 x i32> poison, i32 %a, i32 0
  %2 = insertelement <4 x i32> %1, i32 %b, i32 1
  %3 = insertelement <4 x i32> %2, i32 %c, i32 2
  %4 = insertelement <4 x i32> %3, i32 %d, i32 3
  store <4 x i32> %4, ptr %out
  ret void
}

define void @put_floats(ptr %out, float %a, float %b, float %c, float %d) {
  %1 = bitcast float %a to i32
  %2 = bitcast float %b to i32
  %3 = bitcast float %c to i32
  %4 = bitcast float %d to i32
  call void @put(ptr %out, i32 %1, i32 %2, i32 %3, i32 %4)
  ret void
}

define ptx_kernel void @rounding(ptr %out) strictfp {
  %a = call float @llvm.nvvm.div.rz.f(float 1.0, float 3.0)
  %b = call float @llvm.nvvm.div.rn.f(float 1.0, float 3.0)
  %c = call float asm "sub.rm.f32 $0, $1, $2;", "=f,f,f"(float 1.0, float 1.0)
  %d = call float @llvm.experimental.constrained.fdiv(float 1.0, float 3.0,
      metadata !"round.downward", metadata !"fpexcept.strict")
  call void @put_floats(ptr %out, float %a, float %b, float %c, float %d)
  ret void
}

define ptx_kernel void @conversions(ptr %out) {
  %a = call i32 @llvm.nvvm.f2i.rn(float 2.5)
  %b = call i32 @llvm.nvvm.d2i.rm(double -2.5)
  %c = call i32 @llvm.nvvm.d2i.rz(double 1.0e20)
  ; Just over a tie, which rounding through float would lose.
  %narrow = fptrunc double 0x3FF0100000000001 to bfloat
  %bits = bitcast bfloat %narrow to i16
  %d = zext i16 %bits to i32
  call void @put(ptr %out, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define ptx_kernel void @denormals(ptr %out) {
  %least = bitcast i32 1 to float
  %a = call float @llvm.nvvm.add.rn.f(float %least, float %least)
  %b = call float @llvm.nvvm.add.rn.ftz.f(float %least, float %least)
  %c = call float @flushing_add(float %least)
  call void @put_floats(ptr %out, float %a, float %b, float %c, float %least)
  ret void
}

define float @flushing_add(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %sum = fadd float %x, %x
  ret float %sum
}

define ptx_kernel void @carries(ptr %out) {
  %sum = call { i32, i32 } asm
      "{ mad.lo.cc.u32 $0, $2, $2, $2; madc.hi.u32 $1, $2, $2, 0; }", "=r,=r,r"(i32 -1)
  %less = call { i32, i32 } asm
      "sub.cc.u32 $0, 0, $2; subc.u32 $1, $2, 0;", "=r,=r,r"(i32 -1)
  %a = extractvalue { i32, i32 } %sum, 0
  %b = extractvalue { i32, i32 } %sum, 1
  %c = extractvalue { i32, i32 } %less, 0
  %d = extractvalue { i32, i32 } %less, 1
  call void @put(ptr %out, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define ptx_kernel void @saturating(ptr %out) {
  call float asm "add.sat.f32 $0, $1, $1;", "=f,f"(float 1.0)
  ret void
}

define ptx_kernel void @unknown_text(ptr %out) {
  call i32 asm "and.b32 $0, $1, $1;", "=r,r"(i32 1)
  ret void
}

define ptx_kernel void @unknown_register(ptr %out) {
  call i32 asm "add.u32 $0, $1, other;", "=r,r"(i32 1)
  ret void
}

define ptx_kernel void @wrong_type(ptr %out) {
  call double @expf(double 1.0)
  ret void
}

define ptx_kernel void @wrong_count(ptr %out) {
  call double @pow(double 1.0)
  ret void
}

declare double @expf(double)
declare double @pow(double)

;--- amd.ll
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @pieces(ptr %out) {
  %a = call double @llvm.amdgcn.trig.preop(double 1.0, i32 0)
  %b = call double @llvm.amdgcn.fract(double -1.0e-30)
  %c = call double @llvm.amdgcn.frexp.mant(double 6.0)
  %median = call float @llvm.amdgcn.fmed3(float 3.0, float 1.0, float 2.0)
  %d = fpext float %median to double
  %1 = insertelement <4 x double> poison, double %a, i32 0
  %2 = insertelement <4 x double> %1, double %b, i32 1
  %3 = insertelement <4 x double> %2, double %c, i32 2
  %4 = insertelement <4 x double> %3, double %d, i32 3
  store <4 x double> %4, ptr %out
  ret void
}
