//===- module.c - Modules and their kernels, on each device ---------------===//
//
// A driver's module belongs to one device. MLIR loads its modules before main
// can choose one, so each is loaded again where it is first launched.
//
//===----------------------------------------------------------------------===//

#include "module.h"
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void free_kernel(void *kernel) {
  free((void *)((gpufix_kernel *)kernel)->name);
  free(((gpufix_kernel *)kernel)->record);
  free(kernel);
}

static void free_module(gpufix_module *module) {
  tdestroy(module->kernels, free_kernel);
  pthread_mutex_destroy(&module->lock);
  gpufix_free_manifest(module->manifest);
  free(module->copy);
  free(module);
}

static gpufix_status load_on(gpufix_module *module, int device) {
  if (module->handles[device])
    return GPUFIX_SUCCESS;
  visit state;
  void *handle = NULL;
  CHECK(gpufix_enter(&state, device));
  CHECK(gpufix_leave(&state,
                     gpufix_backend->load_module(&handle, module->image)));
  module->handles[device] = handle;
  return GPUFIX_SUCCESS;
}

static gpufix_status load(gpufix_module **module, const void *image,
                          size_t bytes) {
  int device = 0;
  CHECK(REQUIRE(module));
  *module = NULL;
  CHECK(REQUIRE(image));
  CHECK(gpufix_get_device(&device));
  gpufix_module *made =
      calloc(1, sizeof *made + (gpufix_devices * sizeof(void *)));
  if (!made)
    return gpufix_out_of_memory();
  pthread_mutex_init(&made->lock, NULL);
  made->image = image;
  // The extra byte ends PTX.
  if (bytes && bytes != SIZE_MAX && (made->copy = calloc(bytes + 1, 1)))
    made->image = memcpy(made->copy, image, bytes);
  gpufix_status status =
      bytes && !made->copy ? gpufix_out_of_memory() : load_on(made, device);
  if (status)
    free_module(made);
  else
    *module = made;
  return status;
}

gpufix_status gpufix_module_load(gpufix_module **module, const void *image,
                                 size_t bytes) {
  return gpufix_trace(load(module, image, bytes), "%s(%p, %zu)", __func__,
                      image, bytes);
}

static gpufix_status unload_from(void *handle, int device) {
  visit state;
  CHECK(gpufix_enter(&state, device));
  gpufix_status waited = CALL(synchronize, );
  gpufix_status status = CALL(module_unload, handle);
  return gpufix_leave(&state, status ? status : waited);
}

gpufix_status gpufix_module_unload(gpufix_module *module) {
  gpufix_status result = GPUFIX_SUCCESS;
  for (int device = 0; module && device != gpufix_devices; ++device) {
    void *handle = module->handles[device];
    gpufix_status status = handle ? unload_from(handle, device) : result;
    result = status ? status : result;
  }
  result =
      gpufix_trace(gpufix_released(result), "%s(%p)", __func__, (void *)module);
  if (module)
    free_module(module);
  return result;
}

/// Finds __gpufix_<what>_<name>. \p address is null if there is none.
static gpufix_status find_variable(void **address, size_t *bytes, void *handle,
                                   const char *what, const char *name) {
  char *symbol = NULL;
  if (asprintf(&symbol, "__gpufix_%s_%s", what, name) < 0)
    return gpufix_out_of_memory();
  int result = TRY(get_global, address, bytes, handle, symbol);
  free(symbol);
  if (result != RESULT_NOT_FOUND)
    return gpufix_check(CALL_get_global, result);
  // The program would take this for a failure of its own.
  (void)TRY(hip_clear_error, );
  *address = NULL;
  return GPUFIX_SUCCESS;
}

/// Reads __gpufix_shared_bytes_<name>, which most kernels do not have.
static gpufix_status read_own_bytes(uint32_t *value, void *handle,
                                    const char *name) {
  void *address = NULL;
  size_t bytes = 0;
  *value = 0;
  CHECK(find_variable(&address, &bytes, handle, "shared_bytes", name));
  if (!address)
    return GPUFIX_SUCCESS;
  if (bytes != sizeof *value)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "__gpufix_shared_bytes_%s has %zu bytes, not 4", name,
                       bytes);
  return CALL(read, value, address, bytes);
}

char *gpufix_escape_name(const char *name) {
  static const char suffix[] = "$gpufix";
  char *symbol = malloc((3 * strlen(name)) + sizeof suffix), *end = symbol;
  if (!symbol)
    return NULL;
  for (; *name; ++name) {
    unsigned char c = *name;
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
        (c >= '0' && c <= '9' && end != symbol))
      *end++ = *name;
    else
      end += sprintf(end, "$%02X", c);
  }
  memcpy(end, suffix, sizeof suffix);
  return symbol;
}

static gpufix_status look_up(gpufix_kernel *kernel, int device) {
  void *handle = kernel->module->handles[device];
  binding *bound = &kernel->bindings[device];
  void *function = NULL;
  char *escaped = NULL;
  int result = TRY(get_function, &function, handle, kernel->name);
  if (result == RESULT_NOT_FOUND &&
      (escaped = gpufix_escape_name(kernel->name))) {
    // The program would take this for a failure of its own.
    (void)TRY(hip_clear_error, );
    result = TRY(get_function, &function, handle, escaped);
  }
  gpufix_status status = gpufix_check(CALL_get_function, result);
  if (result == RESULT_NOT_FOUND)
    status = gpufix_fail(GPUFIX_ERROR_NOT_FOUND,
                         "the module has no kernel '%s'", kernel->name);
  if (!status)
    status = read_own_bytes(&bound->own_bytes, handle,
                            escaped ? escaped : kernel->name);
  free(escaped);
  if (!status)
    bound->function = function;
  return status;
}

