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

/// The caller frees the bytes.
static inline char *read_whole(const char *path, size_t *bytes) {
  FILE *file = fopen(path, "rb");
  require(file && fseek(file, 0, SEEK_END) == 0, path, "cannot be read");
  *bytes = ftell(file);
  char *data = (char *)malloc(*bytes);
  require(data && fseek(file, 0, SEEK_SET) == 0 &&
              fread(data, 1, *bytes, file) == *bytes,
          path, "cannot be read");
  fclose(file);
  return data;
}

/// Loads NAME.ptx, which is compiled from the NAME.cu beside the program.
static inline gpufix_module *load_module(const char *path) {
  size_t bytes;
  char *image = read_whole(path, &bytes);
  gpufix_module *module;
  TRY(gpufix_module_load(&module, image, bytes));
  free(image);
  return module;
}

/// Gives \p module its manifest, NAME.json.
static inline void load_manifest(gpufix_module *module, const char *path) {
  size_t bytes;
  char *json = read_whole(path, &bytes);
  TRY(gpufix_module_set_manifest(module, json, bytes));
  free(json);
}
