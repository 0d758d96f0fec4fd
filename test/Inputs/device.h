// Lets one test compile as CUDA and as HIP, without the vendors' headers.
#pragma once

#include "../../runtime/include/gpufix/device.h"

#define GLOBAL extern "C" __attribute__((global))
#define DEVICE __attribute__((device))
#define NOINLINE __attribute__((device, noinline))
