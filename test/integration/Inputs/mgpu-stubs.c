// The entry points of MLIR's launch sequence. A launch checks its first
// argument, which is to be the number of launches before it.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int64_t launches;

void *mgpuModuleLoad(void) { return NULL; }
void *mgpuModuleGetFunction(void) { return NULL; }
void *mgpuStreamCreate(void) { return NULL; }
void mgpuStreamSynchronize(void) {}
void mgpuStreamDestroy(void) {}
void mgpuModuleUnload(void) { printf("%ld launches\n", (long)launches); }

// NOLINTBEGIN(misc-unused-parameters)
void mgpuLaunchKernel(void *function, intptr_t gx, intptr_t gy, intptr_t gz,
                      intptr_t bx, intptr_t by, intptr_t bz, int32_t shared,
                      void *stream, void **params) {
  if (*(int64_t *)params[0] != launches++)
    abort();
}
// NOLINTEND(misc-unused-parameters)
