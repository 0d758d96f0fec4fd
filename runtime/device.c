//===- device.c - Each thread's device, and the driver's contexts ---------===//
//
// The runtime works in primary contexts, as the CUDA runtime and MLIR do, and
// never releases them. A thread that has a context keeps it; one that has none
// is left with its device's.
//
//===----------------------------------------------------------------------===//

#include "device.h"
#include <limits.h>
#include <stdatomic.h>
#include <string.h>

enum { NO_DEVICE = -1 };
/// Handles 0, 1 and 2 name default streams, of whichever context is current.
enum { LAST_DEFAULT_STREAM = 2 };

/// Null for a device that is not in use.
static _Atomic(void *) contexts[MAX_DEVICES];
static _Thread_local int own_device = NO_DEVICE;
static _Thread_local int current_device = NO_DEVICE;

static gpufix_status get_context(void **context, int device) {
  if ((*context = contexts[device]))
    return GPUFIX_SUCCESS;
  // Threads that race here get the same context.
  CHECK(gpufix_backend->open_device(context, device));
  contexts[device] = *context;
  return GPUFIX_SUCCESS;
}

static gpufix_status check_device(int device) {
  CHECK(gpufix_load_driver());
  if (device < 0 || device >= gpufix_devices)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "there is no device %d; the %s driver has %d", device,
                       gpufix_backend->name, gpufix_devices);
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_get_device(int *device) {
  if (own_device == NO_DEVICE) {
    void *context = NULL;
    int found = 0;
    CHECK(gpufix_load_driver());
    CHECK(gpufix_backend->get_context(&context));
    // Both drivers' device handles are the devices' numbers.
    if (context)
      CHECK(CALL(current_device, &found));
    CHECK(check_device(found));
    own_device = found;
  }
  *device = own_device;
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_enter(visit *state, int device) {
  void *wanted = NULL;
  int own = 0;
  *state = (visit){0};
  CHECK(gpufix_get_device(&own));
  CHECK(get_context(&wanted, device));
  CHECK(gpufix_backend->get_context(&state->previous));
  if (!state->previous && device == own) {
    CHECK(gpufix_backend->set_context(wanted));
  } else if (state->previous != wanted) {
    CHECK(gpufix_backend->push_context(wanted));
    state->has_switched = true;
  }
  if (!state->has_switched)
    current_device = device;
  else if (current_device == device)
    current_device = NO_DEVICE;
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_enter_own(visit *state) {
  int device = 0;
  CHECK(gpufix_get_device(&device));
  return gpufix_enter(state, device);
}

gpufix_status gpufix_leave(const visit *state, gpufix_status status) {
  if (state->has_switched)
    gpufix_backend->pop_context(state->previous);
  return status;
}

bool gpufix_can_skip_entering(int device, void *stream) {
  return current_device == device && (uintptr_t)stream > LAST_DEFAULT_STREAM;
}

bool gpufix_is_in_use(int device) { return contexts[device] != NULL; }

gpufix_status gpufix_wait_for_device(int device) {
  visit state;
  CHECK(gpufix_enter(&state, device));
  return gpufix_leave(&state, CALL(synchronize, ));
}

gpufix_status gpufix_wait_for_all(void) {
  void *other = NULL;
  gpufix_status result = gpufix_backend->get_context(&other);
  for (int device = 0; device != gpufix_devices; ++device) {
    void *context = contexts[device];
    if (context == other)
      other = NULL;
    gpufix_status status =
        context ? gpufix_wait_for_device(device) : GPUFIX_SUCCESS;
    result = status ? status : result;
  }
  gpufix_status status = other ? CALL(synchronize, ) : GPUFIX_SUCCESS;
  return status ? status : result;
}

static gpufix_status count_devices(int *count) {
  CHECK(REQUIRE(count));
  *count = 0;
  CHECK(gpufix_load_driver());
  *count = gpufix_devices;
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_device_count(int *count) {
  return gpufix_trace(count_devices(count), "%s()", __func__);
}

static gpufix_status get_name(char *name, size_t bytes, int device) {
  int handle = 0;
  CHECK(REQUIRE(name));
  CHECK(REQUIRE(bytes));
  CHECK(check_device(device));
  CHECK(CALL(device_get, &handle, device));
  gpufix_status status =
      CALL(device_name, name, bytes > INT_MAX ? INT_MAX : (int)bytes, handle);
  name[status ? 0 : bytes - 1] = 0;
  return status;
}

gpufix_status gpufix_device_name(char *name, size_t bytes, int device) {
  return gpufix_trace(get_name(name, bytes, device), "%s(%d)", __func__,
                      device);
}

static gpufix_status copy_architecture(char *name, size_t bytes, int device) {
  char whole[ARCHITECTURE_BYTES];
  CHECK(REQUIRE(name));
  CHECK(REQUIRE(bytes));
  *name = 0;
  CHECK(check_device(device));
  CHECK(gpufix_backend->get_architecture(whole, device));
  // A part of one chip's name can be another's.
  size_t needed = strlen(whole) + 1;
  if (needed > bytes)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "'%s' needs %zu bytes, not %zu", whole, needed, bytes);
  memcpy(name, whole, needed);
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_device_architecture(char *name, size_t bytes, int device) {
  return gpufix_trace(copy_architecture(name, bytes, device), "%s(%d)",
                      __func__, device);
}

static gpufix_status select_device(int device) {
  void *context = NULL;
  CHECK(check_device(device));
  CHECK(get_context(&context, device));
  CHECK(gpufix_backend->set_context(context));
  own_device = current_device = device;
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_device_select(int device) {
  return gpufix_trace(select_device(device), "%s(%d)", __func__, device);
}

gpufix_status gpufix_device_synchronize(void) {
  int device = 0;
  gpufix_status status = gpufix_get_device(&device);
  return gpufix_trace(status ? status : gpufix_wait_for_device(device), "%s()",
                      __func__);
}
