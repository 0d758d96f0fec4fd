// Calls functions that library.cu defines.

struct Filter {
  float Taps[64];
};

extern "C" __device__ void stage(Filter F);
extern "C" __device__ float staged(unsigned I);

extern "C" __global__ void reverse(Filter F, float *Out) {
  stage(F);
  Out[threadIdx.x] = staged(63 - threadIdx.x);
}

#ifndef __CUDA_ARCH__
int main() {
  float *Out = nullptr;
  if (cudaMallocManaged(&Out, sizeof(Filter)) != cudaSuccess)
    return 1;
  reverse<<<1, 64>>>(Filter{{1, 2, 3}}, Out);
  return cudaDeviceSynchronize() != cudaSuccess || Out[61] != 3;
}
#endif
