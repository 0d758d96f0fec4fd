// Stock LLVM can link neither the lock for NVIDIA nor the printing for AMD.

// REQUIRES: openmp-runtime, ptxas
// RUN: gpufix flags clang > %t.flags
// RUN: clang @%t.flags -O1 -fopenmp --offload-arch=sm_80 --offload-arch=gfx942 -nogpulib -foffload-lto %s %openmp_runtime -o %t 2>&1 | FileCheck %s --implicit-check-not=gpufix:
// CHECK: warning: {{.*}}gpufix: {{.*}}this program prints nothing from the GPU

int printf(const char *Format, ...);

int main(void) {
  int Count = 0;
#pragma omp target parallel map(Count)
#pragma omp critical
  printf("%d\n", ++Count);
  return Count == 0;
}
