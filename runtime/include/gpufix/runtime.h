//===- runtime.h - The host runtime ---------------------------------------===//
//
// Every function is thread-safe, and never ends the process.
// The driver is opened on first use: CUDA's, or else HIP's, unless
// GPUFIX_BACKEND names one. GPUFIX_TRACE=1 logs each call to stderr.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_RUNTIME_H
#define GPUFIX_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#define GPUFIX_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTNEXTLINE(performance-enum-size): generated code expects 32 bits.
typedef enum gpufix_status {
  GPUFIX_SUCCESS = 0,
  GPUFIX_ERROR_INVALID_ARGUMENT = 1,
  GPUFIX_ERROR_OUT_OF_MEMORY = 2,
  /// The driver's library, one of its symbols, or a device is missing.
  GPUFIX_ERROR_NO_DRIVER = 3,
  /// The driver refused a call.
  GPUFIX_ERROR_DRIVER = 4,
  GPUFIX_ERROR_NOT_REGISTERED = 5,
  /// Bytes that are pinned read-only were asked for as writable.
  GPUFIX_ERROR_READ_ONLY = 6,
  /// The module has no kernel of that name.
  GPUFIX_ERROR_NOT_FOUND = 7,
  /// The back end, or the device's view of memory, cannot do this.
  GPUFIX_ERROR_UNSUPPORTED = 8,
} gpufix_status;

/// The cause of this thread's latest failure; empty if it has had none.
GPUFIX_API const char *gpufix_last_error(void);

// Devices. Each thread works on one, in its primary context: at first the
// device of the thread's current context, or else device 0.

/// Sets \p name to "cuda" or "hip".
GPUFIX_API gpufix_status gpufix_backend_name(const char **name);
GPUFIX_API gpufix_status gpufix_device_count(int *count);
GPUFIX_API gpufix_status gpufix_device_name(char *name, size_t bytes,
                                            int device);
/// Writes what to compile for: "sm_90", or "gfx942:sramecc+:xnack-". Fails if
/// that does not fit in \p bytes; 256 are always enough.
GPUFIX_API gpufix_status gpufix_device_architecture(char *name, size_t bytes,
                                                    int device);
/// Makes \p device this thread's, for the runtime and for the driver.
GPUFIX_API gpufix_status gpufix_device_select(int device);
GPUFIX_API gpufix_status gpufix_device_synchronize(void);

// Host registration.

/// The device only reads the bytes. Memory that the host cannot write needs it.
#define GPUFIX_REGISTER_READ_ONLY 1U

/// Makes exactly these bytes visible to the device. Ranges may repeat, nest and
/// overlap. A size of 0 does nothing, and a failure changes nothing.
GPUFIX_API gpufix_status gpufix_host_register(void *ptr, size_t bytes,
                                              unsigned flags);

/// Ends one registration of the same \p ptr and \p bytes. Before any bytes are
/// unpinned, this waits for the kernels and copies that are running.
GPUFIX_API gpufix_status gpufix_host_unregister(void *ptr, size_t bytes);

/// Ends every registration of the same \p ptr and \p bytes, if there is any.
GPUFIX_API gpufix_status gpufix_host_unregister_all(void *ptr, size_t bytes);

/// The address at which this thread's device sees the registered \p bytes at
/// \p ptr. Fails if it sees them in pieces. A size of 0 gives \p ptr.
GPUFIX_API gpufix_status gpufix_host_device_pointer(void **device_ptr,
                                                    void *ptr, size_t bytes);

/// Registers the bytes from a memref's lowest element to the end of its
/// highest. The two fields of an unranked memref are \p rank and \p descriptor.
GPUFIX_API gpufix_status gpufix_host_register_memref(int64_t rank,
                                                     const void *descriptor,
                                                     size_t element_bytes,
                                                     unsigned flags);
GPUFIX_API gpufix_status gpufix_host_unregister_memref(int64_t rank,
                                                       const void *descriptor,
                                                       size_t element_bytes);

