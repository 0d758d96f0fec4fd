// What a test can ask of a stand-in driver. Both read these variables:
//
//   STANDIN_CHIP=<architecture>  the devices' chip, which then refuse another's
//                                code; sm_90 or gfx90a otherwise
//   STANDIN_NO_DEVICE=1          initialisation finds no device
//   STANDIN_ADDRESSES=shifted    devices see pinned bytes at a fixed distance
//   STANDIN_ADDRESSES=scattered  ... at a distance that differs for each pin
//   STANDIN_ADDRESSES=aliased    shifted, but CUDA says the host's works too
//   STANDIN_NO_READ_ONLY=1       CUDA's device 0 has no read-only registration
//   STANDIN_HIP_VERSION=<number> as hipRuntimeGetVersion has it; 7.0 otherwise
//   STANDIN_EXECUTOR=<library>   runs kernels; see standin/executor.h
//
// A `part` selects the driver functions whose names contain it, so that
// "HostRegister" serves for both vendors.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTNEXTLINE(performance-enum-size): shared with C.
typedef enum standin_kind {
  STANDIN_PIN,
  STANDIN_ALLOCATION,
  STANDIN_STREAM,
  STANDIN_EVENT,
  STANDIN_MODULE,
  /// Launches, copies, fills and waits that are queued and have not run.
  STANDIN_WORK,
  STANDIN_FUNCTION,
  STANDIN_CONTEXT,
  STANDIN_GLOBAL,
  STANDIN_KINDS,
} standin_kind;

typedef struct standin_launch_record {
  char kernel[64];
  unsigned grid[3], block[3], cluster[3], shared_bytes;
  int device;
  void *stream;
  void **params;
} standin_launch_record;

/// What the CUDA stand-in writes into a CUtensorMap.
typedef struct standin_tensor_map {
  void *address;
  unsigned long sizes[5], strides[4];
  unsigned short box[5];
  unsigned char steps[5], type, rank, interleave, swizzle, promotion, fill;
} standin_tensor_map;

bool standin_is_hip(void);
size_t standin_live(standin_kind kind);
bool standin_is_pinned(const void *ptr, size_t bytes);
size_t standin_pinned_bytes(void);
/// The driver's flags of the pin or allocation that has this byte.
unsigned standin_flags(const void *ptr);
standin_launch_record standin_last_launch(void);
/// The depth of this thread's context stack.
int standin_context_depth(void);
/// The device of this thread's current context, or -1.
int standin_device(void);

/// The number of driver calls so far.
unsigned long standin_calls(void);
unsigned long standin_calls_to(const char *part);

/// Queues, on the default stream, a kernel that reads these bytes. The driver
/// aborts if any of them is not pinned, now or before the kernel has run.
void standin_launch(const void *ptr, size_t bytes);

/// Maps new pages over these, as munmap and a later mmap would. The driver aborts
/// if work then reaches them through an earlier pin, which has the old ones.
void standin_replace_pages(void *pages, size_t bytes);

/// Makes one call return \p error, after this many more have been let through.
/// An error of 0 cancels that. \p part must stay alive.
void standin_fail_after(const char *part, int successes, int error);
/// The same for registration, which runs out of memory.
void standin_fail_register_after(int successes);
/// From now on every call returns error 4, as during the exit of a process.
void standin_shut_down(void);

#ifdef __cplusplus
}
#endif

#define EXPECT(condition)                                                      \
  ((condition) ? (void)0                                                       \
               : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__,  \
                          #condition),                                         \
                  abort()))
