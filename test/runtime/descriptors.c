// REQUIRES: cuda-headers, hip-headers
// A descriptor registers from its lowest element to the end of its highest.
// RUN: %{build} && %{cuda} && %{hip}

#include "check.h"
#include <ISO_Fortran_binding.h>

static char memory[4096];

typedef struct {
  int rank;
  int64_t element_bytes, offset, sizes[3], strides[3];
  /// What is pinned; -1 if the descriptor is refused.
  int begin, bytes;
} shape;

static const shape shapes[] = {
    {0, 8, 5, {0}, {0}, 40, 8},
    {1, 4, 0, {10}, {1}, 0, 40},
    {1, 3, 7, {10}, {1}, 21, 30},
    {1, 4, 9, {4}, {-2}, 12, 28},
    {1, 4, 2, {1000000}, {0}, 8, 4},
    {1, 4, 2, {1}, {INT64_MAX / 4}, 8, 4},
    {2, 2, 1, {3, 4}, {100, 5}, 2, 432},
    {3, 8, 100, {2, 3, 4}, {-50, 0, 1}, 400, 432},
    {2, 4, 0, {5, 0}, {7, 1}, 0, 0},
    {1, 1, 0, {INT64_MAX}, {4}, 0, -1},
    {1, 8, 0, {INT64_MAX / 2}, {1}, 0, -1},
    {3, 1, 0, {2, 2, 2}, {INT64_MAX, INT64_MAX, INT64_MAX}, 0, -1},
    // Reaches below address 0.
    {1, 1, 0, {2}, {-(INT64_MAX / 2)}, 0, -1},
};

static void expect_span(const shape *s, gpufix_status status) {
  if (s->bytes < 0) {
    FAILS(status, INVALID_ARGUMENT, "");
    EXPECT(standin_pinned_bytes() == 0);
    return;
  }
  OK(status);
  EXPECT(standin_pinned_bytes() == (size_t)s->bytes &&
         standin_is_pinned(memory + s->begin, s->bytes));
}

static void as_memref(const shape *s) {
  struct {
    char *allocated, *aligned;
    int64_t offset, shape[6];
  } memref = {NULL, memory, s->offset, {0}};
  for (int d = 0; d != s->rank; ++d) {
    memref.shape[d] = s->sizes[d];
    memref.shape[s->rank + d] = s->strides[d];
  }
  expect_span(
      s, gpufix_host_register_memref(s->rank, &memref, s->element_bytes, 0));
  if (s->bytes >= 0)
    OK(gpufix_host_unregister_memref(s->rank, &memref, s->element_bytes));
}

static void as_cfi(const shape *s) {
  CFI_CDESC_T(3) storage = {0};
  CFI_cdesc_t *cfi = (CFI_cdesc_t *)&storage;
  cfi->base_addr = memory + (s->offset * s->element_bytes);
  cfi->elem_len = s->element_bytes;
  cfi->version = CFI_VERSION;
  cfi->rank = s->rank;
  cfi->type = CFI_type_other;
  for (int d = 0; d != s->rank; ++d)
    cfi->dim[d] =
        (CFI_dim_t){-3, s->sizes[d], s->strides[d] * s->element_bytes};
  expect_span(s, gpufix_host_register_cfi(cfi, 0));
  if (s->bytes >= 0)
    OK(gpufix_host_unregister_cfi(cfi));
}

int main(void) {
  for (size_t i = 0; i != sizeof shapes / sizeof *shapes; ++i) {
    fprintf(stderr, "shape %zu\n", i);
    as_memref(&shapes[i]);
    as_cfi(&shapes[i]);
    EXPECT(standin_pinned_bytes() == 0);
  }
  FAILS(gpufix_host_register_memref(1, NULL, 4, 0), INVALID_ARGUMENT, "");
  FAILS(gpufix_host_register_memref(-1, memory, 4, 0), INVALID_ARGUMENT, "");
  FAILS(gpufix_host_register_cfi(NULL, 0), INVALID_ARGUMENT, "");
}
