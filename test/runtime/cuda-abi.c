// The numbers and layouts that the runtime copies are those of cuda.h.
// REQUIRES: cuda-headers
// RUN: clang -fsyntax-only -I%root/runtime/include -isystem %cuda_path/include %s

#include "../../runtime/cuda.c" // NOLINT(bugprone-suspicious-include)
#include <cuda.h>

#define SAME(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours)
#define SAME_FIELD(ours, theirs)                                               \
  SAME(offsetof(launch_config, ours), offsetof(CUlaunchConfig, theirs))

SAME(RESULT_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE);
SAME(RESULT_OPERATING_SYSTEM, CUDA_ERROR_OPERATING_SYSTEM);
SAME(RESULT_DEINITIALIZED, CUDA_ERROR_DEINITIALIZED);
SAME(RESULT_INVALID_CONTEXT, CUDA_ERROR_INVALID_CONTEXT);
SAME(RESULT_INVALID_HANDLE, CUDA_ERROR_INVALID_HANDLE);
SAME(RESULT_NOT_FOUND, CUDA_ERROR_NOT_FOUND);
SAME(REGISTER_PORTABLE, CU_MEMHOSTREGISTER_PORTABLE);
SAME(REGISTER_DEVICE_MAP, CU_MEMHOSTREGISTER_DEVICEMAP);
SAME(REGISTER_READ_ONLY, CU_MEMHOSTREGISTER_READ_ONLY);
SAME(STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
SAME(EVENT_DISABLE_TIMING, CU_EVENT_DISABLE_TIMING);
SAME(ALLOC_ATTACH_GLOBAL, CU_MEM_ATTACH_GLOBAL);

#define SAME_NAME(name) SAME(name, CU_##name)
SAME_NAME(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME_NAME(DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME_NAME(DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
SAME_NAME(DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED);
SAME_NAME(JIT_ERROR_LOG_BUFFER);
SAME_NAME(JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME_NAME(FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME_NAME(FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME_NAME(FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
SAME_NAME(LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);

SAME(sizeof(launch_attribute), sizeof(CUlaunchAttribute));
SAME(offsetof(launch_attribute, value),
     offsetof(CUlaunchAttribute, value.clusterDim.x));
SAME(sizeof(launch_config), sizeof(CUlaunchConfig));
SAME_FIELD(grid, gridDimX);
SAME_FIELD(block, blockDimX);
SAME_FIELD(shared_bytes, sharedMemBytes);
SAME_FIELD(stream, hStream);
SAME_FIELD(attributes, attrs);
SAME_FIELD(attribute_count, numAttrs);
SAME(sizeof(gpufix_tensor_map), sizeof(CUtensorMap));
#if CUDA_VERSION >= 13000
SAME(_Alignof(gpufix_tensor_map), _Alignof(CUtensorMap));
#endif
