// Loaded modules, with their kernels and variables.

#include "state.h"

int core_module_load(void **module, const void *image) {
  if (!image)
    return INVALID_VALUE;
  symbol *symbols = NULL;
  bool is_opaque;
  int result = image_read(&symbols, &is_opaque, image);
  if (result == NO_BINARY_FOR_GPU || (result && !has_executor()))
    return result;
  object *loaded = create(module, STANDIN_MODULE, 0);
  loaded->symbols = symbols;
  loaded->is_opaque = is_opaque || (has_executor() && !symbols);
  return OK;
}

static object *current_module(void *module) {
  object *found = lookup(module, STANDIN_MODULE);
  return found && found->context == current() ? found : NULL;
}

int core_module_unload(void *module) {
  object *found = current_module(module);
  if (!found)
    return INVALID_HANDLE;
  require(!is_module_pending(found->begin),
          "a module is unloaded under a pending launch");
  for (symbol *s = found->symbols, *next; s; s = next) {
    if (s->instance && s->is_kernel)
      core_destroy(s->instance, STANDIN_FUNCTION);
    else if (s->instance)
      release(find(&memory, (uintptr_t)s->instance, 1));
    next = s->next;
    free(s->name);
    free(s->parameters);
    free(s);
  }
  erase(&handles, found);
  return OK;
}

static symbol *named(const object *module, const char *name, bool is_kernel) {
  symbol *s = module->symbols;
  while (s && (s->is_kernel != is_kernel || strcmp(s->name, name) != 0))
    s = s->next;
  return s;
}

int core_module_function(void **handle, void *module, const char *name) {
  object *found = current_module(module);
  if (!found)
    return INVALID_HANDLE;
  symbol *kernel = named(found, name, true);
  if (!kernel && !found->is_opaque)
    return NOT_FOUND;
  if (!kernel) {
    kernel = image_add(&found->symbols, name, strlen(name));
    kernel->is_kernel = true;
  }
  if (!kernel->instance) {
    size_t limit = standin_is_hip() ? 64 << 10 : DEFAULT_SHARED_BYTES;
    object *made = create(&kernel->instance, STANDIN_FUNCTION, 0);
    made->module = found->begin;
    made->function = (function){
        kernel, kernel->bytes < limit ? limit - kernel->bytes : 0, false};
  }
  *handle = kernel->instance;
  return OK;
}

int core_module_global(void **ptr, size_t *bytes, void *module,
                       const char *name) {
  const object *found = current_module(module);
  if (!found)
    return INVALID_HANDLE;
  symbol *variable = named(found, name, false);
  if (!variable || !variable->bytes)
    return NOT_FOUND;
  if (!variable->instance) {
    EXPECT(!allocate(&variable->instance, STANDIN_GLOBAL, variable->bytes, 0));
    memcpy(variable->instance, variable->value, known_bytes(variable));
    if (variable->is_whole)
      find(&memory, (uintptr_t)variable->instance, 1)->variable =
          variable->name;
  }
  if (ptr)
    *ptr = variable->instance;
  if (bytes)
    *bytes = variable->bytes;
  return OK;
}

function *core_function(void *handle) {
  object *found = lookup(handle, STANDIN_FUNCTION);
  return found ? &found->function : NULL;
}
