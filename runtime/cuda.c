//===- cuda.c - The CUDA driver -------------------------------------------===//
//
// The few types and numbers used here are part of the driver's ABI, so no
// toolkit is needed to build. A test compares the symbols with cuda.h.
//
//===----------------------------------------------------------------------===//

#include "driver.h"
#include "status.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
  REGISTER_PORTABLE = 1,
  REGISTER_DEVICE_MAP = 2,
  REGISTER_READ_ONLY = 8,
};

static const char library_name[] = "libcuda.so.1";

static struct {
  int (*init)(unsigned flags);
  int (*error_name)(int result, const char **name);
  int (*device_get)(int *device, int ordinal);
  int (*retain_primary)(void **context, int device);
  int (*get_current)(void **context);
  int (*push)(void *context);
  int (*pop)(void **context);
  int (*synchronize)(void);
  int (*host_register)(void *ptr, size_t bytes, unsigned flags);
  int (*host_unregister)(void *ptr);
} cu;

// The names without _v2 resolve too, to functions with an older ABI.
static const struct {
  const char *name;
  void *slot;
} symbols[] = {
    {"cuInit", (void *)&cu.init},
    {"cuGetErrorName", (void *)&cu.error_name},
    {"cuDeviceGet", (void *)&cu.device_get},
    {"cuDevicePrimaryCtxRetain", (void *)&cu.retain_primary},
    {"cuCtxGetCurrent", (void *)&cu.get_current},
    {"cuCtxPushCurrent_v2", (void *)&cu.push},
    {"cuCtxPopCurrent_v2", (void *)&cu.pop},
    {"cuCtxSynchronize", (void *)&cu.synchronize},
    {"cuMemHostRegister_v2", (void *)&cu.host_register},
    {"cuMemHostUnregister", (void *)&cu.host_unregister},
};

/// Why the driver cannot be used; empty if it can.
static char load_error[400];

static gpufix_status check(const char *call, int result) {
  if (result == 0)
    return gpufix_trace(GPUFIX_SUCCESS, "  %s", call);
  const char *name = NULL;
  cu.error_name(result, &name);
  return gpufix_trace(gpufix_fail(GPUFIX_ERROR_DRIVER, "%s failed with %s (%d)",
                                  call, name ? name : "an unknown error",
                                  result),
                      "  %s", call);
}

static void load(void) {
  void *library = dlopen(library_name, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    snprintf(load_error, sizeof load_error, "cannot open the CUDA driver: %s",
             dlerror());
    return;
  }
  for (size_t i = 0; i != sizeof symbols / sizeof *symbols; ++i) {
    void *function = dlsym(library, symbols[i].name);
    if (!function) {
      snprintf(load_error, sizeof load_error, "%s has no %s", library_name,
               symbols[i].name);
      return;
    }
    memcpy(symbols[i].slot, (void *)&function, sizeof function);
  }
  if (check("cuInit", cu.init(0)))
    snprintf(load_error, sizeof load_error, "%s", gpufix_last_error());
}

/// This thread's current context, or else the first device's primary one.
/// The registry's lock guards the latter.
static gpufix_status choose_context(void **context) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static void *primary;
  pthread_once(&once, load);
  if (*load_error)
    return gpufix_fail(GPUFIX_ERROR_NO_DRIVER, "%s", load_error);

  gpufix_status status = check("cuCtxGetCurrent", cu.get_current(context));
  if (status || *context)
    return status;
  int device = 0;
  if (!primary && !(status = check("cuDeviceGet", cu.device_get(&device, 0))))
    status =
        check("cuDevicePrimaryCtxRetain", cu.retain_primary(&primary, device));
  *context = primary;
  return status;
}

static gpufix_status enter(void *context) {
  return check("cuCtxPushCurrent", cu.push(context));
}

/// Gives the thread its own context back, and passes \p status on.
static gpufix_status leave(gpufix_status status) {
  void *entered = NULL;
  cu.pop(&entered);
  return status;
}

gpufix_status gpufix_driver_pin(void *ptr, size_t bytes, bool read_only,
                                void **context) {
  gpufix_status status = choose_context(context);
  if (status || (status = enter(*context)))
    return status;
  unsigned flags = REGISTER_PORTABLE | REGISTER_DEVICE_MAP |
                   (read_only ? REGISTER_READ_ONLY : 0);
  return leave(check("cuMemHostRegister", cu.host_register(ptr, bytes, flags)));
}

gpufix_status gpufix_driver_wait(void *context) {
  void *current = NULL;
  gpufix_status status = check("cuCtxGetCurrent", cu.get_current(&current));
  if (!status && current && current != context)
    status = check("cuCtxSynchronize", cu.synchronize());
  if (status || (status = enter(context)))
    return status;
  return leave(check("cuCtxSynchronize", cu.synchronize()));
}

gpufix_status gpufix_driver_unpin(void *ptr, void *context) {
  gpufix_status status = enter(context);
  return status ? status
                : leave(check("cuMemHostUnregister", cu.host_unregister(ptr)));
}
