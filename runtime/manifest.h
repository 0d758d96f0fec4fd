//===- manifest.h - What a manifest asks of a launch ----------------------===//

#ifndef GPUFIX_RUNTIME_MANIFEST_H
#define GPUFIX_RUNTIME_MANIFEST_H

#include "status.h"
#include <stdbool.h>

typedef struct formal {
  uint32_t bytes;
  /// Which of a launch's two lists has it, and where.
  bool is_buffer;
  uint32_t index;
  bool is_binding, is_read_only;
  uint32_t binding;
} formal;

/// One kernel's entry.
typedef struct contract {
  char *symbol;
  formal *formals;
  uint32_t buffers, constants;
  /// All 0 if the kernel states none.
  uint32_t workgroup[3];
} contract;

typedef struct manifest {
  char *triple, *chip;
  uint32_t count;
  contract kernels[];
} manifest;

/// \p made is to be freed even after a failure.
gpufix_status gpufix_read_manifest(manifest **made, const char *text,
                                   size_t bytes);
void gpufix_free_manifest(manifest *old);

/// Fails unless \p device can run what \p given was compiled for.
gpufix_status gpufix_check_chip(const manifest *given, int device);

#endif // GPUFIX_RUNTIME_MANIFEST_H
