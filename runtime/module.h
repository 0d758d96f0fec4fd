//===- module.h - Modules and their kernels, on each device ---------------===//

#ifndef GPUFIX_RUNTIME_MODULE_H
#define GPUFIX_RUNTIME_MODULE_H

#include "device.h"
#include "manifest.h"
#include <pthread.h>
#include <stdatomic.h>

struct gpufix_module {
  pthread_mutex_t lock;
  const void *image;
  /// The image, if it is ours.
  void *copy;
  /// Null until it is set; it never changes after that.
  _Atomic(manifest *) manifest;
  /// By name.
  void *kernels;
  /// One for each device; null where it is not loaded.
  void *handles[];
};

/// A kernel on one device.
typedef struct binding {
  /// Null until the kernel is first used there; own_bytes is set before it.
  _Atomic(void *) function;
  /// The dynamic shared memory that the kernel says it needs.
  uint32_t own_bytes;
  atomic_uint_least32_t allowed_bytes;
  atomic_bool allows_large_clusters;
  /// Null until a launch has found that the manifest fits this device.
  _Atomic(const contract *) terms;
} binding;

struct gpufix_kernel {
  const char *name;
  gpufix_module *module;
  /// What gpufix_get_record gives, once knows_record is set.
  uint32_t *record;
  atomic_bool knows_record;
  /// One for each device.
  binding bindings[];
};

/// The symbol that the plugin gives a kernel whose name the back end cannot
/// take; see plugin/Support/SymbolNames.h. Null if memory has run out.
char *gpufix_escape_name(const char *name);

/// Makes sure that \p kernel has its function on \p device.
gpufix_status gpufix_bind_kernel(gpufix_kernel *kernel, int device);

/// Makes sure that a bound \p kernel has at least these allowances.
gpufix_status gpufix_allow(gpufix_kernel *kernel, int device,
                           allowances wanted);

/// Gives a word for each parameter of \p kernel and then 0, or null if the
/// kernel was not compiled for a CPU. See
/// plugin/Passes/Interface/CPU/ParameterRecords.cpp.
gpufix_status gpufix_get_record(gpufix_kernel *kernel, const uint32_t **record);

/// Gives the manifest's entry for \p kernel, if \p device can run it.
gpufix_status gpufix_get_contract(const contract **terms, gpufix_kernel *kernel,
                                  int device);

/// gpufix_launch, with the drivers' other way to pass arguments.
gpufix_status gpufix_launch_extra(gpufix_kernel *kernel,
                                  const gpufix_launch_config *config,
                                  void **params, void **extra);

#endif // GPUFIX_RUNTIME_MODULE_H
