// The numbers that the runtime copies are those of HIP's header.
// REQUIRES: hip-headers
// RUN: clang -fsyntax-only -I%root/runtime/include %s

#define __HIP_PLATFORM_AMD__
#include "../../runtime/hip.c" // NOLINT(bugprone-suspicious-include)
#include <hip/hip_runtime_api.h>

#define SAME(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours)

SAME(RESULT_INVALID_VALUE, hipErrorInvalidValue);
SAME(RESULT_OPERATING_SYSTEM, hipErrorOperatingSystem);
SAME(RESULT_DEINITIALIZED, hipErrorDeinitialized);
SAME(RESULT_INVALID_CONTEXT, hipErrorInvalidContext);
SAME(RESULT_INVALID_HANDLE, hipErrorInvalidHandle);
SAME(RESULT_NOT_FOUND, hipErrorNotFound);
SAME(REGISTER_PORTABLE, hipHostRegisterPortable);
SAME(REGISTER_DEVICE_MAP, hipHostRegisterMapped);
SAME(STREAM_NON_BLOCKING, hipStreamNonBlocking);
SAME(EVENT_DISABLE_TIMING, hipEventDisableTiming);
SAME(ALLOC_ATTACH_GLOBAL, hipMemAttachGlobal);
SAME(MEMCPY_DEFAULT, hipMemcpyDefault);
SAME(PROPERTIES_NAME_BYTES, offsetof(hipDeviceProp_t, totalGlobalMem));
SAME(ARCHITECTURE_BYTES, sizeof((hipDeviceProp_t){0}.gcnArchName));
SAME(true, PROPERTIES_BYTES >= 4 * sizeof(hipDeviceProp_t));
SAME((HIP_VERSION_MAJOR * HIP_MAJOR) + (HIP_VERSION_MINOR * HIP_MINOR) +
         HIP_VERSION_PATCH,
     HIP_VERSION);
