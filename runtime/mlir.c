//===- mlir.c - What the mgpu and mcu entry points share ------------------===//

#include "mlir.h"
#include "module.h"
#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

gpufix_status gpufix_report(const char *caller, gpufix_status status) {
  if (status)
    fprintf(stderr, "gpufix: %s: %s\n", caller, gpufix_last_error());
  return status;
}

void gpufix_insist(const char *caller, gpufix_status status) {
  if (gpufix_report(caller, status))
    abort();
}

/// The registrations of one size at one address. mgpuMemHostUnregister does not
/// say which size it means; ending the shortest leaves every holder covered.
typedef struct size_record {
  span range;
  size_t count;
  /// The next larger size at this address.
  struct size_record *next;
} size_record;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/// The shortest record at each address.
static void *sizes;

static int compare_addresses(const void *lhs, const void *rhs) {
  uintptr_t a = (uintptr_t)((const size_record *)lhs)->range.begin;
  uintptr_t b = (uintptr_t)((const size_record *)rhs)->range.begin;
  return (a > b) - (a < b);
}

/// Moves \p link to the first record with at least \p bytes.
static size_record **skip_shorter(size_record **link, size_t bytes) {
  while (*link && (*link)->range.bytes < bytes)
    link = &(*link)->next;
  return link;
}

static bool remember(span range) {
  size_record *made = malloc(sizeof *made);
  if (!made)
    return false;
  *made = (size_record){range, 1, NULL};
  size_record **link = (size_record **)tsearch(made, &sizes, compare_addresses);
  if (link && *link == made)
    return true;
  if (link && *(link = skip_shorter(link, range.bytes)) &&
      (*link)->range.bytes == range.bytes) {
    ++(*link)->count;
  } else if (link) {
    made->next = *link;
    *link = made;
    return true;
  }
  free(made);
  return link != NULL;
}

static bool forget(span *range) {
  size_record key = {.range = *range};
  size_record **head = (size_record **)tfind(&key, &sizes, compare_addresses);
  size_record **link = head ? skip_shorter(head, range->bytes) : NULL;
  size_record *record = link ? *link : NULL;
  if (!record)
    return false;
  *range = record->range;
  if (--record->count != 0)
    return true;
  if (link == head && !record->next)
    tdelete(record, &sizes, compare_addresses);
  else
    *link = record->next;
  free(record);
  return true;
}

/// MLIR hands kernels the host's addresses. Copies work regardless.
static void warn_if_moved(span range) {
  static atomic_bool has_warned;
  void *seen = NULL;
  if (has_warned)
    return;
  gpufix_status status =
      gpufix_host_device_pointer(&seen, range.begin, range.bytes);
  bool is_moved =
      status ? status == GPUFIX_ERROR_UNSUPPORTED : seen != range.begin;
  if (is_moved && !atomic_exchange(&has_warned, true))
    fprintf(stderr,
            "gpufix: warning: the device sees the memory registered at %p at "
            "another address; give kernels gpufix_host_device_pointer's\n",
            range.begin);
}

gpufix_status gpufix_mlir_register(span range, unsigned flags) {
  gpufix_status status = gpufix_host_register(range.begin, range.bytes, flags);
  // MLIR does not say that a memref is a constant.
  if (status == GPUFIX_ERROR_DRIVER && gpufix_refused_the_pages())
    status = gpufix_host_register(range.begin, range.bytes,
                                  GPUFIX_REGISTER_READ_ONLY);
  CHECK(status);
  pthread_mutex_lock(&lock);
  bool is_remembered = remember(range);
  pthread_mutex_unlock(&lock);
  if (!is_remembered)
    return gpufix_out_of_memory();
  warn_if_moved(range);
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_mlir_unregister(span range) {
  pthread_mutex_lock(&lock);
  bool is_known = forget(&range);
  pthread_mutex_unlock(&lock);
  if (!is_known && range.begin)
    return gpufix_fail(GPUFIX_ERROR_NOT_REGISTERED,
                       "no registration %sstarts at %p",
                       range.bytes ? "of this size " : "", range.begin);
  return gpufix_host_unregister(range.begin, range.bytes);
}

gpufix_status gpufix_mlir_launch(void *kernel, const intptr_t shape[9],
                                 int32_t shared, void *stream, void **params,
                                 void **extra) {
  gpufix_launch_config config = {.shared_bytes = shared, .stream = stream};
  uint32_t *fields[] = {config.grid, config.block, config.cluster};
  for (int i = 0; i != 9; ++i) {
    if (shape[i] < 0 || shape[i] > UINT32_MAX)
      return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                         "%" PRIdPTR " is no size for a launch", shape[i]);
    fields[i / 3][i % 3] = shape[i];
  }
  // A dynamic shape with no elements leads here.
  if (!shape[0] || !shape[1] || !shape[2])
    return GPUFIX_SUCCESS;
  return gpufix_launch_extra(kernel, &config, params, extra);
}
