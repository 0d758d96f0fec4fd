// Usage: launcher IMAGE KERNEL
//
// Gives the test's own `run` a kernel, a launch of 2 by 4 threads and the
// device's address of the numbers 0 to 15. Then prints what they have become.

#include "gpufix/runtime.h"
#include <stdio.h>
#include <stdlib.h>

gpufix_status run(gpufix_kernel *kernel, const gpufix_launch_config *config,
                  void *numbers);

static void check(gpufix_status status) {
  if (status == GPUFIX_SUCCESS)
    return;
  fprintf(stderr, "failed: %s\n", gpufix_last_error());
  exit(1);
}

/// A queued kernel must not depend on the frame that launched it.
__attribute__((noinline)) static void overwrite_stack(void) {
  volatile char bytes[4096];
  for (size_t i = 0; i < sizeof bytes; ++i)
    bytes[i] = -1;
}

int main(int argc, char **argv) {
  static char image[1 << 20];
  FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
  if (!file)
    return 2;
  size_t bytes = fread(image, 1, sizeof image, file);
  fclose(file);

  static int numbers[16];
  for (int i = 0; i < 16; ++i)
    numbers[i] = i;
  gpufix_module *module;
  gpufix_kernel *kernel;
  gpufix_launch_config config = {.grid = {2, 1, 1}, .block = {4, 1, 1}};
  void *on_device;
  check(gpufix_module_load(&module, image, bytes));
  check(gpufix_module_get_kernel(&kernel, module, argv[2]));
  check(gpufix_stream_create(&config.stream));
  check(gpufix_host_register(numbers, sizeof numbers, 0));
  check(gpufix_host_device_pointer(&on_device, numbers, sizeof numbers));
  check(run(kernel, &config, on_device));
  overwrite_stack();
  check(gpufix_stream_synchronize(config.stream));

  printf("at %s address:", on_device == numbers ? "the same" : "another");
  for (int i = 0; i < 16; ++i)
    printf(" %d", numbers[i]);
  printf("\n");
  check(gpufix_host_unregister(numbers, sizeof numbers));
  check(gpufix_stream_destroy(config.stream));
  check(gpufix_module_unload(module));
}
