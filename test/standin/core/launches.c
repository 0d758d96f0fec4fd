// Launches. A kernel does nothing, unless there is an executor to run it.

#include "../executor.h"
#include "state.h"
#include <dlfcn.h>

static standin_launch_record last_launch;
static __typeof__(&standin_prepare) prepare;
static __typeof__(&standin_execute) execute;
static standin_region *regions;
static size_t region_count;

void load_executor(void) {
  const char *path = getenv("STANDIN_EXECUTOR");
  if (!path)
    return;
  void *library = dlopen(path, RTLD_NOW);
  require(library, dlerror());
  *(void **)&prepare = dlsym(library, "standin_prepare");
  *(void **)&execute = dlsym(library, "standin_execute");
  require(prepare && execute, "STANDIN_EXECUTOR names no executor");
}

bool has_executor(void) { return execute; }

static void list_region(const void *node, VISIT visit, void *context) {
  const object *range = *(object *const *)node;
  if ((visit == postorder || visit == leaf) &&
      is_visible(range, (uintptr_t)context))
    regions[region_count++] = (standin_region){
        range->begin + range->tag, pointer(range->begin),
        range->end - range->begin, range->is_read_only, range->variable};
}

void run_kernel(void *job, uintptr_t context) {
  regions = calloc(live[STANDIN_PIN] + live[STANDIN_ALLOCATION] +
                       live[STANDIN_GLOBAL] + 1,
                   sizeof *regions);
  region_count = 0;
  twalk_r(memory, list_region, pointer(context));
  context_of(context)->has_faulted |= !execute(job, regions, region_count);
  free(regions);
}

static bool fits_device(const unsigned *grid, const unsigned *block) {
  for (int i = 0; i != 3; ++i) {
    uint64_t max_grid = i ? 0xffff : INT32_MAX;
    if (!grid[i] || !block[i] || block[i] > 1024 ||
        (standin_is_hip() ? (uint64_t)grid[i] * block[i] > UINT32_MAX
                          : grid[i] > max_grid || block[2] > 64))
      return false;
  }
  return block[0] * block[1] * block[2] <= 1024;
}

int core_launch(void *handle, standin_launch_record launch, void **extra) {
  const object *found = lookup(handle, STANDIN_FUNCTION);
  work item = {0};
  if (!found || found->context != current() ||
      !end_of(&item.at, launch.stream) || item.at.context != current())
    return INVALID_HANDLE;
  if (!fits_device(launch.grid, launch.block) || (extra && launch.params) ||
      launch.shared_bytes > found->function.max_dynamic_bytes)
    return INVALID_VALUE;
  const char *name = found->function.kernel->name;
  if (prepare) {
    bool is_wide = standin_is_hip() && image_chip_number() < 1000;
    standin_kernel_call call = {.kernel = name,
                                .subgroup_size = is_wide ? 64 : 32,
                                .shared_bytes = launch.shared_bytes,
                                .params = launch.params};
    memcpy(call.grid, launch.grid, sizeof call.grid);
    memcpy(call.block, launch.block, sizeof call.block);
    if (!(item.job = prepare(&call)))
      return INVALID_VALUE;
  }
  last_launch = launch;
  last_launch.device = context_of(current())->device;
  strncpy(last_launch.kernel, name, sizeof last_launch.kernel - 1);
  item.module = found->module;
  return enqueue(item);
}

standin_launch_record standin_last_launch(void) { RETURN_LOCKED(last_launch); }

void standin_launch(const void *ptr, size_t bytes) {
  uintptr_t begin = (uintptr_t)ptr, end = begin + bytes;
  pthread_mutex_lock(&lock);
  require(is_pinned(begin, end), "a kernel reads unpinned bytes");
  for (const object *pin; begin < end; begin = pin->end)
    require_current_pages(pin = find(&memory, begin, 1), begin, end);
  uintptr_t context = current_or_primary();
  enqueue((work){
      .at = {context, context, ++serial, true}, .src = ptr, .bytes = bytes});
  pthread_mutex_unlock(&lock);
}
