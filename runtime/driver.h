//===- driver.h - What the core needs from a GPU driver -------------------===//
//
// HIP's module interface follows CUDA's driver interface, so most calls have
// one signature and differ in name alone. The rest are a driver's operations.
// The types and numbers are part of the drivers' ABIs, so no toolkit is needed
// to build; tests compare them with the vendors' headers.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_RUNTIME_DRIVER_H
#define GPUFIX_RUNTIME_DRIVER_H

#include "status.h"
#include <stdbool.h>

#if UINTPTR_MAX != UINT64_MAX
#error "the runtime passes device addresses as pointers, so needs a 64-bit host"
#endif

/// Each returns 0, or the driver's number for the error.
// clang-format off
#define DRIVER_CALLS(X)                                                        \
  X(init, unsigned flags)                                                      \
  X(device_count, int *count)                                                  \
  X(device_get, int *handle, int device)                                       \
  X(device_name, char *name, int bytes, int handle)                            \
  X(current_device, int *handle)                                               \
  X(synchronize, void)                                                         \
  X(host_register, void *ptr, size_t bytes, unsigned flags)                    \
  X(host_unregister, void *ptr)                                                \
  X(host_device_pointer, void **device_ptr, void *ptr, unsigned flags)         \
  X(stream_create, void **stream, unsigned flags)                              \
  X(stream_destroy, void *stream)                                              \
  X(stream_synchronize, void *stream)                                          \
  X(stream_wait_event, void *stream, void *event, unsigned flags)              \
  X(event_create, void **event, unsigned flags)                                \
  X(event_destroy, void *event)                                                \
  X(event_record, void *event, void *stream)                                   \
  X(event_synchronize, void *event)                                            \
  X(alloc, void **ptr, size_t bytes)                                           \
  X(alloc_managed, void **ptr, size_t bytes, unsigned flags)                   \
  X(release, void *ptr)                                                        \
  X(address_range, void **base, size_t *bytes, void *ptr)                      \
  X(read, void *dst, void *src, size_t bytes)                                  \
  X(fill_8, void *dst, uint8_t value, size_t count, void *stream)              \
  X(fill_16, void *dst, uint16_t value, size_t count, void *stream)            \
  X(fill_32, void *dst, uint32_t value, size_t count, void *stream)            \
  X(module_unload, void *module)                                               \
  X(get_function, void **function, void *module, const char *name)             \
  X(get_global, void **ptr, size_t *bytes, void *module, const char *name)     \
  X(launch, void *function, unsigned gx, unsigned gy, unsigned gz,             \
    unsigned bx, unsigned by, unsigned bz, unsigned shared, void *stream,      \
    void **params, void **extra)                                               \
  /* CUDA alone. */                                                            \
  X(cuda_error_name, int result, const char **name)                            \
  X(cuda_device_attribute, int *value, int attribute, int handle)              \
  X(cuda_retain_primary, void **context, int handle)                           \
  X(cuda_get_context, void **context)                                          \
  X(cuda_set_context, void *context)                                           \
  X(cuda_push_context, void *context)                                          \
  X(cuda_pop_context, void **context)                                          \
  X(cuda_copy, void *dst, const void *src, size_t bytes, void *stream)         \
  X(cuda_module_load, void **module, const void *image, unsigned count,        \
    int *options, void **values)                                               \
  X(cuda_get_attribute, int *value, int attribute, void *function)             \
  X(cuda_set_attribute, void *function, int attribute, int value)              \
  X(cuda_parameter, void *function, size_t index, size_t *offset,              \
    size_t *bytes)                                                             \
  X(cuda_launch, const void *config, void *function, void **params,            \
    void **extra)                                                              \
  X(cuda_encode_tiled, void *map, int type, uint32_t rank, void *address,      \
    const uint64_t *sizes, const uint64_t *strides, const uint32_t *box,       \
    const uint32_t *steps, int interleave, int swizzle, int promotion,         \
    int fill)                                                                  \
  /* HIP alone. */                                                             \
  X(hip_clear_error, void)                                                     \
  X(hip_version, int *version)                                                 \
  X(hip_properties, void *properties, int device)                              \
  X(hip_set_device, int device)                                                \
  X(hip_copy, void *dst, const void *src, size_t bytes, int kind,              \
    void *stream)                                                              \
  X(hip_module_load, void **module, const void *image)
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses, performance-enum-size)
typedef enum driver_call {
#define X(name, ...) CALL_##name,
  DRIVER_CALLS(X)
#undef X
      CALL_COUNT
} driver_call;

/// The chosen driver's functions; null where its library lacks one.
extern union driver_functions {
  struct {
#define X(name, ...) int (*name)(__VA_ARGS__);
    DRIVER_CALLS(X)
#undef X
  };
  void *slots[CALL_COUNT];
} gpufix_functions;

