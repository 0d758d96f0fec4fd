// REQUIRES: cuda-headers, hip-headers
// RUN: %{images} && %{build} && %{cuda} && %{hip}
// RUN: env GPUFIX_TRACE=1 %{cuda} 2>&1 | FileCheck %s
// RUN: env STANDIN_NO_DEVICE=1 not --crash %{hip} 2>&1 | FileCheck %s --check-prefix=NO-DEVICE

// CHECK: gpufix: cuMemHostRegister{{.*}}: ok
// CHECK: gpufix: gpufix_host_register(0x{{.*}}, 8, 0): ok
// CHECK: gpufix: mcuModuleGetFunction: {{.*}}absent
// NO-DEVICE: gpufix: mcuMemHostRegisterPtr: {{.*}}hipErrorNoDevice

#include "check.h"

static void registers(void) {
  static void *pointer;
  mcuMemHostRegisterPtr((void *)&pointer, 0);
  EXPECT(standin_pinned_bytes() == 8);

  static char bytes[40];
  mcuMemHostRegister(bytes, sizeof bytes);
  EXPECT(standin_pinned_bytes() == 48);

  // Elements 9, 7, 5 and 3.
  static float row[12];
  struct {
    float *allocated, *aligned;
    int64_t offset, size, stride;
  } backwards = {row, row, 9, 4, -2};
  mcuMemHostRegisterMemRef1dFloat(&backwards);
  EXPECT(row[9] == 1.23F && row[3] == 1.23F && row[4] == 0 && row[1] == 0);
  EXPECT(standin_is_pinned(row + 3, 28) && standin_pinned_bytes() == 76);

  static float cube[24];
  struct {
    float *allocated, *aligned;
    int64_t offset, sizes[3], strides[3];
  } dense = {cube, cube, 0, {2, 3, 4}, {12, 4, 1}};
  mcuMemHostRegisterMemRef3dFloat(&dense);
  EXPECT(cube[23] == 1.23F && standin_pinned_bytes() == 76 + sizeof cube);
}

static void launches(void) {
  void *module, *kernel, *stream = mcuGetStreamHelper();
  read_image();
  OK(mcuModuleLoad(&module, image));
  FAILS(mcuModuleGetFunction(&kernel, module, "absent"), NOT_FOUND, "");
  OK(mcuModuleGetFunction(&kernel, module, "small"));
  OK(mcuLaunchKernel(kernel, 1, 2, 3, 4, 5, 6, 7, stream, NULL, NULL));
  standin_launch_record seen = standin_last_launch();
  EXPECT(seen.grid[2] == 3 && seen.block[0] == 4 && seen.shared_bytes == 1007);
  OK(mcuStreamSynchronize(mcuGetStreamHelper()));
  EXPECT(seen.stream == stream && standin_live(STANDIN_WORK) == 0);
  // A size is not cut to 32 bits.
  EXPECT(mcuLaunchKernel(kernel, (1L << 32) + 1, 1, 1, 1, 1, 1, 0, stream, NULL,
                         NULL));
  mgpuSetDefaultDevice(1);
  EXPECT(mcuGetStreamHelper() != stream);
}

int main(void) {
  registers();
  launches();
  static const void *const constant = NULL;
  mcuMemHostRegisterPtr((void *)&constant, 8);
}
