//===- stream.c - Streams and events --------------------------------------===//
//
// MLIR makes and destroys a stream for every launch, so a destroyed stream goes
// to a pool. One with work that nobody has waited for does not: its next user
// would queue behind that work.
//
//===----------------------------------------------------------------------===//

#include "stream.h"
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum { POOLED_PER_DEVICE = 32 };

typedef struct stream_record {
  void *handle;
  int device;
  bool is_busy;
  bool is_pooled;
} stream_record;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *records;
static struct {
  int count;
  stream_record *idle[POOLED_PER_DEVICE];
} pools[MAX_DEVICES];

static int compare_handles(const void *lhs, const void *rhs) {
  uintptr_t a = (uintptr_t)((const stream_record *)lhs)->handle;
  uintptr_t b = (uintptr_t)((const stream_record *)rhs)->handle;
  return (a > b) - (a < b);
}

static stream_record *find(void *stream) {
  stream_record key = {.handle = stream};
  stream_record **node =
      (stream_record **)tfind(&key, &records, compare_handles);
  return node ? *node : NULL;
}

static gpufix_status mark(void *stream, bool is_busy, int *device) {
  CHECK(gpufix_get_device(device));
  if (!stream)
    return GPUFIX_SUCCESS;
  pthread_mutex_lock(&lock);
  stream_record *record = find(stream);
  if (record) {
    record->is_busy = is_busy;
    *device = record->device;
  }
  pthread_mutex_unlock(&lock);
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_use_stream(void *stream, int *device) {
  return mark(stream, true, device);
}

gpufix_status gpufix_enter_stream(visit *state, void *stream) {
  int device = 0;
  CHECK(gpufix_use_stream(stream, &device));
  return gpufix_enter(state, device);
}

static void *take_from_pool(int device) {
  void *stream = NULL;
  pthread_mutex_lock(&lock);
  if (pools[device].count) {
    stream_record *record = pools[device].idle[--pools[device].count];
    record->is_pooled = false;
    stream = record->handle;
  }
  pthread_mutex_unlock(&lock);
  return stream;
}

/// A stream without a record still works, but is never pooled.
static void remember(void *stream, int device) {
  stream_record *record = malloc(sizeof *record);
  if (!record)
    return;
  *record = (stream_record){.handle = stream, .device = device};
  pthread_mutex_lock(&lock);
  stream_record **node =
      (stream_record **)tsearch(record, &records, compare_handles);
  // The program may have had the driver destroy a stream with this handle.
  if (node)
    **node = *record;
  if (!node || *node != record)
    free(record);
  pthread_mutex_unlock(&lock);
}

static gpufix_status create_stream(void **stream) {
  int device = 0;
  visit state;
  CHECK(REQUIRE(stream));
  *stream = NULL;
  CHECK(gpufix_get_device(&device));
  if ((*stream = take_from_pool(device)))
    return GPUFIX_SUCCESS;
  CHECK(gpufix_enter(&state, device));
  CHECK(gpufix_leave(&state, CALL(stream_create, stream, STREAM_NON_BLOCKING)));
  remember(*stream, device);
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_stream_create(void **stream) {
  return gpufix_trace(create_stream(stream), "%s()", __func__);
}

static gpufix_status destroy_stream(void *stream) {
  int device = 0;
  if (!stream)
    return GPUFIX_SUCCESS;
  CHECK(gpufix_get_device(&device));

  pthread_mutex_lock(&lock);
  stream_record *record = find(stream);
  bool was_pooled = record && record->is_pooled;
  bool is_kept = false;
  if (record && !was_pooled) {
    device = record->device;
    is_kept = !record->is_busy && pools[device].count != POOLED_PER_DEVICE;
    record->is_pooled = is_kept;
    if (is_kept) {
      pools[device].idle[pools[device].count++] = record;
    } else {
      tdelete(record, &records, compare_handles);
      free(record);
    }
  }
  pthread_mutex_unlock(&lock);
  if (was_pooled)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "the stream %p has been destroyed", stream);
  if (is_kept)
    return GPUFIX_SUCCESS;

  visit state;
  CHECK(gpufix_enter(&state, device));
  return gpufix_leave(&state, CALL(stream_destroy, stream));
}

gpufix_status gpufix_stream_destroy(void *stream) {
  return gpufix_trace(gpufix_released(destroy_stream(stream)), "%s(%p)",
                      __func__, stream);
}

static gpufix_status synchronize_stream(void *stream) {
  int device = 0;
  // Beforehand, so that work which another thread adds meanwhile still counts.
  CHECK(mark(stream, false, &device));
  int result = RESULT_INVALID_CONTEXT;
  if (gpufix_can_skip_entering(device, stream))
    result = TRY(stream_synchronize, stream);
  if (!gpufix_is_context_error(result))
    return gpufix_check(CALL_stream_synchronize, result);
  visit state;
  CHECK(gpufix_enter(&state, device));
  return gpufix_leave(&state, CALL(stream_synchronize, stream));
}

gpufix_status gpufix_stream_synchronize(void *stream) {
  gpufix_status status = synchronize_stream(stream);
  int device = 0;
  if (status == GPUFIX_ERROR_DRIVER)
    gpufix_use_stream(stream, &device);
  return gpufix_trace(status, "%s(%p)", __func__, stream);
}

gpufix_status gpufix_stream_wait_event(void *stream, void *event) {
  visit state;
  gpufix_status status = REQUIRE(event);
  if (!status && !(status = gpufix_enter_stream(&state, stream)))
    status = gpufix_leave(&state, CALL(stream_wait_event, stream, event, 0));
  return gpufix_trace(status, "%s(%p, %p)", __func__, stream, event);
}

gpufix_status gpufix_event_create(void **event) {
  visit state;
  gpufix_status status = REQUIRE(event);
  if (!status && !(status = gpufix_enter_own(&state)))
    status =
        gpufix_leave(&state, CALL(event_create, event, EVENT_DISABLE_TIMING));
  return gpufix_trace(status, "%s()", __func__);
}

gpufix_status gpufix_event_destroy(void *event) {
  visit state;
  gpufix_status status = GPUFIX_SUCCESS;
  if (event && !(status = gpufix_enter_own(&state)))
    status = gpufix_leave(&state, CALL(event_destroy, event));
  return gpufix_trace(gpufix_released(status), "%s(%p)", __func__, event);
}

gpufix_status gpufix_event_record(void *event, void *stream) {
  visit state;
  gpufix_status status = REQUIRE(event);
  if (!status && !(status = gpufix_enter_stream(&state, stream)))
    status = gpufix_leave(&state, CALL(event_record, event, stream));
  return gpufix_trace(status, "%s(%p, %p)", __func__, event, stream);
}

gpufix_status gpufix_event_synchronize(void *event) {
  visit state;
  gpufix_status status = REQUIRE(event);
  if (!status && !(status = gpufix_enter_own(&state)))
    status = gpufix_leave(&state, CALL(event_synchronize, event));
  return gpufix_trace(status, "%s(%p)", __func__, event);
}
