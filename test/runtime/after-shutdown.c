// REQUIRES: cuda-headers, hip-headers
// A global destructor may release things after the driver has shut down.
// RUN: %{images} && %{build} && %{cuda} && %{hip}

#include "check.h"

int main(void) {
  static char memory[8];
  void *stream, *event, *device;
  gpufix_module *module = load_module();
  OK(gpufix_host_register(memory, 8, 0));
  OK(gpufix_stream_create(&stream));
  OK(gpufix_event_create(&event));
  OK(gpufix_alloc(&device, 8, 0));
  OK(launch(get_kernel(module, "plain"), 0, stream));

  standin_shut_down();
  OK(gpufix_host_unregister(memory, 8));
  OK(gpufix_stream_destroy(stream));
  OK(gpufix_event_destroy(event));
  OK(gpufix_free(device));
  OK(gpufix_module_unload(module));
  FAILS(gpufix_alloc(&device, 8, 0), DRIVER, "the driver has shut down");
}
