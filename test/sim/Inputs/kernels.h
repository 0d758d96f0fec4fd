// What the simulator's source-level tests share.
#pragma once

#include "../../Inputs/device.h"

#define SHARED __attribute__((shared))

static inline DEVICE int threadId() { return __gpufix_thread_id(0); }
