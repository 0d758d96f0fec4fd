//===- status.c - Failure messages and tracing ----------------------------===//

#include "status.h"
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char last_error[MESSAGE_BYTES];
static bool is_tracing;

const char *gpufix_last_error(void) { return last_error; }

gpufix_status gpufix_fail(gpufix_status status, const char *format, ...) {
  va_list args;
  va_start(args, format);
  vsnprintf(last_error, sizeof last_error, format, args);
  va_end(args);
  return status;
}

gpufix_status gpufix_explain(gpufix_status status, const char *format, ...) {
  if (!status)
    return status;
  size_t used = strlen(last_error);
  va_list args;
  va_start(args, format);
  vsnprintf(last_error + used, sizeof last_error - used, format, args);
  va_end(args);
  return status;
}

gpufix_status gpufix_out_of_memory(void) {
  return gpufix_fail(GPUFIX_ERROR_OUT_OF_MEMORY, "the host is out of memory");
}

void gpufix_forget_error(void) { *last_error = 0; }

static void read_environment(void) {
  const char *setting = getenv("GPUFIX_TRACE");
  is_tracing = setting && strcmp(setting, "1") == 0;
}

gpufix_status gpufix_trace(gpufix_status status, const char *format, ...) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_environment);
  if (!is_tracing)
    return status;
  char call[1024];
  va_list args;
  va_start(args, format);
  vsnprintf(call, sizeof call, format, args);
  va_end(args);
  fprintf(stderr, "gpufix: %s: %s\n", call, status ? last_error : "ok");
  return status;
}
