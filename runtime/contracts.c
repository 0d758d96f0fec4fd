//===- contracts.c - Match a manifest with a module's kernels -------------===//
//
// The driver copies as many parameters as the kernel has, whatever a launch
// gives. So another module's manifest must not pass for this one's.
//
//===----------------------------------------------------------------------===//

#include "module.h"
#include <stdlib.h>
#include <string.h>

static gpufix_status compare_sizes(const contract *terms,
                                   const parameter_sizes *found) {
  if (found->count != found->capacity)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "the manifest is another module's: it gives kernel '%s' "
                       "%zu parameters, but the kernel has %zu",
                       terms->symbol, found->capacity, found->count);
  for (size_t i = 0; i != found->count; ++i)
    if (found->bytes[i] != terms->formals[i].bytes)
      return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                         "the manifest is another module's: it gives parameter "
                         "%zu of kernel '%s' %u bytes, but that has %zu",
                         i, terms->symbol, terms->formals[i].bytes,
                         found->bytes[i]);
  return GPUFIX_SUCCESS;
}

static gpufix_status check_parameters(const contract *terms,
                                      gpufix_kernel *kernel, int device) {
  visit state;
  CHECK(gpufix_bind_kernel(kernel, device));
  CHECK(gpufix_enter(&state, device));
  size_t count = terms->buffers + terms->constants;
  parameter_sizes found = {calloc(count + 1, sizeof(size_t)), count, 0};
  loaded_kernel loaded = {kernel->module->image, terms->symbol,
                          kernel->bindings[device].function};
  gpufix_status status = found.bytes ? GPUFIX_SUCCESS : gpufix_out_of_memory();
  if (!status && gpufix_backend->get_parameters(&found, &loaded))
    status = compare_sizes(terms, &found);
  free(found.bytes);
  return gpufix_leave(&state, status);
}

static gpufix_status check_manifest(const manifest *given,
                                    gpufix_module *module) {
  int device = 0;
  CHECK(gpufix_get_device(&device));
  CHECK(gpufix_check_chip(given, device));
  // A link may have dropped some kernels.
  bool has_any = false;
  for (uint32_t i = 0; i != given->count; ++i) {
    gpufix_kernel *kernel = NULL;
    gpufix_status status =
        gpufix_module_get_kernel(&kernel, module, given->kernels[i].symbol);
    if (status == GPUFIX_ERROR_NOT_FOUND) {
      (void)TRY(hip_clear_error, );
      continue;
    }
    CHECK(status);
    CHECK(check_parameters(&given->kernels[i], kernel, device));
    has_any = true;
  }
  return has_any ? GPUFIX_SUCCESS
                 : gpufix_fail(GPUFIX_ERROR_NOT_FOUND,
                               "the manifest lists no kernel of this module");
}

static gpufix_status set_manifest(gpufix_module *module, const char *json,
                                  size_t bytes) {
  CHECK(REQUIRE(module));
  CHECK(REQUIRE(json));
  // The size of a C string may count its end.
  bytes = bytes ? bytes - !json[bytes - 1] : strlen(json);
  manifest *made = NULL, *none = NULL;
  gpufix_status status = gpufix_read_manifest(&made, json, bytes);
  if (!status)
    status = check_manifest(made, module);
  // Another thread's launch may be reading the first.
  if (!status &&
      !atomic_compare_exchange_strong(&module->manifest, &none, made))
    status = gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                         "the module has a manifest already");
  if (status)
    gpufix_free_manifest(made);
  return status;
}

gpufix_status gpufix_module_set_manifest(gpufix_module *module,
                                         const char *json, size_t bytes) {
  return gpufix_trace(set_manifest(module, json, bytes), "%s(%p, %zu)",
                      __func__, (void *)module, bytes);
}

static const contract *find_contract(const manifest *all, const char *symbol) {
  for (uint32_t i = 0; symbol && i != all->count; ++i)
    if (strcmp(all->kernels[i].symbol, symbol) == 0)
      return &all->kernels[i];
  return NULL;
}

gpufix_status gpufix_get_contract(const contract **terms, gpufix_kernel *kernel,
                                  int device) {
  *terms = kernel->bindings[device].terms;
  if (*terms)
    return GPUFIX_SUCCESS;
  const manifest *all = kernel->module->manifest;
  if (!all)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "the module has no manifest; give it one with "
                       "gpufix_module_set_manifest");
  CHECK(gpufix_check_chip(all, device));
  *terms = find_contract(all, kernel->name);
  if (!*terms) {
    char *escaped = gpufix_escape_name(kernel->name);
    *terms = find_contract(all, escaped);
    free(escaped);
  }
  if (!*terms)
    return gpufix_fail(GPUFIX_ERROR_NOT_FOUND,
                       "the manifest does not list the kernel");
  kernel->bindings[device].terms = *terms;
  return GPUFIX_SUCCESS;
}
