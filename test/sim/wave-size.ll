; RUN: %gpufix_sim %s --grid 1 --block 1 --print --arg buffer=i32:1 \
; RUN:   --kernel unstated --kernel gfx9 --kernel gfx10 --kernel feature \
; RUN:   --kernel withheld \
; RUN:   | FileCheck %s
; RUN: %gpufix_sim %s --grid 1 --block 1 --print --arg buffer=i32:1 --wave 32 \
; RUN:   --kernel unstated --kernel gfx9 | FileCheck %s --check-prefix=OPTION
; CHECK: unstated: argument 0: 64
; CHECK: gfx9: argument 0: 64
; CHECK: gfx10: argument 0: 32
; CHECK: feature: argument 0: 64
; CHECK: 'withheld': {{.*}} the kernel's "amdgpu-no-implicitarg-ptr" gives up
; OPTION: unstated: argument 0: 32
; OPTION: gfx9: argument 0: 64

target triple = "amdgcn-amd-amdhsa"

define void @put(ptr %out) {
  %size = call i32 @llvm.amdgcn.wavefrontsize()
  store i32 %size, ptr %out
  ret void
}
define amdgpu_kernel void @unstated(ptr %out) #0 {
  call void @put(ptr %out)
  ret void
}
define amdgpu_kernel void @gfx9(ptr %out) #0 "target-cpu"="gfx90a" {
  call void @put(ptr %out)
  ret void
}
define amdgpu_kernel void @gfx10(ptr %out) #0 "target-cpu"="gfx1030" {
  call void @put(ptr %out)
  ret void
}
define amdgpu_kernel void @feature(ptr %out) #0 "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" {
  call void @put(ptr %out)
  ret void
}
define amdgpu_kernel void @withheld(ptr %out) #0 "amdgpu-no-implicitarg-ptr" {
  call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  ret void
}

attributes #0 = { nounwind }
