// A libcuda.so.1 with no GPU behind it, which enforces the driver's rules for
// host registration. It exports only the current names, so binding an old one
// fails. STANDIN_NO_DEVICE=1 makes cuInit fail.

#include "standin.h"
#include <pthread.h>
#include <stdint.h>

enum {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  NOT_INITIALIZED = 3,
  NO_DEVICE = 100,
  INVALID_CONTEXT = 201,
  ALREADY_REGISTERED = 712,
  NOT_REGISTERED = 713,
};
enum { CAPACITY = 4096, MAX_DEPTH = 8 };

typedef struct {
  uintptr_t begin;
  uintptr_t end;
} span;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static span pinned[CAPACITY];
static span in_use[CAPACITY];
static int pinned_count;
static int in_use_count;
static int successes_left = -1;
static bool initialized;
static _Atomic unsigned long calls;
static _Thread_local void *contexts[MAX_DEPTH];
static _Thread_local int depth;

static span to_span(const void *ptr, size_t bytes) {
  return (span){(uintptr_t)ptr, (uintptr_t)ptr + bytes};
}

static size_t overlap(span wanted, const span *spans, int count) {
  size_t bytes = 0;
  for (int i = 0; i != count; ++i) {
    uintptr_t begin =
        spans[i].begin > wanted.begin ? spans[i].begin : wanted.begin;
    uintptr_t end = spans[i].end < wanted.end ? spans[i].end : wanted.end;
    bytes += begin < end ? end - begin : 0;
  }
  return bytes;
}

static size_t pinned_within(span wanted) {
  pthread_mutex_lock(&lock);
  size_t bytes = overlap(wanted, pinned, pinned_count);
  pthread_mutex_unlock(&lock);
  return bytes;
}

bool standin_is_pinned(const void *ptr, size_t bytes) {
  return pinned_within(to_span(ptr, bytes)) == bytes;
}

size_t standin_pinned_bytes(void) {
  return pinned_within((span){0, UINTPTR_MAX});
}
unsigned long standin_calls(void) { return calls; }
void standin_fail_register_after(int successes) { successes_left = successes; }
int standin_context_depth(void) { return depth; }

void standin_launch(const void *ptr, size_t bytes) {
  EXPECT(standin_is_pinned(ptr, bytes));
  pthread_mutex_lock(&lock);
  EXPECT(in_use_count != CAPACITY);
  in_use[in_use_count++] = to_span(ptr, bytes);
  pthread_mutex_unlock(&lock);
}

static int enter(bool needs_context) {
  ++calls;
  if (!initialized)
    return NOT_INITIALIZED;
  return needs_context && depth == 0 ? INVALID_CONTEXT : SUCCESS;
}

int cuInit(unsigned flags) {
  if (getenv("STANDIN_NO_DEVICE"))
    return NO_DEVICE;
  initialized = flags == 0;
  return initialized ? SUCCESS : INVALID_VALUE;
}

int cuGetErrorName(int result, const char **name) {
  *name = NULL;
  if (result == NO_DEVICE)
    *name = "CUDA_ERROR_NO_DEVICE";
  if (result == OUT_OF_MEMORY)
    *name = "CUDA_ERROR_OUT_OF_MEMORY";
  return *name ? SUCCESS : INVALID_VALUE;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return enter(false);
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  static int primary;
  *context = &primary;
  return device == 0 ? enter(false) : INVALID_VALUE;
}

int cuCtxGetCurrent(void **context) {
  *context = depth ? contexts[depth - 1] : NULL;
  return enter(false);
}

int cuCtxPushCurrent_v2(void *context) {
  if (!context || depth == MAX_DEPTH)
    return INVALID_CONTEXT;
  contexts[depth++] = context;
  return enter(false);
}

int cuCtxPopCurrent_v2(void **context) {
  int result = enter(true);
  if (result == SUCCESS)
    *context = contexts[--depth];
  return result;
}

int cuCtxSynchronize(void) {
  int result = enter(true);
  pthread_mutex_lock(&lock);
  if (result == SUCCESS)
    in_use_count = 0;
  pthread_mutex_unlock(&lock);
  return result;
}

static int pin(span wanted) {
  if (overlap(wanted, pinned, pinned_count) != 0)
    return ALREADY_REGISTERED;
  bool is_told_to_fail = successes_left == 0;
  successes_left -= successes_left >= 0;
  if (is_told_to_fail || pinned_count == CAPACITY)
    return OUT_OF_MEMORY;
  pinned[pinned_count++] = wanted;
  return SUCCESS;
}

int cuMemHostRegister_v2(void *ptr, size_t bytes, unsigned flags) {
  int result = enter(true);
  if (result != SUCCESS)
    return result;
  if (!ptr || bytes == 0 || flags > 0xf)
    return INVALID_VALUE;
  pthread_mutex_lock(&lock);
  result = pin(to_span(ptr, bytes));
  pthread_mutex_unlock(&lock);
  return result;
}

int cuMemHostUnregister(void *ptr) {
  int result = enter(true);
  if (result != SUCCESS)
    return result;
  result = NOT_REGISTERED;
  pthread_mutex_lock(&lock);
  for (int i = 0; i != pinned_count && result != SUCCESS; ++i) {
    if (pinned[i].begin != (uintptr_t)ptr)
      continue;
    EXPECT(overlap(pinned[i], in_use, in_use_count) == 0);
    pinned[i] = pinned[--pinned_count];
    result = SUCCESS;
  }
  pthread_mutex_unlock(&lock);
  return result;
}
