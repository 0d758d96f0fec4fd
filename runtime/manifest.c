//===- manifest.c - What a manifest asks of a launch ----------------------===//
//
// docs/manifest.md has the format. A field that no launch needs is not read.
//
//===----------------------------------------------------------------------===//

#include "manifest.h"
#include "driver.h"
#include "json.h"
#include <stdlib.h>
#include <string.h>

enum { MANIFEST_VERSION = 1 };

static gpufix_status bad_field(const char *key, const char *wanted) {
  return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                     "the manifest needs a field '%s' that is %s", key, wanted);
}

static gpufix_status get_field(const json_value **field,
                               const json_value *object, const char *key,
                               json_kind kind) {
  static const char *const names[] = {[JSON_BOOLEAN] = "true or false",
                                      [JSON_COUNT] = "an unsigned integer",
                                      [JSON_STRING] = "a string",
                                      [JSON_ARRAY] = "an array"};
  *field = gpufix_json_member(object, key);
  if (*field && (*field)->kind == kind)
    return GPUFIX_SUCCESS;
  bad_field(key, names[kind]);
  return GPUFIX_ERROR_INVALID_ARGUMENT;
}

static gpufix_status copy_field(char **string, const json_value *object,
                                const char *key) {
  const json_value *field = NULL;
  CHECK(get_field(&field, object, key, JSON_STRING));
  *string = strdup(field->string);
  return *string ? GPUFIX_SUCCESS : gpufix_out_of_memory();
}

static gpufix_status read_formals(contract *kernel, const json_value *entry) {
  const json_value *list = NULL, *size = NULL, *kind = NULL;
  CHECK(get_field(&list, entry, "parameters", JSON_ARRAY));
  formal *next = kernel->formals = calloc(list->number + 1UL, sizeof *next);
  if (!next)
    return gpufix_out_of_memory();
  for (const json_value *item = list->first; item; item = item->next, ++next) {
    CHECK(get_field(&size, item, "size", JSON_COUNT));
    CHECK(get_field(&kind, item, "kind", JSON_STRING));
    next->bytes = size->number;
    // A shorter pointer is an offset into shared memory.
    next->is_buffer =
        strcmp(kind->string, "pointer") == 0 && next->bytes == sizeof(void *);
    next->index = next->is_buffer ? kernel->buffers++ : kernel->constants++;
  }
  return GPUFIX_SUCCESS;
}

static gpufix_status read_bindings(contract *kernel, const json_value *entry) {
  const json_value *list = NULL, *number = NULL, *index = NULL, *flag = NULL;
  CHECK(get_field(&list, entry, "bindings", JSON_ARRAY));
  for (const json_value *item = list->first; item; item = item->next) {
    CHECK(get_field(&number, item, "binding", JSON_COUNT));
    CHECK(get_field(&index, item, "parameter", JSON_COUNT));
    CHECK(get_field(&flag, item, "read_only", JSON_BOOLEAN));
    formal *bound = index->number < kernel->buffers + kernel->constants
                        ? &kernel->formals[index->number]
                        : NULL;
    if (!bound || !bound->is_buffer || bound->is_binding)
      return bad_field("parameter", "a pointer of the binding's own");
    bound->is_binding = true;
    bound->is_read_only = flag->number;
    bound->binding = number->number;
  }
  return GPUFIX_SUCCESS;
}

static gpufix_status read_workgroup(contract *kernel, const json_value *entry) {
  const json_value *shape = gpufix_json_member(entry, "workgroup_size");
  if (!shape || shape->kind == JSON_NULL)
    return GPUFIX_SUCCESS;
  const json_value *size =
      shape->kind == JSON_ARRAY && shape->number == 3 ? shape->first : NULL;
  for (int dim = 0; dim != 3; ++dim, size = size->next) {
    if (!size || size->kind != JSON_COUNT || !size->number)
      return bad_field("workgroup_size", "null or three positive integers");
    kernel->workgroup[dim] = size->number;
  }
  return GPUFIX_SUCCESS;
}

static gpufix_status read_contract(contract *kernel, const json_value *entry) {
  CHECK(copy_field(&kernel->symbol, entry,
                   gpufix_json_member(entry, "symbol") ? "symbol" : "name"));
  CHECK(read_formals(kernel, entry));
  CHECK(read_bindings(kernel, entry));
  return read_workgroup(kernel, entry);
}

static gpufix_status read_root(manifest **made, const json_value *root) {
  const json_value *version = NULL, *list = NULL;
  CHECK(get_field(&version, root, "version", JSON_COUNT));
  if (version->number != MANIFEST_VERSION)
    return gpufix_fail(
        GPUFIX_ERROR_UNSUPPORTED,
        "the manifest has version %u, but this runtime reads "
        "version %d; use the runtime of the gpufix that wrote it",
        version->number, MANIFEST_VERSION);
  CHECK(get_field(&list, root, "kernels", JSON_ARRAY));
  manifest *whole = *made =
      calloc(1, sizeof *whole + (list->number * sizeof(contract)));
  if (!whole)
    return gpufix_out_of_memory();
  CHECK(copy_field(&whole->triple, root, "triple"));
  CHECK(copy_field(&whole->chip, root, "chip"));
  for (const json_value *entry = list->first; entry; entry = entry->next) {
    uint32_t index = whole->count++;
    CHECK(gpufix_explain(read_contract(&whole->kernels[index], entry),
                         ", in kernels[%u]", index));
  }
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_read_manifest(manifest **made, const char *text,
                                   size_t bytes) {
  json_value *root = NULL;
  gpufix_status status = gpufix_read_json(&root, text, bytes);
  if (!status)
    status = read_root(made, root);
  gpufix_free_json(root);
  return status;
}

void gpufix_free_manifest(manifest *old) {
  if (!old)
    return;
  for (uint32_t i = 0; i != old->count; ++i) {
    free(old->kernels[i].symbol);
    free(old->kernels[i].formals);
  }
  free(old->triple);
  free(old->chip);
  free(old);
}

gpufix_status gpufix_check_chip(const manifest *given, int device) {
  char own[ARCHITECTURE_BYTES];
  CHECK(gpufix_backend->get_architecture(own, device));
  const char *prefix = gpufix_backend->triple_prefix;
  bool is_vendors = strncmp(given->triple, prefix, strlen(prefix)) == 0;
  if (is_vendors && (!*given->chip || gpufix_backend->runs(own, given->chip)))
    return GPUFIX_SUCCESS;
  return gpufix_fail(GPUFIX_ERROR_UNSUPPORTED,
                     "the manifest is for '%s' (%s), but device %d is %s; "
                     "compile for that",
                     given->chip, given->triple, device, own);
}
