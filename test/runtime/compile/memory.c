// Compiles give back their memory, whether they succeed or not.
//
// The sanitizer's allocator keeps no such figures.
// UNSUPPORTED: sanitized
// RUN: clang -D_GNU_SOURCE -pthread %s %with_compile -o %t && %t

#include "Inputs/compiling.h"
#include <malloc.h>

static size_t used_after(int rounds) {
  for (int i = 0; i < 2 * rounds; ++i) {
    COMPILES(small, chips[i % 2], NULL);
    REFUSED("names no function", small, chips[i % 2], "kernel=absent");
  }
  struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

int main(void) {
  size_t before = used_after(4);
  size_t after = used_after(24);
  fprintf(stderr, "%zu bytes, then %zu\n", before, after);
  EXPECT(after < before + 16384);
}
