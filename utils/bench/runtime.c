//===- runtime.c - Time the runtime against the CUDA driver ---------------===//
//
// Usage: gpufix-bench-runtime [--small]
//
// The contestants take turns in one process, and each figure is a median.
//
//===----------------------------------------------------------------------===//

#include "gpufix/compat.h"
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WARM_UP = 5, SAMPLES = 31, NON_BLOCKING = 1, RANGE_BYTES = 16 };

static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                          ".visible .entry empty(.param .u64 unused)\n"
                          "{\nret;\n}\n";

// The driver's types are spelled out, so that the build needs no toolkit.
static int (*cu_module_load)(void **, const void *);
static int (*cu_get_function)(void **, void *, const char *);
static int (*cu_stream_create)(void **, unsigned);
static int (*cu_stream_synchronize)(void *);
static int (*cu_stream_destroy)(void *);
static int (*cu_launch)(void *, unsigned, unsigned, unsigned, unsigned,
                        unsigned, unsigned, unsigned, void *, void **, void **);

static void *cu_module, *cu_function, *mgpu_module;
static gpufix_kernel *kernel;
static gpufix_launch_config config = {.grid = {1, 1, 1}, .block = {32, 1, 1}};
static uint64_t argument;
static void *params[] = {&argument};
/// Calls in a sample: few enough that the driver's queue does not fill.
static int batch = 200;

static _Noreturn void fail(const char *what, const char *why) {
  fprintf(stderr, "gpufix-bench-runtime: %s: %s\n", what, why);
  exit(1);
}

#define RUNTIME(call) ((call) ? fail(#call, gpufix_last_error()) : (void)0)
#define DRIVER(call) ((call) ? fail(#call, "the driver refused") : (void)0)

static void bind_symbol(void *slot, const char *name) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  void *address = library ? dlsym(library, name) : NULL;
  if (!address)
    fail(name, dlerror());
  memcpy(slot, (void *)&address, sizeof address);
}

static void set_up(void) {
  const char *backend;
  char device[256];
  RUNTIME(gpufix_backend_name(&backend));
  if (strcmp(backend, "cuda") != 0)
    fail(backend, "the benchmark needs the CUDA driver");
  RUNTIME(gpufix_device_select(0));
  RUNTIME(gpufix_device_name(device, sizeof device, 0));
  printf("device: %s\n", device);

  bind_symbol((void *)&cu_module_load, "cuModuleLoadData");
  bind_symbol((void *)&cu_get_function, "cuModuleGetFunction");
  bind_symbol((void *)&cu_stream_create, "cuStreamCreate");
  bind_symbol((void *)&cu_stream_synchronize, "cuStreamSynchronize");
  bind_symbol((void *)&cu_stream_destroy, "cuStreamDestroy_v2");
  bind_symbol((void *)&cu_launch, "cuLaunchKernel");
  DRIVER(cu_module_load(&cu_module, ptx));
  DRIVER(cu_get_function(&cu_function, cu_module, "empty"));

  gpufix_module *module;
  RUNTIME(gpufix_module_load(&module, ptx, 0));
  RUNTIME(gpufix_module_get_kernel(&kernel, module, "empty"));
  RUNTIME(gpufix_stream_create(&config.stream));
  mgpu_module = mgpuModuleLoadJIT(ptx, 2);
}

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * time.tv_sec + time.tv_nsec;
}

static int by_value(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static double median(double *samples) {
  qsort(samples + WARM_UP, SAMPLES, sizeof *samples, by_value);
  return samples[WARM_UP + SAMPLES / 2];
}

static double sample(void (*work)(void)) {
  double start = now_ns();
  for (int i = 0; i < batch; ++i)
    work();
  double each = (now_ns() - start) / batch;
  DRIVER(cu_stream_synchronize(config.stream));
  return each;
}

static void runtime_launch(void) {
  RUNTIME(gpufix_launch(kernel, &config, params));
}

static void direct_launch(void) {
  DRIVER(cu_launch(cu_function, 1, 1, 1, 32, 1, 1, 0, config.stream, params,
                   NULL));
}

static void direct_launch_and_wait(void) {
  direct_launch();
  DRIVER(cu_stream_synchronize(config.stream));
}

static void mlir_sequence(void) {
  void *function = mgpuModuleGetFunction(mgpu_module, "empty");
  void *stream = mgpuStreamCreate();
  mgpuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, stream, params, NULL, 1);
  mgpuStreamSynchronize(stream);
  mgpuStreamDestroy(stream);
}

