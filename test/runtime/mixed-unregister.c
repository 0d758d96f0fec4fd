// A memref and a longer range at the same address are each unregistered by the
// call that matches their registration, in either order.
// REQUIRES: cuda-headers, hip-headers
// RUN: %{build} && %{cuda} && %{hip}

#include "check.h"

int main(void) {
  static double data[16];
  struct {
    double *allocated, *aligned;
    int64_t offset, size, stride;
  } memref = {data, data, 0, 2, 1};
  for (int memref_first = 1; memref_first >= 0; --memref_first) {
    mgpuMemHostRegisterMemRef(1, &memref, 8);
    mgpuMemHostRegister(data, sizeof data);
    if (memref_first)
      mgpuMemHostUnregisterMemRef(1, &memref, 8);
    mgpuMemHostUnregister(data);
    if (!memref_first) {
      EXPECT(standin_is_pinned(data, 16));
      mgpuMemHostUnregisterMemRef(1, &memref, 8);
    }
    EXPECT(standin_pinned_bytes() == 0);
  }
}
