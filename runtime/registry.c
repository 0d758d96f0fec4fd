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

#include "registry.h"
#include "device.h"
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
  /// Pins only: the device in whose context the driver has it.
  int device;
  /// Pins only: where one device sees begin, once it has been asked.
  int viewer;
  void *view;
} range;

/// Copies, which can take long, share it; they must not starve registrations.
static pthread_rwlock_t lock =
    PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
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
  gpufix_out_of_memory();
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

static gpufix_status pin_in_driver(range *pin) {
  visit state;
  CHECK(gpufix_get_device(&pin->device));
  CHECK(gpufix_enter(&state, pin->device));
  unsigned flags = REGISTER_PORTABLE | REGISTER_DEVICE_MAP |
                   (pin->read_only ? gpufix_backend->read_only_flag : 0);
  size_t bytes = pin->end - pin->begin;
  gpufix_status status =
      CALL(host_register, to_pointer(pin->begin), bytes, flags);
  gpufix_explain(status, " for %zu bytes at %p", bytes, to_pointer(pin->begin));
  if (status && gpufix_refused_the_pages())
    gpufix_explain(
        status,
        "; they may be unmapped, read-only, or the driver's own memory");
  return gpufix_leave(&state, status);
}

static gpufix_status unpin_in_driver(const range *pin) {
  visit state;
  CHECK(gpufix_enter(&state, pin->device));
  return gpufix_leave(&state, CALL(host_unregister, to_pointer(pin->begin)));
}

static gpufix_status add_pin(range gap) {
  range *pin = insert(&pins, &gap, compare_by_overlap);
  if (!pin)
    return GPUFIX_ERROR_OUT_OF_MEMORY;
  gpufix_status status = pin_in_driver(pin);
  if (status)
    erase(&pins, pin, compare_by_overlap);
  return status;
}

/// Takes one count off the pins from \p begin up to \p end. It goes on after a
/// failure, since the caller is about to give up the memory regardless.
static gpufix_status release_pins(uintptr_t begin, uintptr_t end, bool wait) {
  gpufix_status result = GPUFIX_SUCCESS;
  for (range *pin; (pin = first_pin(begin, end));) {
    begin = pin->end;
    if (--pin->count != 0)
      continue;
    if (wait)
      result = gpufix_wait_for_all();
    wait = false;
    gpufix_status status = unpin_in_driver(pin);
    result = status ? status : result;
    erase(&pins, pin, compare_by_overlap);
  }
  return gpufix_released(result);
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
    range gap = {.begin = next,
                 .end = pin ? pin->begin : hold->end,
                 .count = 1,
                 .read_only = hold->read_only};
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
  range *hold = find(&holds, &wanted, compare_exactly);
  // Changing a pin's flags would unpin it for a moment.
  if (!wanted.read_only && (!hold || hold->read_only))
    for (range *pin = first_pin(wanted.begin, wanted.end); pin;
         pin = first_pin(pin->end, wanted.end))
      if (pin->read_only)
        return gpufix_fail(GPUFIX_ERROR_READ_ONLY,
                           "the bytes at %p are already registered read-only",
                           to_pointer(pin->begin));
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

gpufix_status gpufix_check_range(const void *ptr, size_t bytes) {
  if (!ptr || bytes > UINTPTR_MAX - (uintptr_t)ptr)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "%zu bytes at %p are no range of memory", bytes, ptr);
  return GPUFIX_SUCCESS;
}

static gpufix_status update(gpufix_status (*change)(range), void *ptr,
                            size_t bytes, unsigned flags) {
  uintptr_t begin = (uintptr_t)ptr;
  if (flags & ~GPUFIX_REGISTER_READ_ONLY)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT, "unknown flags %#x",
                       flags);
  if (bytes == 0)
    return GPUFIX_SUCCESS;
  CHECK(gpufix_check_range(ptr, bytes));
  pthread_rwlock_wrlock(&lock);
  gpufix_status status = change((range){
      .begin = begin, .end = begin + bytes, .count = 1, .read_only = flags});
  pthread_rwlock_unlock(&lock);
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

static gpufix_status ask_for_view(range *pin) {
  int device = 0;
  CHECK(gpufix_get_device(&device));
  if (pin->view && pin->viewer == device)
    return GPUFIX_SUCCESS;
  visit state;
  void *view = NULL;
  CHECK(gpufix_enter(&state, device));
  CHECK(gpufix_leave(
      &state, CALL(host_device_pointer, &view, to_pointer(pin->begin), 0)));
  pin->viewer = device;
  pin->view = view;
  return GPUFIX_SUCCESS;
}

static gpufix_status translate(void **device_ptr, uintptr_t begin,
                               uintptr_t end) {
  uintptr_t shift = 0;
  for (uintptr_t next = begin; next < end;) {
    range *pin = first_pin(next, next + 1);
    if (!pin)
      return gpufix_fail(GPUFIX_ERROR_NOT_REGISTERED,
                         "the byte at %p is not registered", to_pointer(next));
    CHECK(ask_for_view(pin));
    if (next != begin && shift != (uintptr_t)pin->view - pin->begin)
      return gpufix_fail(GPUFIX_ERROR_UNSUPPORTED,
                         "the device sees the bytes before and after %p apart; "
                         "register the whole range before any part of it",
                         to_pointer(next));
    shift = (uintptr_t)pin->view - pin->begin;
    next = pin->end;
  }
  *device_ptr = to_pointer(begin + shift);
  return GPUFIX_SUCCESS;
}

gpufix_status gpufix_host_device_pointer(void **device_ptr, void *ptr,
                                         size_t bytes) {
  gpufix_status status = REQUIRE(device_ptr);
  if (!status && !(bytes && (status = gpufix_check_range(ptr, bytes)))) {
    pthread_rwlock_wrlock(&lock);
    status = translate(device_ptr, (uintptr_t)ptr, (uintptr_t)ptr + bytes);
    pthread_rwlock_unlock(&lock);
  }
  return gpufix_trace(status, "%s(%p, %zu)", __func__, ptr, bytes);
}

/// How many of the \p bytes at \p ptr come before the next edge of a pin.
static size_t bytes_to_edge(const char *ptr, size_t bytes) {
  uintptr_t begin = (uintptr_t)ptr;
  const range *pin = first_pin(begin, begin + bytes);
  if (!pin)
    return bytes;
  size_t distance = (pin->begin > begin ? pin->begin : pin->end) - begin;
  return distance < bytes ? distance : bytes;
}

gpufix_status gpufix_copy_between_pins(void *dst, const void *src, size_t bytes,
                                       void *stream) {
  gpufix_status status = GPUFIX_SUCCESS;
  pthread_rwlock_rdlock(&lock);
  for (size_t done = 0, piece; done != bytes && !status; done += piece) {
    char *to = (char *)dst + done;
    const char *from = (const char *)src + done;
    piece = bytes_to_edge(from, bytes_to_edge(to, bytes - done));
    status = gpufix_backend->copy(to, from, piece, stream);
  }
  pthread_rwlock_unlock(&lock);
  return status;
}
