//===- compat.h - What existing compilers call ----------------------------===//
//
// These cannot return a status, so on a failure they print the cause and abort.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_COMPAT_H
#define GPUFIX_COMPAT_H

#include "gpufix/runtime.h"
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

GPUFIX_API void mcuMemHostRegister(void *ptr, uint64_t bytes);

/// Registers the 8 bytes of one pointer. \p flags are the CUDA driver's.
GPUFIX_API void mcuMemHostRegisterPtr(void *ptr, int32_t flags);

/// Each fills a memref of floats with 1.23f, then registers its elements.
GPUFIX_API void mcuMemHostRegisterMemRef1dFloat(const void *descriptor);
GPUFIX_API void mcuMemHostRegisterMemRef3dFloat(const void *descriptor);

#ifdef __cplusplus
}
#endif

#endif // GPUFIX_COMPAT_H