static void direct_sequence(void) {
  void *function, *stream;
  DRIVER(cu_get_function(&function, cu_module, "empty"));
  DRIVER(cu_stream_create(&stream, NON_BLOCKING));
  DRIVER(cu_launch(function, 1, 1, 1, 32, 1, 1, 0, stream, params, NULL));
  DRIVER(cu_stream_synchronize(stream));
  DRIVER(cu_stream_destroy(stream));
}

static void compare(const char *name, void (*ours)(void),
                    void (*direct)(void)) {
  void (*work[])(void) = {ours, direct};
  double samples[2][WARM_UP + SAMPLES];
  for (int i = 0; i < WARM_UP + SAMPLES; ++i) {
    samples[i % 2][i] = sample(work[i % 2]);
    samples[1 - i % 2][i] = sample(work[1 - i % 2]);
  }
  double a = median(samples[0]), b = median(samples[1]);
  printf("%-44s %10.0f %10.0f %7.2f\n", name, a, b, a / b);
}

static char *pool;
static size_t live_ranges;

static void hold_again(size_t index) {
  char *range = pool + index * 2 * RANGE_BYTES;
  RUNTIME(gpufix_host_register(range, RANGE_BYTES, 0));
  RUNTIME(gpufix_host_unregister(range, RANGE_BYTES));
}

static void hold_same(void) { hold_again(live_ranges / 3); }

static void hold_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  hold_again((state >> 33) % live_ranges);
}

/// The ranges lie in one that is registered first, since a real driver takes
/// too long over a million of its own.
static void time_registration(size_t most) {
  size_t bytes = most * 2 * RANGE_BYTES;
  if (!(pool = calloc(bytes, 1)))
    fail("calloc", "out of memory");
  RUNTIME(gpufix_host_register(pool, bytes, 0));
  printf("\n%-22s %10s %10s %10s %10s\n", "register + unregister", "same ns",
         "growth", "random ns", "growth");
  double first[2];
  for (size_t count = 1000; count <= most; count *= 10) {
    for (; live_ranges < count; ++live_ranges)
      RUNTIME(gpufix_host_register(pool + live_ranges * 2 * RANGE_BYTES,
                                   RANGE_BYTES, 0));
    printf("%7zu live ranges   ", count);
    for (int random = 0; random < 2; ++random) {
      double samples[WARM_UP + SAMPLES];
      for (int i = 0; i < WARM_UP + SAMPLES; ++i)
        samples[i] = sample(random ? hold_random : hold_same);
      double time = median(samples);
      if (count == 1000)
        first[random] = time;
      printf(" %10.0f %10.2f", time, time / first[random]);
    }
    printf("\n");
  }
}

int main(int argc, char **argv) {
  bool small = argc == 2 && strcmp(argv[1], "--small") == 0;
  if (argc > 1 && !small)
    fail(argv[1], "the only option is --small");
  if (small)
    batch = 2;
  set_up();
  printf("%-44s %10s %10s %7s\n", "launch", "gpufix ns", "direct ns", "ratio");
  compare("gpufix_launch / cuLaunchKernel", runtime_launch, direct_launch);
  compare("MLIR's five calls / launch and synchronize", mlir_sequence,
          direct_launch_and_wait);
  compare("MLIR's five calls / the driver's five", mlir_sequence,
          direct_sequence);
  time_registration(small ? 10000 : 1000000);
}