/// Numbers that the two drivers share.
enum {
  RESULT_MISSING_SYMBOL = -1, // Ours.
  RESULT_INVALID_VALUE = 1,
  RESULT_DEINITIALIZED = 4,
  RESULT_INVALID_CONTEXT = 201,
  RESULT_OPERATING_SYSTEM = 304,
  RESULT_INVALID_HANDLE = 400,
  RESULT_NOT_FOUND = 500,

  REGISTER_PORTABLE = 1,
  REGISTER_DEVICE_MAP = 2,
  STREAM_NON_BLOCKING = 1,
  EVENT_DISABLE_TIMING = 2,
  ALLOC_ATTACH_GLOBAL = 1,
};

/// Makes a call, and gives the driver's result.
#define TRY(name, ...)                                                         \
  (gpufix_driver_has_ended() ? RESULT_DEINITIALIZED                            \
   : gpufix_functions.name   ? gpufix_functions.name(__VA_ARGS__)              \
                             : RESULT_MISSING_SYMBOL)

/// Makes a call, and gives a status.
#define CALL(name, ...) gpufix_check(CALL_##name, TRY(name, __VA_ARGS__))
// NOLINTEND(bugprone-macro-parentheses, performance-enum-size)

gpufix_status gpufix_check(driver_call call, int result);

/// Whether this thread's latest failure in the driver is how it refuses to pin
/// pages of the wrong kind.
bool gpufix_refused_the_pages(void);

/// Whether the driver has shut down, which it may before the program's
/// destructors run. It has then released everything itself.
bool gpufix_driver_has_ended(void);

enum { MAX_DEVICES = 64, ARCHITECTURE_BYTES = 256 };

typedef struct loaded_kernel {
  const void *image;
  const char *symbol;
  void *function;
} loaded_kernel;

/// The count goes on past the capacity.
typedef struct parameter_sizes {
  size_t *bytes;
  size_t capacity, count;
} parameter_sizes;

static inline void gpufix_add_parameter(parameter_sizes *sizes, size_t bytes) {
  if (sizes->count < sizes->capacity)
    sizes->bytes[sizes->count] = bytes;
  ++sizes->count;
}

/// What a kernel's function has been allowed, beyond the driver's defaults.
typedef struct allowances {
  uint32_t shared_bytes;
  bool large_clusters;
} allowances;

typedef struct gpufix_driver {
  /// As GPUFIX_BACKEND spells it.
  const char *name;
  /// How the triples of its GPUs start.
  const char *triple_prefix;
  /// In the order to try, and ending in null.
  const char *libraries[5];
  const char *symbols[CALL_COUNT];
  /// Whether the streams of MLIR's own wrappers wait for the default stream.
  bool has_blocking_mlir_streams;
  /// Its static destructors take it down, and it has no error for a later call.
  bool ends_silently;

  /// Null for a number that the driver does not know.
  const char *(*error_name)(void *library, int result);

  /// Gives the context that the runtime uses on \p device.
  gpufix_status (*open_device)(void **context, int device);
  /// Null if the thread has none.
  gpufix_status (*get_context)(void **context);
  gpufix_status (*set_context)(void *context);
  /// Makes \p context current until pop_context brings \p previous back.
  gpufix_status (*push_context)(void *context);
  void (*pop_context)(void *previous);

  gpufix_status (*copy)(void *dst, const void *src, size_t bytes, void *stream);
  gpufix_status (*load_module)(void **module, const void *image);

  /// \p name has ARCHITECTURE_BYTES.
  gpufix_status (*get_architecture)(char *name, int device);
  /// Whether a device of \p architecture may run code for \p chip.
  bool (*runs)(const char *architecture, const char *chip);
  /// False if the driver and the image do not tell.
  bool (*get_parameters)(parameter_sizes *found, const loaded_kernel *kernel);

  // These are null where the driver has no such thing.

  /// The flag that registers read-only memory on \p device; 0 if it has none.
  unsigned (*read_only_flag)(int device);
  /// Whether \p device takes the host's address of registered memory, even
  /// where the driver gives another.
  bool (*takes_host_addresses)(int device);
  /// Raises \p function's limits from \p had to \p wanted.
  gpufix_status (*allow)(void *function, allowances had, allowances wanted);
  /// Gives the result of cuda_launch.
  int (*launch_clusters)(void *function, const gpufix_launch_config *config,
                         void **params, void **extra);
  gpufix_status (*encode_tensor_map)(gpufix_tensor_map *map,
                                     const gpufix_tensor_layout *layout);
} gpufix_driver;

extern const gpufix_driver gpufix_cuda, gpufix_hip;

/// HIP's get_parameters.
bool gpufix_get_hsaco_parameters(parameter_sizes *found,
                                 const loaded_kernel *kernel);

/// Both are set once gpufix_load_driver has succeeded.
extern const gpufix_driver *gpufix_backend;
extern int gpufix_devices;

gpufix_status gpufix_load_driver(void);

#endif // GPUFIX_RUNTIME_DRIVER_H
