// On the host, GPUFIX_DESCRIPTOR has the layout that the markers and the
// runtime use.
// REQUIRES: cuda-headers
// RUN: clang -O0 %with_plugin %s %with_runtime -o %t && %t
// RUN: clang++ -xc++ -O3 %with_plugin %s -xnone %with_runtime -o %t && %t

#include "gpufix/device.h"
#include "gpufix/runtime.h"
#include "standin.h"
#include <assert.h>

static double numbers[40];

int main(void) {
  GPUFIX_DESCRIPTOR(3) cube;
  int64_t sizes[] = {2, 3, 5}, indices[] = {1, 2, 3};
  __gpufix_descriptor_init(&cube, numbers, 16, 64, 3, sizes);
  assert(sizeof cube == 24 + 16 * 3 && cube.aligned == numbers);
  assert(cube.offset == 2 && cube.sizes[2] == 5 && cube.strides[0] == 15);
  assert(__gpufix_element(&cube, 3, 64, indices) == &numbers[30]);

  assert(gpufix_host_register_memref(3, &cube, 8, 0) == GPUFIX_SUCCESS);
  assert(standin_pinned_bytes() == 240);
  assert(__gpufix_register(&numbers[9]) == GPUFIX_SUCCESS);
  assert(standin_pinned_bytes() == sizeof numbers);
}
