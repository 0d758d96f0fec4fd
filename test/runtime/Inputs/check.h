// What the runtime's tests share.
#pragma once

#include "gpufix/compat.h"
#include "standin.h"
#include <string.h>

#define OK(call) EXPECT(gives(call, GPUFIX_SUCCESS, ""))
/// The call fails with GPUFIX_ERROR_<status>, and its message has \p words.
#define FAILS(call, status, words)                                             \
  EXPECT(gives(call, GPUFIX_ERROR_##status, words))

static inline bool gives(gpufix_status got, gpufix_status wanted,
                         const char *words) {
  if (got == wanted && strstr(gpufix_last_error(), words))
    return true;
  fprintf(stderr, "status %d: %s\n", got, gpufix_last_error());
  return false;
}

static char image[1 << 16];

/// Reads a file into `image`, and returns its size.
static inline size_t read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  EXPECT(file);
  size_t bytes = fread(image, 1, sizeof image, file);
  EXPECT(bytes && bytes != sizeof image && !fclose(file));
  return bytes;
}

static inline size_t read_image(void) { return read_file(getenv("IMAGE")); }

static inline gpufix_module *load_module(void) {
  gpufix_module *module;
  OK(gpufix_module_load(&module, image, read_image()));
  return module;
}

static inline gpufix_kernel *get_kernel(gpufix_module *module,
                                        const char *name) {
  gpufix_kernel *kernel;
  OK(gpufix_module_get_kernel(&kernel, module, name));
  return kernel;
}

static inline gpufix_status launch(gpufix_kernel *kernel, uint32_t shared_bytes,
                                   void *stream) {
  gpufix_launch_config config = {
      {1, 1, 1}, {1, 1, 1}, {0}, shared_bytes, stream};
  return gpufix_launch(kernel, &config, NULL);
}
