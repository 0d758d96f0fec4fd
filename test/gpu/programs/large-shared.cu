#include "gpufix/device.h"

// The chips that have 100 KiB for a workgroup.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 870 ||                            \
    (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1200)

constexpr int Half = 50 * 1024 / sizeof(int), Threads = 256;

/// Reverses each workgroup's 100 KiB, which are all in shared memory at once.
extern "C" __attribute__((global)) void reverse(int *Numbers) {
  __attribute__((shared)) int Low[Half], High[Half];
  Numbers += __gpufix_workgroup_id(0) * 2 * Half;
  for (int I = __gpufix_thread_id(0); I < Half; I += Threads) {
    Low[I] = Numbers[I];
    High[I] = Numbers[Half + I];
  }
  __gpufix_barrier();
  for (int I = __gpufix_thread_id(0); I < Half; I += Threads) {
    Numbers[I] = High[Half - 1 - I];
    Numbers[Half + I] = Low[Half - 1 - I];
  }
}

#endif
