// How a stand-in driver has a kernel run. If STANDIN_EXECUTOR names a library,
// the driver opens it and binds these two functions. Otherwise a launch is only
// checked and queued.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Memory that the device can reach: an allocation, or pinned host bytes.
typedef struct standin_region {
  uint64_t device_address;
  void *host;
  size_t bytes;
  bool read_only;
  /// The name of the module's variable that these bytes are, or null.
  const char *variable;
} standin_region;

typedef struct standin_kernel_call {
  const char *kernel;
  unsigned grid[3];
  unsigned block[3];
  unsigned shared_bytes;
  void **params;
  /// The chip's own, for IR that states none.
  unsigned subgroup_size;
} standin_kernel_call;

/// Called by the launch; copies the arguments. Null, after a message on stderr,
/// if the kernel cannot be run.
void *standin_prepare(const standin_kernel_call *call);

/// Called when the stream reaches the launch, with the memory that the device
/// has then; frees \p job. False, after a message on stderr, on a fault.
bool standin_execute(void *job, const standin_region *regions, size_t count);

#ifdef __cplusplus
}
#endif
