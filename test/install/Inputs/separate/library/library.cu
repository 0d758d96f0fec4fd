#include "library.h"

#include <gpufix/device.h>

__device__ int Words;

__device__ char *next_word() {
  Words += __gpufix_thread_id(0);
  return strtok(nullptr, " ");
}