/// The same for a Fortran CFI_cdesc_t, from flang or gfortran.
GPUFIX_API gpufix_status gpufix_host_register_cfi(const void *descriptor,
                                                  unsigned flags);
GPUFIX_API gpufix_status gpufix_host_unregister_cfi(const void *descriptor);

// The plugin keeps these in the frame of a function whose stack objects it
// registers.

typedef struct gpufix_stack_object {
  void *ptr;
  size_t bytes;
  size_t registrations;
  struct gpufix_stack_object *older;
} gpufix_stack_object;

typedef struct gpufix_stack_guard {
  gpufix_stack_object *newest;
  void *frame;
  void *opaque[4];
} gpufix_stack_guard;

/// Between these two, a longjmp or a thread's exit that leaves the frame of
/// \p guard ends its objects' registrations. Guards are left in reverse order.
GPUFIX_API void gpufix_stack_guard_enter(gpufix_stack_guard *guard);
GPUFIX_API void gpufix_stack_guard_leave(gpufix_stack_guard *guard);

// Streams and events are the driver's own handles. A null stream is the default
// stream, which the streams made here do not wait for.

GPUFIX_API gpufix_status gpufix_stream_create(void **stream);
/// The stream's work still finishes.
GPUFIX_API gpufix_status gpufix_stream_destroy(void *stream);
GPUFIX_API gpufix_status gpufix_stream_synchronize(void *stream);
GPUFIX_API gpufix_status gpufix_stream_wait_event(void *stream, void *event);

GPUFIX_API gpufix_status gpufix_event_create(void **event);
GPUFIX_API gpufix_status gpufix_event_destroy(void *event);
/// \p stream may be of another device than \p event.
GPUFIX_API gpufix_status gpufix_event_record(void *event, void *stream);
GPUFIX_API gpufix_status gpufix_event_synchronize(void *event);

// Device memory. A size or a count of 0 does nothing, and allocates null.

/// The host can read and write the memory too.
#define GPUFIX_ALLOC_MANAGED 1U

GPUFIX_API gpufix_status gpufix_alloc(void **ptr, size_t bytes, unsigned flags);
GPUFIX_API gpufix_status gpufix_free(void *ptr);
/// Queues a copy. Either side may be on the host, and registered in any way.
GPUFIX_API gpufix_status gpufix_copy(void *dst, const void *src, size_t bytes,
                                     void *stream);
/// Queues stores of \p value to \p count elements of 1, 2 or 4 bytes.
GPUFIX_API gpufix_status gpufix_fill(void *dst, uint32_t value,
                                     size_t element_bytes, size_t count,
                                     void *stream);

// Modules and kernels work on every device that can run their code.

typedef struct gpufix_module gpufix_module;
typedef struct gpufix_kernel gpufix_kernel;

/// Loads PTX, a cubin, a fatbin or an hsaco from a copy of \p image. With
/// \p bytes 0 nothing is copied: the image must outlive the module, and PTX
/// must end in a null character.
GPUFIX_API gpufix_status gpufix_module_load(gpufix_module **module,
                                            const void *image, size_t bytes);
/// Waits for the module's devices, and frees it and its kernels.
GPUFIX_API gpufix_status gpufix_module_unload(gpufix_module *module);
GPUFIX_API gpufix_status gpufix_module_get_kernel(gpufix_kernel **kernel,
                                                  gpufix_module *module,
                                                  const char *name);

typedef struct gpufix_launch_config {
  /// In workgroups.
  uint32_t grid[3];
  /// In threads.
  uint32_t block[3];
  /// In workgroups; all 0 for none.
  uint32_t cluster[3];
  /// Dynamic shared memory, without what the kernel says it needs itself.
  uint32_t shared_bytes;
  void *stream;
} gpufix_launch_config;

/// Queues a kernel. \p params has the address of each argument; all are copied
/// before this returns.
GPUFIX_API gpufix_status gpufix_launch(gpufix_kernel *kernel,
                                       const gpufix_launch_config *config,
                                       void **params);

