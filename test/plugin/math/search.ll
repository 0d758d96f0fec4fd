; A variable wins over the usual places, and the option over the variables.
; RUN: rm -rf %t && split-file %s %t
; RUN: mkdir -p "%t/my cuda/nvvm/libdevice" %t/conda/lib/amdgcn/bitcode
; RUN: llvm-as %t/libdevice.ll -o "%t/my cuda/nvvm/libdevice/libdevice.10.bc"
; RUN: llvm-as %t/ocml.ll -o %t/conda/lib/amdgcn/bitcode/ocml.bc
; RUN: env CUDA_PATH="%t/my cuda" %opt -passes='gpufix<arch=sm_86>' -S %t/k.ll | FileCheck %s --check-prefix=PTX
; RUN: env CUDA_PATH=%t CUDA_HOME="%t/my cuda" %opt -passes='gpufix<arch=sm_86>' -S %t/k.ll | FileCheck %s --check-prefix=PTX
; RUN: env ROCM_PATH=%t/conda %opt -passes='gpufix<arch=gfx90a>' -S %t/k.ll | FileCheck %s --check-prefix=GCN
; RUN: env CONDA_PREFIX=%t/conda %opt -passes='gpufix<arch=gfx90a>' -S %t/k.ll | FileCheck %s --check-prefix=GCN
; RUN: %opt -passes='gpufix<arch=gfx90a;device-libs=%t/conda;device-libs=%t/my cuda>' -S %t/k.ll | FileCheck %s --check-prefix=GCN

; PTX: store double 8.600000e+02
; GCN: store double 9.010000e+03

;--- k.ll
define void @k(ptr %p, double %x) "gpufix.kernel" {
  %y = call double @llvm.cos(double %x)
  store double %y, ptr %p
  ret void
}

;--- libdevice.ll
target triple = "nvptx64-nvidia-gpulibs"

@name = private constant [12 x i8] c"__CUDA_ARCH\00"
declare i32 @__nvvm_reflect(ptr)

define double @__nv_cos(double %x) {
  %arch = call i32 @__nvvm_reflect(ptr @name)
  %y = sitofp i32 %arch to double
  ret double %y
}

;--- ocml.ll
target triple = "amdgcn-amd-amdhsa"

@__oclc_ISA_version = external addrspace(4) constant i32

define linkonce_odr double @__ocml_cos_f64(double %x) {
  %isa = load i32, ptr addrspace(4) @__oclc_ISA_version
  %y = sitofp i32 %isa to double
  ret double %y
}
