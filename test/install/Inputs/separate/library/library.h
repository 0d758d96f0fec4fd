#pragma once

#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

// No GPU library has this, so gpufix adds it to each file that calls it.
extern "C" __device__ char *strtok(char *, const char *);

extern __device__ int Words;
extern "C" __device__ char *next_word();
