// The host's side of OpenMP offloading, for the suite's OpenMP programs. It
// takes the place of libomptarget, whose libLLVM does not fit in a bundle.
//
// The records are those of LLVM 22. It maps whole objects and Fortran's
// descriptors for the length of one region, and variables that are `declare
// target`. Anything else, and any error, ends the program, so no region ever
// runs on the host.

#include "driver.h"
#include <string.h>

#define CHECK(function, ...)                                                   \
  require(CU(function)(__VA_ARGS__) == CUDA_SUCCESS, #function, "failed")

enum { TO = 1, FROM = 2, PARAMETER = 0x20, LITERAL = 0x100, IMPLICIT = 0x200 };
enum { ALWAYS = 4, POINTEE = 0x10, MEMBER_SHIFT = 48 };
enum { SPMD = 2, DEFAULT_TEAMS = 2, MAX_ARGUMENTS = 16 };

/// A region, or a variable if it has a size.
typedef struct {
  uint64_t reserved;
  uint16_t version, kind;
  uint32_t flags;
  char *host;
  const char *name;
  uint64_t bytes, data;
  void *auxiliary;
} entry;

typedef struct {
  int32_t image_count;
  const void **image;
  const entry *begin, *end;
} binary;

typedef struct {
  uint32_t version, count;
  char **bases, **starts;
  const int64_t *sizes, *types;
} region_arguments;

/// The start of the device's variable REGION_kernel_environment.
typedef struct {
  uint8_t uses_state_machine, may_nest, mode;
  int32_t min_threads, max_threads, min_teams, max_teams;
  int32_t reduction_bytes, reduction_slots;
} configuration;

/// What each kernel's first parameter points to.
typedef struct {
  uint32_t teams_done, rounds_done;
  CUdeviceptr reduction_buffer;
} launch_environment;

static const binary *program;
static CUmodule module;

static CUdeviceptr device_variable(const char *name) {
  CUdeviceptr address;
  require(CU(cuModuleGetGlobal)(&address, NULL, module, name) == CUDA_SUCCESS,
          name, "is not in the device image");
  return address;
}

/// Where a byte of a `declare target` variable is on the device, or 0.
static CUdeviceptr declared(const char *host) {
  for (const entry *e = program->begin; e != program->end; ++e)
    if ((uintptr_t)host - (uintptr_t)e->host < e->bytes)
      return device_variable(e->name) + (host - e->host);
  return 0;
}

void __tgt_register_lib(const binary *linked) {
  EXPECT(!program && linked->image_count == 1);
  program = linked;
  CUcontext context;
  CUdevice device;
  CHECK(cuInit, 0);
  CHECK(cuDeviceGet, &device, 0);
  CHECK(cuDevicePrimaryCtxRetain, &context, device);
  CHECK(cuCtxSetCurrent, context);
  CHECK(cuModuleLoadData, &module, *linked->image);
  for (const entry *e = program->begin; e != program->end; ++e)
    if (e->bytes)
      device_variable(e->name);
}

void __tgt_unregister_lib(void) {}

void __tgt_target_data_update_mapper(void *place, int64_t device, int32_t count,
                                     char **bases, char **starts,
                                     const int64_t *sizes,
                                     const int64_t *types) {
  (void)place, (void)device, (void)bases;
  for (int i = 0; i != count; ++i)
    if (types[i] & TO)
      CHECK(cuMemcpyHtoD, declared(starts[i]), starts[i], sizes[i]);
    else
      CHECK(cuMemcpyDtoH, starts[i], declared(starts[i]), sizes[i]);
}

/// A new buffer, which is a copy of \p host unless that is null.
static CUdeviceptr new_buffer(const void *host, size_t bytes) {
  CUdeviceptr address;
  CHECK(cuMemAlloc, &address, bytes);
  if (host)
    CHECK(cuMemcpyHtoD, address, host, bytes);
  return address;
}

static void launch(const char *name, int teams, void **parameters) {
  char variable[256];
  snprintf(variable, sizeof variable, "%s_kernel_environment", name);
  configuration c;
  CHECK(cuMemcpyDtoH, &c, device_variable(variable), sizeof c);
  printf("region in %s mode\n", c.mode & SPMD ? "SPMD" : "generic");
  fflush(stdout);

  launch_environment environment = {0};
  environment.reduction_buffer =
      new_buffer(NULL, 1 + ((size_t)c.reduction_bytes * c.reduction_slots));
  CUdeviceptr first = new_buffer(&environment, sizeof environment);
  parameters[0] = &first;
  CUfunction kernel;
  CHECK(cuModuleGetFunction, &kernel, module, name);
  // A region without `teams` asks for -1, and one that leaves it open for 0.
  // In generic mode, the last warp of these threads is the main thread's.
  CHECK(cuLaunchKernel, kernel, teams ? abs(teams) : DEFAULT_TEAMS, 1, 1,
        c.max_threads, 1, 1, 0, NULL, parameters, NULL);
  CHECK(cuStreamSynchronize, NULL);
  CHECK(cuMemFree, first);
  CHECK(cuMemFree, environment.reduction_buffer);
}

/// Maps a part of a descriptor to \p there. Only the array comes back, so the
/// result is its buffer, or 0 for another part.
static CUdeviceptr map_member(const region_arguments *a, unsigned i,
                              CUdeviceptr there) {
  int64_t type = a->types[i];
  if (type & POINTEE) {
    EXPECT(*(char **)a->bases[i] == a->starts[i]);
    CUdeviceptr array =
        new_buffer(type & TO ? a->starts[i] : NULL, a->sizes[i]);
    CHECK(cuMemcpyHtoD, there, &array, sizeof array);
    return array;
  }
  if (type & ALWAYS && a->sizes[i])
    CHECK(cuMemcpyHtoD, there + (a->starts[i] - a->bases[i]), a->starts[i],
          a->sizes[i]);
  return 0;
}

int __tgt_target_kernel(void *place, int64_t device, int32_t teams,
                        int32_t threads, const char *region,
                        const region_arguments *a) {
  (void)place, (void)device;
  EXPECT(!threads && a->count <= MAX_ARGUMENTS);
  CUdeviceptr values[MAX_ARGUMENTS], buffers[MAX_ARGUMENTS] = {0};
  void *parameters[1 + MAX_ARGUMENTS];
  void **next = parameters + 1;
  for (unsigned i = 0; i != a->count; ++i) {
    int64_t type = a->types[i];
    unsigned parent = (uint64_t)type >> MEMBER_SHIFT;
    if (parent) {
      EXPECT(parent <= i && a->bases[i] == a->bases[parent - 1]);
      buffers[i] = map_member(a, i, buffers[parent - 1]);
      continue;
    }
    EXPECT((type & ~(TO | FROM | LITERAL | IMPLICIT)) == PARAMETER &&
           a->bases[i] == a->starts[i]);
    *next++ = &values[i];
    values[i] = type & LITERAL ? (uintptr_t)a->bases[i] : declared(a->bases[i]);
    // flang maps a variable twice if both `map` and `reduction` name it.
    for (unsigned first = 0; first != i && !(type & LITERAL); ++first)
      if (buffers[first] && a->starts[first] == a->starts[i]) {
        EXPECT(a->sizes[first] == a->sizes[i] && !(type & ~a->types[first]));
        values[i] = buffers[first];
      }
    if (!(type & LITERAL) && !values[i])
      values[i] = buffers[i] =
          new_buffer(type & TO ? a->bases[i] : NULL, a->sizes[i]);
  }
  const entry *e = program->begin;
  while (e != program->end && e->host != region)
    ++e;
  EXPECT(e != program->end);
  launch(e->name, teams, parameters);
  for (unsigned i = 0; i != a->count; ++i) {
    if (!buffers[i])
      continue;
    if (a->types[i] & FROM)
      CHECK(cuMemcpyDtoH, a->starts[i], buffers[i], a->sizes[i]);
    CHECK(cuMemFree, buffers[i]);
  }
  return 0;
}

// Only a region's copy for the host calls these.
#define HOST_ONLY(name)                                                        \
  void __kmpc_##name(void) { require(false, #name, "ran on the host"); }
HOST_ONLY(barrier)
HOST_ONLY(critical)
HOST_ONLY(dist_for_static_init_4u)
HOST_ONLY(end_critical)
HOST_ONLY(end_reduce)
HOST_ONLY(end_reduce_nowait)
HOST_ONLY(for_static_fini)
HOST_ONLY(for_static_init_4)
HOST_ONLY(for_static_init_4u)
HOST_ONLY(fork_call)
HOST_ONLY(fork_teams)
HOST_ONLY(push_num_teams)
HOST_ONLY(reduce)
HOST_ONLY(reduce_nowait)

int __kmpc_global_thread_num(void) { return 0; }
