//===- driver.c - Choose a driver, and bind its functions -----------------===//

#include "driver.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

union driver_functions gpufix_functions;
const gpufix_driver *gpufix_backend;
int gpufix_devices;

static void *library;
static const char *library_name;
static atomic_bool has_ended;
static _Thread_local int last_failure;
/// What was tried in vain; empty once a driver works.
static char load_error[2048];

bool gpufix_driver_has_ended(void) { return has_ended; }

static void note_end(void) { has_ended = true; }

bool gpufix_refused_the_pages(void) {
  return last_failure == RESULT_INVALID_VALUE ||
         last_failure == RESULT_OPERATING_SYSTEM;
}

gpufix_status gpufix_check(driver_call call, int result) {
  const char *symbol = gpufix_backend->symbols[call];
  gpufix_status status = GPUFIX_SUCCESS;
  if (result == RESULT_MISSING_SYMBOL) {
    status = gpufix_fail(GPUFIX_ERROR_NO_DRIVER, "%s has no %s", library_name,
                         symbol);
  } else if (result == RESULT_DEINITIALIZED) {
    note_end();
    status = gpufix_fail(GPUFIX_ERROR_DRIVER,
                         "%s failed: the driver has shut down", symbol);
  } else if (result) {
    const char *name = gpufix_backend->error_name(library, result);
    status = gpufix_fail(GPUFIX_ERROR_DRIVER, "%s failed with %s (%d)", symbol,
                         name ? name : "an unknown error", result);
  }
  if (result)
    last_failure = result;
  return gpufix_trace(status, "  %s", symbol);
}

static void note_attempt(const char *cause) {
  size_t used = strlen(load_error);
  snprintf(load_error + used, sizeof load_error - used, "%s%s",
           used ? "; " : "no GPU driver can be used: ", cause);
}

static gpufix_status start(void) {
  for (int call = 0; call != CALL_COUNT; ++call) {
    const char *symbol = gpufix_backend->symbols[call];
    gpufix_functions.slots[call] = symbol ? dlsym(library, symbol) : NULL;
  }
  CHECK(CALL(init, 0));
  CHECK(CALL(device_count, &gpufix_devices));
  if (gpufix_devices < 1)
    return gpufix_fail(GPUFIX_ERROR_NO_DRIVER, "%s finds no device",
                       library_name);
  if (gpufix_devices > MAX_DEVICES)
    gpufix_devices = MAX_DEVICES;
  return GPUFIX_SUCCESS;
}

static bool try_driver(const gpufix_driver *driver) {
  gpufix_backend = driver;
  for (const char *const *name = driver->libraries; *name; ++name) {
    library_name = *name;
    library = dlopen(*name, RTLD_NOW | RTLD_NOLOAD);
    bool is_new = !library;
    if (is_new)
      library = dlopen(*name, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
      note_attempt(dlerror());
      continue;
    }
    if (start() == GPUFIX_SUCCESS) {
      // A library that was opened after the program is destroyed before it.
      if (is_new && driver->ends_silently)
        atexit(note_end);
      return true;
    }
    // Two versions of one driver do not belong in a process.
    note_attempt(gpufix_last_error());
    break;
  }
  return false;
}

static void load(void) {
  const gpufix_driver *const drivers[] = {&gpufix_cuda, &gpufix_hip, NULL};
  const char *wanted = getenv("GPUFIX_BACKEND");
  for (const gpufix_driver *const *driver = drivers; *driver; ++driver) {
    if (wanted && *wanted && strcmp(wanted, (*driver)->name) != 0)
      continue;
    if (try_driver(*driver)) {
      *load_error = 0;
      gpufix_forget_error();
      return;
    }
  }
  if (!*load_error)
    snprintf(load_error, sizeof load_error,
             "GPUFIX_BACKEND is '%s', but can be 'cuda' or 'hip'", wanted);
}

gpufix_status gpufix_load_driver(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load);
  return *load_error ? gpufix_fail(GPUFIX_ERROR_NO_DRIVER, "%s", load_error)
                     : GPUFIX_SUCCESS;
}

static gpufix_status get_backend_name(const char **name) {
  CHECK(REQUIRE(name));
  CHECK(gpufix_load_driver());
  *name = gpufix_backend->name;
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_backend_name(const char **name) {
  return gpufix_trace(get_backend_name(name), "%s()", __func__);
}
