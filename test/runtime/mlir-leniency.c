// What MLIR's lowering does that the core's functions would refuse.
// REQUIRES: cuda-headers, hip-headers
// RUN: %{build} && %{cuda} && %{hip}

#include "check.h"

int main(void) {
  // `gpu.wait [%a, %b]`, where both tokens are one stream.
  void *stream = mgpuStreamCreate();
  for (int token = 0; token != 2; ++token) {
    mgpuStreamSynchronize(stream);
    mgpuStreamDestroy(stream);
  }
  EXPECT(mgpuStreamCreate() == stream && mgpuStreamCreate() != stream);

  // `gpu.host_register` of a `memref.global constant`.
  static const int table[4] = {1, 2, 3, 4};
  mgpuMemHostRegister((void *)table, sizeof table);
  EXPECT(standin_is_pinned(table, sizeof table));
}
