//===- status.h - Failure messages and tracing ----------------------------===//

#ifndef GPUFIX_RUNTIME_STATUS_H
#define GPUFIX_RUNTIME_STATUS_H

#include "gpufix/runtime.h"

/// Records the cause for gpufix_last_error, and returns \p status.
__attribute__((format(printf, 2, 3))) gpufix_status
gpufix_fail(gpufix_status status, const char *format, ...);

/// Logs a call and its outcome if GPUFIX_TRACE=1, and returns \p status.
__attribute__((format(printf, 2, 3))) gpufix_status
gpufix_trace(gpufix_status status, const char *format, ...);

#endif // GPUFIX_RUNTIME_STATUS_H
