// What the files of the core share. All of it is used under the one lock.
#pragma once

#include "core.h"
#include <pthread.h>
#include <search.h>
#include <string.h>
#include <sys/queue.h>

#pragma GCC visibility push(hidden)

/// A device's address for a pin differs from the host's from this bit up.
enum { TAG_SHIFT = 47 };
enum { PORTABLE = 1, MAPPED = 2, CUDA_READ_ONLY = 8, NON_BLOCKING = 1 };

/// A point in a stream. The default stream has its context's handle.
typedef struct place {
  uintptr_t context, stream, time;
  bool is_blocking;
} place;

/// A handle, which covers one serial number, or a range of memory.
typedef struct object {
  uintptr_t begin, end;
  standin_kind kind;
  uintptr_t context;
  unsigned flags;
  union {
    struct {
      int device;
      bool has_faulted;
    };
    struct {
      /// What a device adds to the host's address.
      uintptr_t tag;
      bool is_read_only;
      /// The bytes whose pages were replaced after they were pinned.
      uintptr_t old_begin, old_end;
      /// As in standin_region.
      const char *variable;
    };
    struct {
      symbol *symbols;
      bool is_opaque;
    };
    struct {
      function function;
      uintptr_t module;
    };
    place recorded;
  };
} object;

typedef struct work {
  TAILQ_ENTRY(work) link;
  place at, awaited;
  /// A copy has both, a fill has dst, and standin_launch has src.
  char *dst;
  const char *src;
  size_t bytes, width;
  uint32_t value;
  void *staged, *job;
  uintptr_t module;
} work;

static inline void require(bool condition, const char *mistake) {
  if (condition)
    return;
  fprintf(stderr, "stand-in driver: %s\n", mistake);
  abort();
}

static inline void *pointer(uintptr_t value) {
  return (void *)value; // NOLINT(performance-no-int-to-ptr)
}

// calls.c
extern pthread_mutex_t lock;
/// NOT_INITIALIZED, OK or DEINITIALIZED.
extern int state;
#define RETURN_LOCKED(value)                                                   \
  pthread_mutex_lock(&lock);                                                   \
  __auto_type result = (value);                                                \
  pthread_mutex_unlock(&lock);                                                 \
  return result

// objects.c
/// Search trees of objects.
extern void *handles, *memory;
extern size_t live[STANDIN_KINDS];
/// The last number that was given to a handle or to a place.
extern uintptr_t serial;
/// One of the objects that overlap the range.
object *find(void **tree, uintptr_t begin, size_t bytes);
object *lookup(const void *handle, standin_kind kind);
object *add(void **tree, standin_kind kind, uintptr_t begin, size_t bytes,
            unsigned flags);
object *create(void **handle, standin_kind kind, unsigned flags);
void erase(void **tree, object *old);

// contexts.c
/// The calling thread's context, or 0.
uintptr_t current(void);
uintptr_t current_or_primary(void);
object *context_of(uintptr_t handle);
/// ILLEGAL_ADDRESS once a kernel has faulted in the context.
int health(uintptr_t context);

// queue.c
/// The place after all that is in \p stream; false if it is no live stream.
bool end_of(place *end, void *stream);
int enqueue(work item);
void run_before(place limit);
/// Runs all of the context's work, and returns its health.
int drain(uintptr_t context);
bool is_range_pending(const object *range);
bool is_module_pending(uintptr_t module);

// memory.c
/// Reads STANDIN_ADDRESSES.
void read_address_mode(void);
int allocate(void **ptr, standin_kind kind, size_t bytes, unsigned flags);
void release(object *range);
bool is_visible(const object *range, uintptr_t context);
bool is_pinned(uintptr_t begin, uintptr_t end);
void require_current_pages(const object *range, uintptr_t begin, uintptr_t end);

// launches.c
/// Opens the library that STANDIN_EXECUTOR names, if it is set.
void load_executor(void);
bool has_executor(void);
void run_kernel(void *job, uintptr_t context);

#pragma GCC visibility pop
