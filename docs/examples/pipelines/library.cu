// Device code for kernel.cu, compiled separately.

#include <gpufix/device.h>

struct Filter {
  float Taps[64];
};

__shared__ float Staged[64];

extern "C" __device__ void stage(Filter F) {
  int Thread = __gpufix_thread_id(0);
  Staged[Thread] = F.Taps[Thread];
  __gpufix_barrier();
}

extern "C" __device__ float staged(unsigned I) { return Staged[I]; }
