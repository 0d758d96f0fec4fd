// Threads with small stacks get the code that one thread does, while another
// thread's compiles fail. No compile inherits anything from an earlier one.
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

#define BOUNDED(threads)                                                       \
  "target triple = \"nvptx64-nvidia-cuda\"\n"                                  \
  "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"                             \
  "define void @k(ptr %p) {\n"                                                 \
  "%t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n"                           \
  "%wave = lshr i32 %t, 6\nstore i32 %wave, ptr %p\nret void\n}\n"             \
  "!nvvm.annotations = !{!0}\n"                                                \
  "!0 = !{ptr @k, !\"kernel\", i32 1, !\"maxntidx\", i32 " threads "}"

/// NVPTX remembers a kernel's bounds by its address, which may be used again.
static void check_bounds(void) {
  static const char narrow[] = BOUNDED("32");
  for (int i = 0; i < 2 * rounds; ++i) {
    gpufix_compilation_free(gpufix_compile(narrow, strlen(narrow), "sm_80", 3,
                                           NULL, GPUFIX_OUTPUT_IR));
    gpufix_compilation *wide = compile(BOUNDED("1024"), "sm_80", NULL);
    const char *code = gpufix_compilation_code(wide, NULL);
    EXPECT(code && strstr(code, "%tid.x"));
    gpufix_compilation_free(wide);
  }
}

int main(void) {
  check_bounds();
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