// NOLINTNEXTLINE(performance-enum-size): generated code expects 32 bits.
typedef enum gpufix_argument_kind {
  /// An argument of any type, as the source has it in memory.
  GPUFIX_ARGUMENT_BYTES = 0,
  // The plugin gives these, so that more mistakes are caught.
  /// What the CPU's ABI has made of a struct, or of one word of it.
  GPUFIX_ARGUMENT_PIECE = 1,
  GPUFIX_ARGUMENT_INTEGER = 2,
  GPUFIX_ARGUMENT_POINTER = 3,
  GPUFIX_ARGUMENT_REAL = 4,
  /// A double that may stand for a float.
  GPUFIX_ARGUMENT_PROMOTED = 5,
} gpufix_argument_kind;

typedef struct gpufix_argument {
  const void *address;
  size_t bytes;
  gpufix_argument_kind kind;
} gpufix_argument;

/// Queues a kernel with the arguments that its source declares. If it was
/// compiled for a CPU, they are checked, and split as that CPU's ABI did.
GPUFIX_API gpufix_status gpufix_launch_arguments(
    gpufix_kernel *kernel, const gpufix_launch_config *config,
    const gpufix_argument *arguments, size_t count);

/// The same, with the arguments themselves. This is the marker __gpufix_launch,
/// so the caller must be compiled with the plugin.
gpufix_status gpufix_launch_with(gpufix_kernel *kernel,
                                 const gpufix_launch_config *config,
                                 ...) __asm__("__gpufix_launch");

// Launching from the manifest, which says what each kernel takes.

/// Gives \p module the JSON that was written when it was compiled, once. The
/// text is not kept. With \p bytes 0 it must end in a null character.
GPUFIX_API gpufix_status gpufix_module_set_manifest(gpufix_module *module,
                                                    const char *json,
                                                    size_t bytes);

/// Memory at an address of the device. It may be null if \p bytes is 0.
typedef struct gpufix_buffer {
  void *address;
  size_t bytes;
} gpufix_buffer;

/// A value in the host's memory, which is copied before the launch returns.
typedef struct gpufix_constant {
  const void *address;
  size_t bytes;
} gpufix_constant;

/// Checks a launch against the module's manifest, and queues it if all is well.
/// \p buffers are the kernel's pointer parameters, or its bindings in the order
/// of their numbers, with no entry for a gap. \p constants are its other
/// parameters, or its constants from 0 up. A block of all 0 stands for the
/// workgroup size that the kernel states.
GPUFIX_API gpufix_status
gpufix_launch_buffers(gpufix_kernel *kernel, const gpufix_launch_config *config,
                      const gpufix_buffer *buffers, size_t buffer_count,
                      const gpufix_constant *constants, size_t constant_count);

// Tensor maps, on CUDA.

#define GPUFIX_TENSOR_MAX_RANK 5

/// A CUtensorMap, aligned as in CUDA 13. A kernel takes it by value, or reads
/// it from device memory.
typedef struct gpufix_tensor_map {
  uint64_t opaque[16];
} __attribute__((aligned(128))) gpufix_tensor_map;

/// What cuTensorMapEncodeTiled takes. Dimension 0 is the innermost, and the
/// first five fields have the values of CUDA's enumerations.
typedef struct gpufix_tensor_layout {
  uint32_t data_type, interleave, swizzle, l2_promotion, out_of_bounds_fill;
  uint32_t rank;
  void *address;
  uint64_t sizes[GPUFIX_TENSOR_MAX_RANK];
  /// In bytes, from dimension 1 up.
  uint64_t strides[GPUFIX_TENSOR_MAX_RANK - 1];
  uint32_t box[GPUFIX_TENSOR_MAX_RANK];
  /// The distance between the elements that a box takes; 0 stands for 1.
  uint32_t steps[GPUFIX_TENSOR_MAX_RANK];
} gpufix_tensor_layout;

GPUFIX_API gpufix_status gpufix_tensor_map_encode(
    gpufix_tensor_map *map, const gpufix_tensor_layout *layout);

#ifdef __cplusplus
}
#endif

#endif // GPUFIX_RUNTIME_H
