// A whole program, for CUDA and for HIP. Stock LLVM copies the filter to every
// thread's stack, because a helper takes it by value.

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define ALLOCATE hipMallocManaged
#define SYNCHRONIZE hipDeviceSynchronize
#else
#define ALLOCATE cudaMallocManaged
#define SYNCHRONIZE cudaDeviceSynchronize
#endif

struct Filter {
  float Taps[64];
};

__attribute__((noinline)) __device__ static float weight(Filter F, unsigned I) {
  return F.Taps[I];
}

extern "C" __global__ void apply(Filter F, float *Out) {
  Out[threadIdx.x] = weight(F, threadIdx.x);
}

#ifndef __CUDA_ARCH__
int main() {
  float *Out = nullptr;
  if (ALLOCATE(&Out, sizeof(Filter)) != 0)
    return 1;
  apply<<<1, 64>>>(Filter{{1, 2, 3}}, Out);
  return SYNCHRONIZE() != 0 || Out[2] != 3;
}
#endif
