// Threads hold and drop seeded ranges of one buffer. No byte is unpinned while
// it is held, and none stays pinned afterwards.
// RUN: clang -O1 -pthread %s %with_runtime -o %t && %t

#include "gpufix/runtime.h"
#include "standin.h"
#include <pthread.h>

enum { THREADS = 4, HOLDS = 6, STEPS = 5000, BYTES = 4096 };

static char memory[2 * BYTES];

static void *churn(void *seed) {
  char *held[HOLDS] = {0};
  size_t sizes[HOLDS] = {0};
  for (int step = 0; step != STEPS + HOLDS; ++step) {
    int i = step % HOLDS;
    EXPECT(standin_is_pinned(held[i], sizes[i]));
    EXPECT(!gpufix_host_unregister(held[i], sizes[i]));
    held[i] = memory + (rand_r(seed) % BYTES);
    sizes[i] = step < STEPS ? rand_r(seed) % 300 : 0;
    EXPECT(!gpufix_host_register(held[i], sizes[i], 0));
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  unsigned seeds[THREADS] = {1, 2, 3, 4};
  for (int i = 0; i != THREADS; ++i)
    EXPECT(!pthread_create(&threads[i], NULL, churn, &seeds[i]));
  for (int i = 0; i != THREADS; ++i)
    pthread_join(threads[i], NULL);
  EXPECT(standin_pinned_bytes() == 0);
}
