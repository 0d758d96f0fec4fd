//===- compat.c - What existing compilers call ----------------------------===//

#include "gpufix/compat.h"
#include <stdio.h>
#include <stdlib.h>

enum { CUDA_READ_ONLY_FLAG = 8 };

typedef struct float_memref {
  float *allocated;
  float *aligned;
  int64_t offset;
  /// A size for each dimension, then a stride for each, in elements.
  int64_t shape[];
} float_memref;

static void register_or_abort(const char *caller, void *ptr, size_t bytes,
                              unsigned flags) {
  if (gpufix_host_register(ptr, bytes, flags) == GPUFIX_SUCCESS)
    return;
  fprintf(stderr, "gpufix: %s: %s\n", caller, gpufix_last_error());
  abort();
}

void mcuMemHostRegister(void *ptr, uint64_t bytes) {
  register_or_abort(__func__, ptr, bytes, 0);
}

void mcuMemHostRegisterPtr(void *ptr, int32_t flags) {
  register_or_abort(__func__, ptr, sizeof(void *),
                    flags & CUDA_READ_ONLY_FLAG ? GPUFIX_REGISTER_READ_ONLY
                                                : 0);
}

static void fill(float *first, int rank, const int64_t *sizes,
                 const int64_t *strides) {
  if (rank == 0) {
    *first = 1.23F;
    return;
  }
  for (int64_t i = 0; i < *sizes; ++i)
    fill(first + (i * *strides), rank - 1, sizes + 1, strides + 1);
}

static void fill_and_register(const char *caller, const float_memref *memref,
                              int rank) {
  const int64_t *sizes = memref->shape;
  const int64_t *strides = sizes + rank;
  int64_t lowest = 0;
  int64_t highest = 0;
  for (int dim = 0; dim != rank; ++dim) {
    if (sizes[dim] <= 0)
      return;
    *(strides[dim] < 0 ? &lowest : &highest) += (sizes[dim] - 1) * strides[dim];
  }
  float *first = memref->aligned + memref->offset;
  fill(first, rank, sizes, strides);
  register_or_abort(caller, first + lowest,
                    (highest - lowest + 1) * sizeof(float), 0);
}

void mcuMemHostRegisterMemRef1dFloat(const void *descriptor) {
  fill_and_register(__func__, descriptor, 1);
}

void mcuMemHostRegisterMemRef3dFloat(const void *descriptor) {
  fill_and_register(__func__, descriptor, 3);
}
