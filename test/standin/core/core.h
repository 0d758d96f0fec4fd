// A driver with no GPU behind it, which both stand-ins share. What a real
// driver refuses is refused, and what it leaves undefined aborts.
//
// A vendor's file wraps each of these functions in CALL, which holds the one
// lock. Handles are serial numbers and never reused, so a stale one is always
// refused.
#pragma once

#include "../../Inputs/standin.h"
#include <stdint.h>

#pragma GCC visibility push(hidden)

/// The vendors agree on these numbers, which each one's file asserts.
enum {
  OK = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  NOT_INITIALIZED = 3,
  DEINITIALIZED = 4,
  NO_DEVICE = 100,
  INVALID_DEVICE = 101,
  INVALID_IMAGE = 200,
  INVALID_CONTEXT = 201,
  NO_BINARY_FOR_GPU = 209,
  INVALID_PTX = 218,
  INVALID_HANDLE = 400,
  NOT_FOUND = 500,
  ILLEGAL_ADDRESS = 700,
  ALREADY_REGISTERED = 712,
  NOT_REGISTERED = 713,
  NOT_SUPPORTED = 801,
};
enum { DEVICES = 2, DEFAULT_SHARED_BYTES = 48 << 10 };

typedef enum { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT } precondition;

bool core_enter(const char *name, precondition needs);
/// Returns \p result, or the reason for which core_enter refused the call.
int core_leave(int result);
#define CALL(needs, body)                                                      \
  core_leave(core_enter(__func__, needs) ? (int)(body) : OK)

/// A kernel or a variable of an image.
typedef struct symbol {
  struct symbol *next;
  char *name;
  bool is_kernel;
  /// A kernel's static shared memory, or the size of a variable.
  size_t bytes;
  /// The sizes of a kernel's parameters, which are read only from PTX.
  size_t *parameters, parameter_count;
  /// The start of a variable's initial value.
  uint32_t value[64];
  /// Whether that, with zeros after it, is known to be all of the value.
  bool is_whole;
  /// The kernel's handle or the variable's address, once asked for.
  void *instance;
} symbol;

static inline size_t known_bytes(const symbol *variable) {
  return variable->bytes < sizeof variable->value ? variable->bytes
                                                  : sizeof variable->value;
}

typedef struct function {
  const symbol *kernel;
  size_t max_dynamic_bytes;
  bool allows_large_clusters;
} function;

/// Lists an image's symbols. Those of a fat binary are not read: \p is_opaque.
int image_read(symbol **symbols, bool *is_opaque, const void *image);
/// Of HIP; it decides which code objects are read.
int image_hip_version(void);
/// The devices' architecture, as STANDIN_CHIP gives it.
const char *image_chip(void);
/// 90 for sm_90, and 1100 for gfx1100.
int image_chip_number(void);
symbol *image_add(symbol **symbols, const char *name, size_t length);

int core_init(unsigned flags);
int core_device_count(int *count);
int core_device_get(int *device, int ordinal);
int core_device_name(char *name, int bytes, int device);

int core_context_primary(void **context, int device);
int core_context_create(void **context, int device);
int core_context_destroy(void *context);
int core_context_get(void **context);
int core_context_set(void *context);
int core_context_push(void *context);
int core_context_pop(void **context);
int core_context_device(int *device);
int core_context_synchronize(void);

bool core_has_read_only(int device);
bool core_takes_host_addresses(void);
int core_pin(void *ptr, size_t bytes, unsigned flags);
int core_unpin(void *ptr);
int core_device_pointer(void **device_ptr, void *ptr, unsigned flags);
/// \p flags are 0, or those of managed memory.
int core_alloc(void **ptr, size_t bytes, unsigned flags);
int core_free(void *ptr);
int core_address_range(void **base, size_t *bytes, const void *ptr);
int core_copy(void *dst, const void *src, size_t bytes, void *stream);
int core_copy_now(void *dst, const void *src, size_t bytes, const void *device);
int core_fill(void *dst, uint32_t value, size_t width, size_t count,
              void *stream);

int core_stream_create(void **stream, unsigned flags);
int core_stream_synchronize(void *stream);
int core_stream_wait(void *stream, void *event, unsigned flags);
int core_event_create(void **event, unsigned flags);
int core_event_record(void *event, void *stream);
int core_event_synchronize(void *event);
/// For streams and events.
int core_destroy(void *handle, standin_kind kind);

int core_module_load(void **module, const void *image);
int core_module_unload(void *module);
int core_module_function(void **handle, void *module, const char *name);
int core_module_global(void **ptr, size_t *bytes, void *module,
                       const char *name);
/// Null if \p handle is no live function.
function *core_function(void *handle);
int core_launch(void *handle, standin_launch_record launch, void **extra);

#pragma GCC visibility pop
