// Short spellings, for tests whose subject is the shape of a kernel.
#pragma once

#include "device.h"

#define KERNEL GLOBAL void
#define SHARED __attribute__((shared))
#define LANE __gpufix_thread_id(0)
#define SYNC() __gpufix_barrier()
