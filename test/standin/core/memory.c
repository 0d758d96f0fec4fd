// Pinned host memory, and allocations.

#include "state.h"
#include <link.h>
#include <sys/mman.h>

static const char *addresses;
static size_t pinned_bytes;
static uintptr_t pins_made;

void read_address_mode(void) { addresses = getenv("STANDIN_ADDRESSES"); }

bool is_visible(const object *range, uintptr_t context) {
  return range->context == context || range->kind != STANDIN_PIN ||
         range->flags & PORTABLE;
}

void release(object *range) {
  require(!is_range_pending(range), "memory is released under pending work");
  if (range->kind == STANDIN_PIN)
    pinned_bytes -= range->end - range->begin;
  else
    free(pointer(range->begin));
  erase(&memory, range);
}

static int in_constant_segment(struct dl_phdr_info *info, size_t size,
                               void *ptr) {
  (void)size;
  for (int i = 0; i != info->dlpi_phnum; ++i) {
    const Elf64_Phdr *part = &info->dlpi_phdr[i];
    if (part->p_type == PT_LOAD && !(part->p_flags & PF_W) &&
        (uintptr_t)ptr - info->dlpi_addr - part->p_vaddr < part->p_memsz)
      return 1;
  }
  return 0;
}

bool core_has_read_only(int device) {
  return device != 0 || !getenv("STANDIN_NO_READ_ONLY");
}

bool core_takes_host_addresses(void) {
  return !addresses || strcmp(addresses, "aliased") == 0;
}

void require_current_pages(const object *range, uintptr_t begin,
                           uintptr_t end) {
  require(range->kind != STANDIN_PIN || end <= range->old_begin ||
              range->old_end <= begin,
          "the device uses pages that were unmapped");
}

int core_pin(void *ptr, size_t bytes, unsigned flags) {
  uintptr_t begin = (uintptr_t)ptr;
  if (!ptr || begin + bytes <= begin || flags > 0xf)
    return INVALID_VALUE;
  if (!standin_is_hip() && flags & CUDA_READ_ONLY &&
      !core_has_read_only(context_of(current())->device))
    return NOT_SUPPORTED;
  const object *other = find(&memory, begin, bytes);
  if (other && other->kind != STANDIN_PIN)
    return INVALID_VALUE;
  if (other) {
    require(!standin_is_hip(), "registrations overlap, which HIP may not see");
    return ALREADY_REGISTERED;
  }
  bool is_constant = dl_iterate_phdr(in_constant_segment, ptr);
  bool is_read_only = standin_is_hip() ? is_constant : flags & CUDA_READ_ONLY;
  if (is_constant && !is_read_only)
    return INVALID_VALUE;
  object *pin = add(&memory, STANDIN_PIN, begin, bytes, flags);
  pin->is_read_only = is_read_only;
  if (addresses)
    pin->tag = (strcmp(addresses, "scattered") ? 1 : 1 + (pins_made++ % 255))
               << TAG_SHIFT;
  pinned_bytes += bytes;
  return OK;
}

int core_unpin(void *ptr) {
  object *pin = find(&memory, (uintptr_t)ptr, 1);
  if (!pin || pin->kind != STANDIN_PIN || pin->begin != (uintptr_t)ptr)
    return NOT_REGISTERED;
  release(pin);
  return OK;
}

int core_device_pointer(void **device_ptr, void *ptr, unsigned flags) {
  const object *pin = find(&memory, (uintptr_t)ptr, 1);
  if (flags || !pin || pin->kind != STANDIN_PIN ||
      !is_visible(pin, current()) || !(standin_is_hip() || pin->flags & MAPPED))
    return INVALID_VALUE;
  *device_ptr = pointer((uintptr_t)ptr + pin->tag);
  return OK;
}

int allocate(void **ptr, standin_kind kind, size_t bytes, unsigned flags) {
  if (bytes > (size_t)1 << 32 || posix_memalign(ptr, 256, bytes))
    return OUT_OF_MEMORY;
  memset(*ptr, kind == STANDIN_GLOBAL ? 0 : 0xcd, bytes);
  add(&memory, kind, (uintptr_t)*ptr, bytes, flags);
  return OK;
}

int core_alloc(void **ptr, size_t bytes, unsigned flags) {
  return bytes ? allocate(ptr, STANDIN_ALLOCATION, bytes, flags)
               : INVALID_VALUE;
}

int core_free(void *ptr) {
  object *range = find(&memory, (uintptr_t)ptr, 1);
  if (!range || range->kind != STANDIN_ALLOCATION ||
      range->begin != (uintptr_t)ptr)
    return ptr ? INVALID_VALUE : OK;
  // Only HIP promises to wait.
  if (standin_is_hip())
    drain(current());
  release(range);
  return OK;
}

int core_address_range(void **base, size_t *bytes, const void *ptr) {
  const object *range = find(&memory, (uintptr_t)ptr, 1);
  if (!range || range->tag)
    return NOT_FOUND;
  *base = pointer(range->begin);
  *bytes = range->end - range->begin;
  return OK;
}

bool is_pinned(uintptr_t begin, uintptr_t end) {
  while (begin < end) {
    const object *pin = find(&memory, begin, 1);
    if (!pin || pin->kind != STANDIN_PIN)
      return false;
    begin = pin->end;
  }
  return true;
}

size_t standin_pinned_bytes(void) { RETURN_LOCKED(pinned_bytes); }

bool standin_is_pinned(const void *ptr, size_t bytes) {
  RETURN_LOCKED(is_pinned((uintptr_t)ptr, (uintptr_t)ptr + bytes));
}

unsigned standin_flags(const void *ptr) {
  RETURN_LOCKED(find(&memory, (uintptr_t)ptr, 1)->flags);
}

static void outdate(const void *node, VISIT visit, void *replaced) {
  (void)visit;
  object *pin = *(object *const *)node;
  const uintptr_t *edges = replaced;
  if (pin->kind != STANDIN_PIN || edges[1] <= pin->begin ||
      pin->end <= edges[0])
    return;
  if (!pin->old_end || edges[0] < pin->old_begin)
    pin->old_begin = edges[0];
  if (edges[1] > pin->old_end)
    pin->old_end = edges[1];
}

void standin_replace_pages(void *pages, size_t bytes) {
  EXPECT(mmap(pages, bytes, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == pages);
  uintptr_t edges[] = {(uintptr_t)pages, (uintptr_t)pages + bytes};
  pthread_mutex_lock(&lock);
  twalk_r(memory, outdate, edges);
  pthread_mutex_unlock(&lock);
}
