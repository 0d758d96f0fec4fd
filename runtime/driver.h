//===- driver.h - What the core needs from a GPU driver -------------------===//

#ifndef GPUFIX_RUNTIME_DRIVER_H
#define GPUFIX_RUNTIME_DRIVER_H

#include "gpufix/runtime.h"
#include <stdbool.h>

/// Pins bytes that are not pinned yet. \p context is set to the context that
/// the pin belongs to.
gpufix_status gpufix_driver_pin(void *ptr, size_t bytes, bool read_only,
                                void **context);

/// Waits for the kernels in \p context and in this thread's current context.
gpufix_status gpufix_driver_wait(void *context);

/// Undoes the gpufix_driver_pin that started at \p ptr.
gpufix_status gpufix_driver_unpin(void *ptr, void *context);

#endif // GPUFIX_RUNTIME_DRIVER_H
