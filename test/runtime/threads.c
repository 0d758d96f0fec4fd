// REQUIRES: cuda-headers, hip-headers
// Eight threads on two devices share one buffer, one module and the stream
// pool. No byte is unpinned while it is held, and none stays pinned afterwards.
// Of those that give the module its manifest at once, one succeeds.
// RUN: %{images} && %{build} && %{cuda} && %{hip}

#include "check.h"
#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 8, HOLDS = 6, STEPS = 1000, BYTES = 3700 };

/// Within one page, so that no pin is replaced under standin_launch, which goes
/// past the runtime.
static _Alignas(4096) char memory[4096];
static pthread_barrier_t barrier;
static gpufix_module *module;
static atomic_int manifests_taken;

static void launch_from_manifest(void) {
  char json[256];
  snprintf(json, sizeof json,
           "{\"version\": 1, \"triple\": \"%s\", \"chip\": \"\", \"kernels\": "
           "[{\"name\": \"small\", \"parameters\": [], \"bindings\": []}]}",
           standin_is_hip() ? "amdgcn" : "nvptx64");
  manifests_taken += !gpufix_module_set_manifest(module, json, 0);
  gpufix_launch_config config = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
  OK(gpufix_launch_buffers(get_kernel(module, "small"), &config, NULL, 0, NULL,
                           0));
}

static void *churn(void *seed) {
  unsigned index = *(unsigned *)seed;
  pthread_barrier_wait(&barrier);
  OK(gpufix_device_select(index % 2));
  if (index == 0)
    module = load_module();
  pthread_barrier_wait(&barrier);
  launch_from_manifest();

  char *held[HOLDS] = {0};
  size_t sizes[HOLDS] = {0};
  for (int step = 0; step != STEPS + HOLDS; ++step) {
    int i = step % HOLDS;
    standin_launch(held[i], sizes[i]);
    OK(gpufix_host_unregister(held[i], sizes[i]));
    held[i] = memory + (rand_r(seed) % BYTES);
    sizes[i] = step < STEPS ? rand_r(seed) % 300 : 0;
    OK(gpufix_host_register(held[i], sizes[i], 0));

    void *stream = mgpuStreamCreate();
    OK(launch(get_kernel(module, step % 2 ? "plain" : "small"),
              48000 + rand_r(seed) % 16000, stream));
    mgpuStreamSynchronize(stream);
    mgpuStreamDestroy(stream);
    mgpuMemHostRegister(memory + index, 64);
    mgpuMemHostUnregister(memory + index);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  unsigned seeds[THREADS];
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (int i = 0; i != THREADS; ++i) {
    seeds[i] = i;
    EXPECT(!pthread_create(&threads[i], NULL, churn, &seeds[i]));
  }
  for (int i = 0; i != THREADS; ++i)
    pthread_join(threads[i], NULL);
  EXPECT(manifests_taken == 1);
  OK(gpufix_module_unload(module));
  EXPECT(standin_pinned_bytes() == 0 && standin_live(STANDIN_MODULE) == 0);
}