/// The module's lock is held.
static gpufix_status bind(gpufix_kernel *kernel, int device) {
  if (kernel->bindings[device].function)
    return GPUFIX_SUCCESS;
  visit state;
  CHECK(load_on(kernel->module, device));
  CHECK(gpufix_enter(&state, device));
  return gpufix_leave(&state, look_up(kernel, device));
}

gpufix_status gpufix_bind_kernel(gpufix_kernel *kernel, int device) {
  if (kernel->bindings[device].function)
    return GPUFIX_SUCCESS;
  pthread_mutex_lock(&kernel->module->lock);
  gpufix_status status = bind(kernel, device);
  pthread_mutex_unlock(&kernel->module->lock);
  return status;
}

static gpufix_status read_record(gpufix_kernel *kernel, void *handle) {
  void *address = NULL;
  size_t bytes = 0;
  CHECK(find_variable(&address, &bytes, handle, "parameters", kernel->name));
  if (!address) {
    char *escaped = gpufix_escape_name(kernel->name);
    gpufix_status status =
        escaped ? find_variable(&address, &bytes, handle, "parameters", escaped)
                : gpufix_out_of_memory();
    free(escaped);
    if (status || !address)
      return status;
  }
  // The extra words end a record that lacks its own end.
  uint32_t *record = calloc((bytes / sizeof *record) + 2, sizeof *record);
  if (!record)
    return gpufix_out_of_memory();
  free(kernel->record);
  kernel->record = record;
  return CALL(read, record, address, bytes);
}

/// The module's lock is held.
static gpufix_status learn_record(gpufix_kernel *kernel) {
  if (kernel->knows_record)
    return GPUFIX_SUCCESS;
  // The kernel is bound where it was found.
  int device = 0;
  while (!kernel->bindings[device].function)
    ++device;
  visit state;
  CHECK(gpufix_enter(&state, device));
  CHECK(gpufix_leave(&state,
                     read_record(kernel, kernel->module->handles[device])));
  kernel->knows_record = true;
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_get_record(gpufix_kernel *kernel,
                                const uint32_t **record) {
  if (!kernel->knows_record) {
    pthread_mutex_lock(&kernel->module->lock);
    gpufix_status status = learn_record(kernel);
    pthread_mutex_unlock(&kernel->module->lock);
    CHECK(status);
  }
  *record = kernel->record;
  return GPUFIX_SUCCESS;
}

/// What \p bound has, widened to \p wanted. False if that is no change.
static bool widen(const binding *bound, allowances *had, allowances *wanted) {
  *had = (allowances){bound->allowed_bytes, bound->allows_large_clusters};
  if (wanted->shared_bytes < had->shared_bytes)
    wanted->shared_bytes = had->shared_bytes;
  wanted->large_clusters |= had->large_clusters;
  return wanted->shared_bytes != had->shared_bytes ||
         wanted->large_clusters != had->large_clusters;
}

gpufix_status gpufix_allow(gpufix_kernel *kernel, int device,
                           allowances wanted) {
  binding *bound = &kernel->bindings[device];
  allowances had;
  if (!gpufix_backend->allow || !widen(bound, &had, &wanted))
    return GPUFIX_SUCCESS;
  visit state;
  CHECK(gpufix_enter(&state, device));
  // Under the lock, so that no thread lowers what another has just raised.
  pthread_mutex_lock(&kernel->module->lock);
  widen(bound, &had, &wanted);
  gpufix_status status = gpufix_backend->allow(bound->function, had, wanted);
  if (!status) {
    bound->allowed_bytes = wanted.shared_bytes;
    bound->allows_large_clusters = wanted.large_clusters;
  }
  pthread_mutex_unlock(&kernel->module->lock);
  return gpufix_leave(&state, status);
}

static int compare_names(const void *lhs, const void *rhs) {
  return strcmp(((const gpufix_kernel *)lhs)->name,
                ((const gpufix_kernel *)rhs)->name);
}

/// The module's lock is held.
static gpufix_status find_kernel(gpufix_kernel **kernel, gpufix_module *module,
                                 const char *name, int device) {
  gpufix_kernel key = {.name = name};
  gpufix_kernel **node =
      (gpufix_kernel **)tfind(&key, &module->kernels, compare_names);
  if (node) {
    *kernel = *node;
    return GPUFIX_SUCCESS;
  }
  gpufix_kernel *made =
      calloc(1, sizeof *made + (gpufix_devices * sizeof(binding)));
  if (!made)
    return gpufix_out_of_memory();
  made->module = module;
  made->name = strdup(name);
  gpufix_status status =
      made->name ? bind(made, device) : gpufix_out_of_memory();
  if (!status && !tsearch(made, &module->kernels, compare_names))
    status = gpufix_out_of_memory();
  if (status)
    free_kernel(made);
  else
    *kernel = made;
  return status;
}

static gpufix_status get_kernel(gpufix_kernel **kernel, gpufix_module *module,
                                const char *name) {
  int device = 0;
  CHECK(REQUIRE(kernel));
  *kernel = NULL;
  CHECK(REQUIRE(module));
  CHECK(REQUIRE(name));
  CHECK(gpufix_get_device(&device));
  pthread_mutex_lock(&module->lock);
  gpufix_status status = find_kernel(kernel, module, name, device);
  pthread_mutex_unlock(&module->lock);
  return status;
}

gpufix_status gpufix_module_get_kernel(gpufix_kernel **kernel,
                                       gpufix_module *module,
                                       const char *name) {
  return gpufix_trace(get_kernel(kernel, module, name), "%s(%p, %s)", __func__,
                      (void *)module, name ? name : "null");
}
