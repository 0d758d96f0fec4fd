//===- registry.h - What the rest of the runtime asks of the registry -----===//

#ifndef GPUFIX_RUNTIME_REGISTRY_H
#define GPUFIX_RUNTIME_REGISTRY_H

#include "status.h"

/// Fails unless \p bytes at \p ptr can be memory.
gpufix_status gpufix_check_range(const void *ptr, size_t bytes);

/// Copies in pieces, none of which crosses the edge of a pin on either side:
/// the drivers refuse such a copy. The stream's context must be current.
gpufix_status gpufix_copy_between_pins(void *dst, const void *src, size_t bytes,
                                       void *stream);

#endif // GPUFIX_RUNTIME_REGISTRY_H
