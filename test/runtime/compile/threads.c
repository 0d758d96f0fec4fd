// Threads with small stacks get the code that one thread does, while another
// thread's compiles fail.
//
// RUN: clang -D_GNU_SOURCE -pthread %s %with_compile -o %t && %t

#include "Inputs/compiling.h"
#include <pthread.h>

enum { workers = 4, rounds = 8 };
static gpufix_compilation *expected[2];

static void *work(void *first) {
  for (size_t i = *(size_t *)first, end = i + rounds; i < end; ++i) {
    gpufix_compilation *made = compile(small, chips[i % 2], NULL);
    size_t bytes, wanted_bytes;
    const void *code = gpufix_compilation_code(made, &bytes);
    const void *wanted =
        gpufix_compilation_code(expected[i % 2], &wanted_bytes);
    EXPECT(code && bytes == wanted_bytes && !memcmp(code, wanted, bytes));
    EXPECT(!*gpufix_compilation_diagnostics(made));
    gpufix_compilation_free(made);
  }
  return NULL;
}

int main(void) {
  for (int i = 0; i < 2; ++i)
    expected[i] = compile(small, chips[i], NULL);
  pthread_attr_t settings;
  pthread_attr_init(&settings);
  pthread_attr_setstacksize(&settings, 1 << 17);
  pthread_t threads[workers];
  size_t firsts[workers];
  for (size_t i = 0; i < workers; ++i) {
    firsts[i] = i;
    EXPECT(!pthread_create(&threads[i], &settings, work, &firsts[i]));
  }
  for (int i = 0; i < rounds; ++i)
    REFUSED("names no function", small, chips[i % 2], "kernel=absent");
  for (int i = 0; i < workers; ++i)
    pthread_join(threads[i], NULL);
}
