; clang's own noalias on what a region captures is withdrawn with no warning.

; RUN: %opt -passes='gpufix-pointer-attrs<arch=sm_80>' -S %s -o %t.ll 2>&1 | count 0
; RUN: FileCheck %s < %t.ll
; CHECK: define {{.*}} @__omp_offloading_1_2_main_l7(ptr %cell)

; RUN: sed 's/@__omp_offloading_/@own_/' %s | %opt -passes='gpufix-pointer-attrs<arch=sm_80>' -disable-output 2>&1 | FileCheck %s --check-prefix=OWN
; OWN: warning: {{.*}} is noalias (restrict)

define ptx_kernel void @__omp_offloading_1_2_main_l7(ptr noalias %cell) {
  store i32 1, ptr %cell
  fence seq_cst
  %seen = load i32, ptr %cell
  store i32 %seen, ptr %cell
  ret void
}
