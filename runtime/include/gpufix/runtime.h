//===- runtime.h - The host runtime ---------------------------------------===//
//
// Every function is thread-safe, returns a status, and never ends the process.
// The driver is opened on first use. GPUFIX_TRACE=1 logs each call to stderr.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_RUNTIME_H
#define GPUFIX_RUNTIME_H

#include <stddef.h>

#define GPUFIX_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTNEXTLINE(performance-enum-size): generated code expects 32 bits.
typedef enum gpufix_status {
  GPUFIX_SUCCESS = 0,
  GPUFIX_ERROR_INVALID_ARGUMENT = 1,
  GPUFIX_ERROR_OUT_OF_MEMORY = 2,
  /// The driver's library, one of its symbols, or a device is missing.
  GPUFIX_ERROR_NO_DRIVER = 3,
  /// The driver refused a call.
  GPUFIX_ERROR_DRIVER = 4,
  GPUFIX_ERROR_NOT_REGISTERED = 5,
  /// Bytes that are pinned read-only were asked for as writable.
  GPUFIX_ERROR_READ_ONLY = 6,
} gpufix_status;

/// The device only reads the bytes. Memory that the host cannot write needs it.
#define GPUFIX_REGISTER_READ_ONLY 1U

/// Makes exactly these bytes visible to the device. Ranges may repeat, nest and
/// overlap. A size of 0 does nothing, and a failure changes nothing.
GPUFIX_API gpufix_status gpufix_host_register(void *ptr, size_t bytes,
                                              unsigned flags);

/// Ends one registration of the same \p ptr and \p bytes. Before any bytes are
/// unpinned, this waits for the kernels that are running.
GPUFIX_API gpufix_status gpufix_host_unregister(void *ptr, size_t bytes);

/// The cause of this thread's latest failure; empty if it has had none.
GPUFIX_API const char *gpufix_last_error(void);

#ifdef __cplusplus
}
#endif

#endif // GPUFIX_RUNTIME_H
