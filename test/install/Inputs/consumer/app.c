// Links only if the plugin replaces the markers, and the runtime is there.

#include <gpufix/device.h>
#include <gpufix/runtime.h>

int main(void) {
  float numbers[15];
  GPUFIX_DESCRIPTOR(2) matrix;
  int64_t sizes[] = {3, 5}, indices[] = {2, 1};
  __gpufix_descriptor_init(&matrix, numbers, 0, 32, 2, sizes);
  if (__gpufix_element(&matrix, 2, 32, indices) != &numbers[11])
    return 1;
  return gpufix_host_register(numbers, 0, 0) != GPUFIX_SUCCESS;
}
