//===- status.h - Failure messages and tracing ----------------------------===//

#ifndef GPUFIX_RUNTIME_STATUS_H
#define GPUFIX_RUNTIME_STATUS_H

#include "gpufix/runtime.h"

/// Enough for a compiler's log.
enum { MESSAGE_BYTES = 8192 };

/// Records the cause for gpufix_last_error, and returns \p status.
__attribute__((format(printf, 2, 3))) gpufix_status
gpufix_fail(gpufix_status status, const char *format, ...);

/// Adds to the cause if \p status is a failure, and returns it.
__attribute__((format(printf, 2, 3))) gpufix_status
gpufix_explain(gpufix_status status, const char *format, ...);

gpufix_status gpufix_out_of_memory(void);
void gpufix_forget_error(void);

/// Logs a call and its outcome if GPUFIX_TRACE=1, and returns \p status.
__attribute__((format(printf, 2, 3))) gpufix_status
gpufix_trace(gpufix_status status, const char *format, ...);

/// Returns \p status from the calling function if it is a failure.
#define CHECK(status)                                                          \
  do {                                                                         \
    gpufix_status failure = (status);                                          \
    if (failure)                                                               \
      return failure;                                                          \
  } while (0)

/// The status of a function that cannot work without \p argument.
#define REQUIRE(argument)                                                      \
  ((argument) ? GPUFIX_SUCCESS                                                 \
              : gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT, "'%s' is null",     \
                            #argument))

#endif // GPUFIX_RUNTIME_STATUS_H
