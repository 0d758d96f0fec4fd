//===- descriptors.c - The bytes that an array descriptor covers ----------===//

#include "descriptors.h"
#include <inttypes.h>
#include <stdbool.h>

/// CFI_cdesc_t. flang and gfortran differ only in the three unused bytes.
typedef struct cfi_descriptor {
  char *base;
  size_t element_bytes;
  int version;
  uint8_t rank;
  uint8_t unused[3];
  struct {
    int64_t lower_bound, extent, stride;
  } dims[];
} cfi_descriptor;

enum { CFI_RANK_LIMIT = 15 };

/// The offsets of an array's lowest and highest elements.
typedef struct reach {
  int64_t lowest, highest;
  bool is_empty, overflows;
} reach;

static void add_dimension(reach *r, int64_t size, int64_t stride) {
  int64_t *edge = stride < 0 ? &r->lowest : &r->highest;
  int64_t distance = 0;
  if (size <= 0)
    r->is_empty = true;
  else
    r->overflows |= __builtin_mul_overflow(size - 1, stride, &distance) ||
                    __builtin_add_overflow(*edge, distance, edge);
}

/// \p r counts in steps of \p unit bytes from \p base.
static gpufix_status to_span(span *covered, char *base, reach r, size_t unit,
                             size_t element_bytes) {
  *covered = (span){0};
  if (r.is_empty || element_bytes == 0)
    return GPUFIX_SUCCESS;
  if (!base)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "the array has elements, but its address is null");
  int64_t first = 0;
  int64_t last = 0;
  uintptr_t begin = 0;
  uintptr_t end = 0;
  if (r.overflows || __builtin_mul_overflow(r.lowest, unit, &first) ||
      __builtin_mul_overflow(r.highest, unit, &last) ||
      __builtin_add_overflow((uintptr_t)base, first, &begin) ||
      __builtin_add_overflow((uintptr_t)base, last, &end) ||
      __builtin_add_overflow(end, element_bytes, &end))
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "the sizes and strides of the array at %p overflow the "
                       "address space",
                       (void *)base);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  *covered = (span){(void *)begin, end - begin};
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_memref_span(span *covered, int64_t rank,
                                 const memref *descriptor,
                                 size_t element_bytes) {
  CHECK(REQUIRE(descriptor));
  if (rank < 0 || element_bytes > INT64_MAX)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "no memref has rank %" PRId64 " and elements of %" PRId64
                       " bytes",
                       rank, (int64_t)element_bytes);
  reach r = {.lowest = descriptor->offset, .highest = descriptor->offset};
  for (int64_t dim = 0; dim != rank; ++dim) {
    int64_t size = descriptor->shape[dim];
    if (size < 0)
      return gpufix_fail(
          GPUFIX_ERROR_INVALID_ARGUMENT,
          "dimension %" PRId64 " of the memref has size %" PRId64, dim, size);
    add_dimension(&r, size, descriptor->shape[rank + dim]);
  }
  return to_span(covered, descriptor->aligned, r, element_bytes, element_bytes);
}

static gpufix_status cfi_span(span *covered, const cfi_descriptor *descriptor) {
  CHECK(REQUIRE(descriptor));
  if (descriptor->rank > CFI_RANK_LIMIT)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "no Fortran array has rank %d", descriptor->rank);
  if (!descriptor->base)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "the Fortran array is not allocated or associated");
  reach r = {0};
  for (int dim = 0; dim != descriptor->rank; ++dim) {
    int64_t extent = descriptor->dims[dim].extent;
    if (extent == -1 && dim + 1 == descriptor->rank && !r.is_empty)
      return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                         "an assumed-size array has no known end; pass a "
                         "section of it");
    add_dimension(&r, extent, descriptor->dims[dim].stride);
  }
  return to_span(covered, descriptor->base, r, 1, descriptor->element_bytes);
}

gpufix_status gpufix_host_register_memref(int64_t rank, const void *descriptor,
                                          size_t element_bytes,
                                          unsigned flags) {
  span s = {0};
  CHECK(gpufix_trace(gpufix_memref_span(&s, rank, descriptor, element_bytes),
                     "%s(%p)", __func__, descriptor));
  return gpufix_host_register(s.begin, s.bytes, flags);
}

gpufix_status gpufix_host_unregister_memref(int64_t rank,
                                            const void *descriptor,
                                            size_t element_bytes) {
  span s = {0};
  CHECK(gpufix_trace(gpufix_memref_span(&s, rank, descriptor, element_bytes),
                     "%s(%p)", __func__, descriptor));
  return gpufix_host_unregister(s.begin, s.bytes);
}

gpufix_status gpufix_host_register_cfi(const void *descriptor, unsigned flags) {
  span s = {0};
  CHECK(gpufix_trace(cfi_span(&s, descriptor), "%s(%p)", __func__, descriptor));
  return gpufix_host_register(s.begin, s.bytes, flags);
}

gpufix_status gpufix_host_unregister_cfi(const void *descriptor) {
  span s = {0};
  CHECK(gpufix_trace(cfi_span(&s, descriptor), "%s(%p)", __func__, descriptor));
  return gpufix_host_unregister(s.begin, s.bytes);
}
