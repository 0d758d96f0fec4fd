// What a program of the GPU suite can use besides the runtime. It runs in the
// bundle's programs folder, and gets --small if it should use little data.
#pragma once

#include "gpufix/runtime.h"
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/// The exit status of a program that this card or bundle cannot run.
enum { SKIPPED = 77 };

static inline void require(bool holds, const char *what, const char *detail) {
  if (holds)
    return;
  fprintf(stderr, "%s: %s\n", what, detail);
  exit(1);
}

#define EXPECT(condition) require(condition, #condition, "is false")

/// Ends the program unless a call to the runtime succeeds.
#define TRY(call)                                                              \
  do {                                                                         \
    gpufix_status status = (call);                                             \
    require(status == GPUFIX_SUCCESS, #call, gpufix_last_error());             \
  } while (0)

/// Loads NAME.ptx, which is compiled from the NAME.cu beside the program.
static inline gpufix_module *load_module(const char *path) {
  FILE *file = fopen(path, "rb");
  require(file && fseek(file, 0, SEEK_END) == 0, path, "cannot be read");
  size_t bytes = ftell(file);
  char *image = (char *)malloc(bytes);
  require(image && fseek(file, 0, SEEK_SET) == 0 &&
              fread(image, 1, bytes, file) == bytes,
          path, "cannot be read");
  fclose(file);
  gpufix_module *module;
  TRY(gpufix_module_load(&module, image, bytes));
  free(image);
  return module;
}
