// A kernel with a parameter struct, a helper and a staged tile, for CUDA and HIP.

#include "device.h"

struct Filter {
  float taps[33];
  int count;
};

template <typename T>
__device__ __attribute__((noinline)) T convolve(Filter f, const T *window) {
  T sum = 0;
  for (int i = 0; i < f.count; ++i)
    sum += f.taps[i] * window[i];
  return sum;
}

extern "C" __global__
    __attribute__((annotate("gpufix.workgroup-size=128,1,1"))) void
    blur(Filter f, const float *in, float *out) {
  __shared__ float tile[160];
  __gpufix_copy_tile(tile, in, 1, sizeof tile, 0, 0, 16);
  __gpufix_copy_commit();
  __gpufix_copy_wait(0);
  __gpufix_barrier();
  int t = __gpufix_thread_id(0);
  out[t] = convolve(f, tile + t);
}
