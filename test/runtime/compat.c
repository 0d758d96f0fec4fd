// RUN: clang %s %with_runtime -o %t && %t
// RUN: env GPUFIX_TRACE=1 %t 2>&1 | FileCheck %s --check-prefix=TRACE
// RUN: env STANDIN_NO_DEVICE=1 not --crash %t 2>&1 | FileCheck %s --check-prefix=NO-DEVICE

// A library of the driver's name that lacks its functions.
// RUN: mkdir -p %t.empty && echo | clang -xc -shared - -Wl,-soname,libcuda.so.1 -o %t.empty/libcuda.so.1
// RUN: env LD_LIBRARY_PATH=%t.empty not --crash %t 2>&1 | FileCheck %s --check-prefix=NO-SYMBOL

// TRACE: gpufix: cuMemHostRegister: ok
// TRACE: gpufix: gpufix_host_register(0x{{.*}}, 8, 0): ok
// NO-DEVICE: gpufix: mcuMemHostRegisterPtr: cuInit failed with CUDA_ERROR_NO_DEVICE (100)
// NO-SYMBOL: gpufix: mcuMemHostRegisterPtr: libcuda.so.1 has no cuInit

#include "gpufix/compat.h"
#include "standin.h"

int main(void) {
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
