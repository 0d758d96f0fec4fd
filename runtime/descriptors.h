//===- descriptors.h - The bytes that an array descriptor covers ----------===//

#ifndef GPUFIX_RUNTIME_DESCRIPTORS_H
#define GPUFIX_RUNTIME_DESCRIPTORS_H

#include "status.h"

typedef struct memref {
  void *allocated;
  char *aligned;
  int64_t offset;
  /// A size for each dimension, then a stride for each, in elements.
  int64_t shape[];
} memref;

typedef struct span {
  void *begin;
  size_t bytes;
} span;

/// From the lowest element to the end of the highest; null if there is none.
gpufix_status gpufix_memref_span(span *covered, int64_t rank,
                                 const memref *descriptor,
                                 size_t element_bytes);

#endif // GPUFIX_RUNTIME_DESCRIPTORS_H
