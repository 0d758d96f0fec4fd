//===- registry.c - Reference-counted host registration -------------------===//
//
// The driver refuses ranges that overlap, and unpins only whole ranges. So the
// registry keeps two sets:
//
//   holds   the ranges that callers registered, each with a count;
//   pins    the disjoint ranges that the driver has, each with the number of
//           holds that touch it.
//
// A new hold pins the gaps that it covers, so a hold always lies wholly in
// pins. A pin goes when the last hold that touches it does.
//
//===----------------------------------------------------------------------===//

#include "driver.h"
#include "status.h"
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

/// The bytes from begin up to end: a hold or a pin.
typedef struct range {
  uintptr_t begin;
  uintptr_t end;
  size_t count;
  bool read_only;
  /// Pins only.
  void *context;
} range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *holds;
static void *pins;

static int compare_exactly(const void *lhs, const void *rhs) {
  const range *a = lhs;
  const range *b = rhs;
  if (a->begin != b->begin)
    return a->begin < b->begin ? -1 : 1;
  return (a->end > b->end) - (a->end < b->end);
}

/// Pins are disjoint, so a search finds one that overlaps the key.
static int compare_by_overlap(const void *lhs, const void *rhs) {
  const range *a = lhs;
  const range *b = rhs;
  return (a->begin >= b->end) - (a->end <= b->begin);
}

static range *find(void *const *set, const range *key,
                   int (*compare)(const void *, const void *)) {
  range **node = (range **)tfind(key, set, compare);
  return node ? *node : NULL;
}

static range *insert(void **set, const range *value,
                     int (*compare)(const void *, const void *)) {
  range *copy = malloc(sizeof *copy);
  if (copy) {
    *copy = *value;
    if (tsearch(copy, set, compare))
      return copy;
  }
  free(copy);
  gpufix_fail(GPUFIX_ERROR_OUT_OF_MEMORY, "out of memory");
  return NULL;
}

static void erase(void **set, range *member,
                  int (*compare)(const void *, const void *)) {
  tdelete(member, set, compare);
  free(member);
}

/// The lowest pin with bytes from \p begin up to \p end, or null.
static range *first_pin(uintptr_t begin, uintptr_t end) {
  range *lowest = NULL;
  range key = {.begin = begin, .end = end};
  for (range *pin;
       key.begin < key.end && (pin = find(&pins, &key, compare_by_overlap));
       key.end = pin->begin)
    lowest = pin;
  return lowest;
}

static void *to_pointer(uintptr_t address) {
  return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static gpufix_status add_pin(range gap) {
  range *pin = insert(&pins, &gap, compare_by_overlap);
  if (!pin)
    return GPUFIX_ERROR_OUT_OF_MEMORY;
  gpufix_status status = gpufix_driver_pin(
      to_pointer(gap.begin), gap.end - gap.begin, gap.read_only, &pin->context);
  if (status)
    erase(&pins, pin, compare_by_overlap);
  return status;
}

/// Takes one count off the pins from \p begin up to \p end. It goes on after a
/// failure, since the caller is about to give up the memory regardless.
static gpufix_status release_pins(uintptr_t begin, uintptr_t end, bool wait) {
  gpufix_status result = GPUFIX_SUCCESS;
  void *waited_for = NULL;
  for (range *pin; (pin = first_pin(begin, end));) {
    begin = pin->end;
    if (--pin->count != 0)
      continue;
    gpufix_status status = GPUFIX_SUCCESS;
    if (wait && pin->context != waited_for)
      status = gpufix_driver_wait(waited_for = pin->context);
    result = status ? status : result;
    status = gpufix_driver_unpin(to_pointer(pin->begin), pin->context);
    result = status ? status : result;
    erase(&pins, pin, compare_by_overlap);
  }
  return result;
}

/// Adds one count to the pins under \p hold, pinning the gaps.
static gpufix_status acquire_pins(const range *hold) {
  for (uintptr_t next = hold->begin; next < hold->end;) {
    range *pin = first_pin(next, hold->end);
    if (pin && pin->begin <= next) {
      ++pin->count;
      next = pin->end;
      continue;
    }
    range gap = {next, pin ? pin->begin : hold->end, 1, hold->read_only, NULL};
    gpufix_status status = add_pin(gap);
    if (status) {
      release_pins(hold->begin, next, false);
      return status;
    }
    next = gap.end;
  }
  return GPUFIX_SUCCESS;
}

static gpufix_status add_hold(range wanted) {
  // Changing a pin's flags would unpin it for a moment.
  for (range *pin = first_pin(wanted.begin, wanted.end);
       pin && !wanted.read_only; pin = first_pin(pin->end, wanted.end))
    if (pin->read_only)
      return gpufix_fail(GPUFIX_ERROR_READ_ONLY,
                         "the bytes at %p are already registered read-only",
                         to_pointer(pin->begin));

  range *hold = find(&holds, &wanted, compare_exactly);
  if (hold) {
    ++hold->count;
    return GPUFIX_SUCCESS;
  }
  hold = insert(&holds, &wanted, compare_exactly);
  if (!hold)
    return GPUFIX_ERROR_OUT_OF_MEMORY;
  gpufix_status status = acquire_pins(hold);
  if (status)
    erase(&holds, hold, compare_exactly);
  return status;
}

static gpufix_status remove_hold(range wanted) {
  range *hold = find(&holds, &wanted, compare_exactly);
  if (!hold)
    return gpufix_fail(GPUFIX_ERROR_NOT_REGISTERED,
                       "no registration has exactly these %zu bytes at %p",
                       (size_t)(wanted.end - wanted.begin),
                       to_pointer(wanted.begin));
  if (--hold->count != 0)
    return GPUFIX_SUCCESS;
  erase(&holds, hold, compare_exactly);
  return release_pins(wanted.begin, wanted.end, true);
}

static gpufix_status update(gpufix_status (*change)(range), void *ptr,
                            size_t bytes, unsigned flags) {
  uintptr_t begin = (uintptr_t)ptr;
  if (flags & ~GPUFIX_REGISTER_READ_ONLY)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT, "unknown flags %#x",
                       flags);
  if (bytes == 0)
    return GPUFIX_SUCCESS;
  if (!ptr || bytes > UINTPTR_MAX - begin)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "%zu bytes at %p are no range of memory", bytes, ptr);
  pthread_mutex_lock(&lock);
  gpufix_status status =
      change((range){begin, begin + bytes, 1, flags != 0, NULL});
  pthread_mutex_unlock(&lock);
  return status;
}

gpufix_status gpufix_host_register(void *ptr, size_t bytes, unsigned flags) {
  return gpufix_trace(update(add_hold, ptr, bytes, flags),
                      "gpufix_host_register(%p, %zu, %u)", ptr, bytes, flags);
}

gpufix_status gpufix_host_unregister(void *ptr, size_t bytes) {
  return gpufix_trace(update(remove_hold, ptr, bytes, 0),
                      "gpufix_host_unregister(%p, %zu)", ptr, bytes);
}
