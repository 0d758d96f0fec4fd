// REQUIRES: cuda-headers, hip-headers
// RUN: %{images} && %{build} && %{cuda} && %{hip}
// RUN: not --crash %{cuda} absent 2>&1 | FileCheck %s
// CHECK: gpufix: mgpuModuleGetFunction: {{.*}}absent

#include "check.h"

static void launches(void *module, const char *name) {
  void *kernel = mgpuModuleGetFunction(module, name);
  mgpuLaunchKernel(kernel, 4, 0, 1, 1, 1, 1, 0, NULL, NULL, NULL, 0);
  EXPECT(standin_live(STANDIN_WORK) == 0);
  mgpuLaunchKernel(kernel, 1, 2, 3, 4, 5, 6, 7, NULL, NULL, NULL, 0);
  standin_launch_record seen = standin_last_launch();
  EXPECT(!memcmp(seen.grid, (unsigned[]){1, 2, 3}, 12) &&
         !memcmp(seen.block, (unsigned[]){4, 5, 6}, 12) &&
         seen.shared_bytes == 1007 && seen.device == 1);
  if (!standin_is_hip()) {
    mgpuLaunchClusterKernel(kernel, 1, 2, 3, 7, 8, 9, 4, 5, 6, 0, NULL, NULL,
                            NULL);
    seen = standin_last_launch();
    EXPECT(!memcmp(seen.cluster, (unsigned[]){1, 2, 3}, 12) &&
           !memcmp(seen.grid, (unsigned[]){7, 8, 9}, 12) &&
           !memcmp(seen.block, (unsigned[]){4, 5, 6}, 12));
  }
  mgpuModuleUnload(module);
}

static void moves_memory(void) {
  void *first = mgpuStreamCreate(), *second = mgpuStreamCreate();
  void *event = mgpuEventCreate();
  uint32_t *device = mgpuMemAlloc(8, first, 0),
           *shared = mgpuMemAlloc(8, first, 1);
  EXPECT(standin_flags(shared) && !standin_flags(device));
  mgpuMemset32(device, 0x11112222, 2, first);
  mgpuMemset16(device, 0x3333, 3, first);
  mgpuEventRecord(event, first);
  mgpuStreamWaitEvent(second, event);
  mgpuMemcpy(shared, device, 8, second);
  mgpuEventRecord(event, second);
  mgpuEventSynchronize(event);
  EXPECT(shared[0] == 0x33333333 && shared[1] == 0x11113333);

  mgpuMemset32(device, 0, 2, first);
  mgpuMemFree(device, first);
  mgpuMemFree(shared, second);
  mgpuEventDestroy(event);
  mgpuStreamDestroy(first);
  mgpuStreamDestroy(second);
  EXPECT(!standin_live(STANDIN_ALLOCATION) && !standin_live(STANDIN_EVENT));
}

static void registers(void) {
  static double data[16];
  struct {
    double *allocated, *aligned;
    int64_t offset, size, stride;
  } memref = {data, data, 2, 3, 4};
  mgpuMemHostRegisterMemRef(1, &memref, 8);
  mgpuMemHostRegisterMemRef(1, &memref, 8);
  mgpuMemHostUnregisterMemRef(1, &memref, 8);
  EXPECT(standin_pinned_bytes() == 72 && standin_is_pinned(data + 2, 72));
  mgpuMemHostUnregisterMemRef(1, &memref, 8);

  mgpuMemHostRegister(data, 8);
  mgpuMemHostRegister(data, 64);
  mgpuMemHostUnregister(data);
  EXPECT(standin_is_pinned(data, 64));
  mgpuMemHostUnregister(data);
  EXPECT(standin_pinned_bytes() == 0);
}

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "small";
  size_t bytes = read_image();
  mgpuSetDefaultDevice(1);
  launches(mgpuModuleLoad(image, bytes), name);
  if (!standin_is_hip())
    launches(mgpuModuleLoadJIT(image, 3), name);
  moves_memory();
  registers();
}
