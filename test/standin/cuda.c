// The stand-in libcuda.so.1: two devices of one chip. cuda.h checks each
// signature and gives each function its current name, so binding an old name
// fails.

#include "core/core.h"
#include <cuda.h>
#include <string.h>

enum { MAX_SHARED_BYTES = 227 << 10 };

bool standin_is_hip(void) { return false; }

static void *pointer(CUdeviceptr address) {
  return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

#define NAME(ours, theirs)                                                     \
  case ours: {                                                                 \
    _Static_assert((int)(ours) == (int)(theirs), #theirs);                     \
    return #theirs;                                                            \
  }

static const char *error_name(int error) {
  switch (error) {
    NAME(OK, CUDA_SUCCESS);
    NAME(INVALID_VALUE, CUDA_ERROR_INVALID_VALUE);
    NAME(OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
    NAME(NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED);
    NAME(DEINITIALIZED, CUDA_ERROR_DEINITIALIZED);
    NAME(NO_DEVICE, CUDA_ERROR_NO_DEVICE);
    NAME(INVALID_DEVICE, CUDA_ERROR_INVALID_DEVICE);
    NAME(INVALID_IMAGE, CUDA_ERROR_INVALID_IMAGE);
    NAME(INVALID_CONTEXT, CUDA_ERROR_INVALID_CONTEXT);
    NAME(NO_BINARY_FOR_GPU, CUDA_ERROR_NO_BINARY_FOR_GPU);
    NAME(INVALID_PTX, CUDA_ERROR_INVALID_PTX);
    NAME(INVALID_HANDLE, CUDA_ERROR_INVALID_HANDLE);
    NAME(NOT_FOUND, CUDA_ERROR_NOT_FOUND);
    NAME(ILLEGAL_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS);
    NAME(ALREADY_REGISTERED, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    NAME(NOT_REGISTERED, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    NAME(NOT_SUPPORTED, CUDA_ERROR_NOT_SUPPORTED);
  case CUDA_ERROR_INVALID_CLUSTER_SIZE:
    return "CUDA_ERROR_INVALID_CLUSTER_SIZE";
  default:
    return NULL;
  }
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  *name = error_name(error);
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static int device_attribute(int *value, CUdevice_attribute which, int device) {
  switch (which) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    *value = image_chip_number() / 10;
    break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    *value = image_chip_number() % 10;
    break;
  case CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED:
    *value = core_has_read_only(device);
    break;
  case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
    *value = core_takes_host_addresses();
    break;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    *value = MAX_SHARED_BYTES;
    break;
  default:
    return INVALID_VALUE;
  }
  return core_device_get(&device, device);
}

static int load(CUmodule *module, const void *image, unsigned count,
                const CUjit_option *options, void **values) {
  char *log = NULL;
  void **log_bytes = NULL;
  for (unsigned i = 0; i != count; ++i) {
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
      log = values[i];
    else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
      log_bytes = &values[i];
    else if (options[i] >= CU_JIT_NUM_OPTIONS ||
             (options[i] == CU_JIT_OPTIMIZATION_LEVEL &&
              (uintptr_t)values[i] > 4))
      return INVALID_VALUE;
  }
  int result = core_module_load((void **)module, image);
  if (log && log_bytes && *log_bytes) {
    snprintf(log, (unsigned)(uintptr_t)*log_bytes, "%s",
             result == INVALID_PTX
                 ? "ptxas application ptx input, line 1; fatal   : Missing "
                   ".version directive at start of file"
                 : "");
    *log_bytes = pointer(strlen(log));
  }
  return result;
}

static int get_attribute(int *value, CUfunction_attribute which,
                         const function *f) {
  if (!f)
    return INVALID_HANDLE;
  if (which == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
    *value = f->kernel->bytes;
  else if (which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    *value = f->max_dynamic_bytes;
  else
    return INVALID_VALUE;
  return OK;
}

static int get_parameter(size_t *offset, size_t *bytes, const function *f,
                         size_t index) {
  if (!f)
    return INVALID_HANDLE;
  if (!f->kernel->parameters)
    return NOT_SUPPORTED;
  if (index >= f->kernel->parameter_count)
    return INVALID_VALUE;
  // Offsets are not modelled.
  *offset = 0;
  *bytes = f->kernel->parameters[index];
  return OK;
}

static int set_attribute(function *f, CUfunction_attribute which, int value) {
  if (!f)
    return INVALID_HANDLE;
  if (which == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
    f->allows_large_clusters = value;
  else if (which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
           value >= 0 && value + f->kernel->bytes <= MAX_SHARED_BYTES)
    f->max_dynamic_bytes = value;
  else
    return INVALID_VALUE;
  return OK;
}

static int launch_clusters(const CUlaunchConfig *config, CUfunction handle,
                           void **params, void **extra) {
  standin_launch_record launch = {
      .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
      .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
      .shared_bytes = config->sharedMemBytes,
      .stream = config->hStream,
      .params = params};
  const function *f = core_function(handle);
  for (unsigned i = 0; f && i != config->numAttrs; ++i) {
    const CUlaunchAttribute *attribute = &config->attrs[i];
    if (attribute->id ==
        CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)
      continue;
    if (attribute->id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      return INVALID_VALUE;
    memcpy(launch.cluster, &attribute->value.clusterDim, sizeof launch.cluster);
    uint64_t blocks = 1;
    for (int d = 0; d != 3; ++d) {
      blocks *= launch.cluster[d];
      if (!blocks || launch.grid[d] % launch.cluster[d] ||
          blocks > (f->allows_large_clusters ? 16 : 8))
        return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    }
  }
  return core_launch(handle, launch, extra);
}

/// The packed types and the 128-byte atoms need a newer chip.
static int encode(CUtensorMap *map, standin_tensor_map t,
                  const cuuint64_t *sizes, const cuuint64_t *strides,
                  const cuuint32_t *box, const cuuint32_t *steps) {
  static const unsigned widths[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
  bool is_32b = t.interleave == CU_TENSOR_MAP_INTERLEAVE_32B;
  unsigned alignment = is_32b ? 32 : 16;
  if ((uintptr_t)map % 64 || t.type > CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ ||
      t.rank < (t.interleave ? 3 : 1) || t.rank > 5 || !t.address ||
      (uintptr_t)t.address % alignment ||
      t.interleave > CU_TENSOR_MAP_INTERLEAVE_32B ||
      t.swizzle > CU_TENSOR_MAP_SWIZZLE_128B ||
      (is_32b && t.swizzle != CU_TENSOR_MAP_SWIZZLE_32B) ||
      t.promotion > CU_TENSOR_MAP_L2_PROMOTION_L2_256B ||
      t.fill > (t.type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16))
    return INVALID_VALUE;
  unsigned row = box[0] * widths[t.type];
  if (!t.interleave && (row % 16 || (t.swizzle && row > 16U << t.swizzle)))
    return INVALID_VALUE;
  for (int d = 0; d != t.rank; ++d) {
    if (!sizes[d] || sizes[d] > 1ULL << 32 || !box[d] || box[d] > 256 ||
        !steps[d] || steps[d] > 8 ||
        (d && (strides[d - 1] % alignment || strides[d - 1] >> 40)))
      return INVALID_VALUE;
    t.sizes[d] = sizes[d];
    t.box[d] = box[d];
    t.steps[d] = steps[d];
    if (d)
      t.strides[d - 1] = strides[d - 1];
  }
  memcpy(memset(map, 0, sizeof *map), &t, sizeof t);
  return OK;
}

CUresult cuTensorMapEncodeTiled(
    CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
    const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box,
    const cuuint32_t *steps, CUtensorMapInterleave interleave,
    CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
    CUtensorMapFloatOOBfill fill) {
  standin_tensor_map fields = {.address = address,
                               .type = type,
                               .rank = rank,
                               .interleave = interleave,
                               .swizzle = swizzle,
                               .promotion = promotion,
                               .fill = fill};
  bool fits = (rank | type | interleave | swizzle | promotion | fill) <= 0xff;
  return CALL(NEEDS_CONTEXT,
              fits ? encode(map, fields, sizes, strides, box, steps)
                   : INVALID_VALUE);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gx, unsigned gy, unsigned gz,
                        unsigned bx, unsigned by, unsigned bz, unsigned shared,
                        CUstream stream, void **params, void **extra) {
  standin_launch_record launch = {.grid = {gx, gy, gz},
                                  .block = {bx, by, bz},
                                  .shared_bytes = shared,
                                  .stream = stream,
                                  .params = params};
  return CALL(NEEDS_CONTEXT, core_launch(f, launch, extra));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f,
                          void **params, void **extra) {
  return CALL(NEEDS_CONTEXT, launch_clusters(config, f, params, extra));
}

CUresult cuInit(unsigned flags) {
  return CALL(NEEDS_NOTHING, core_init(flags));
}

CUresult cuDeviceGetCount(int *count) {
  return CALL(NEEDS_INIT, core_device_count(count));
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return CALL(NEEDS_INIT, core_device_get(device, ordinal));
}

CUresult cuDeviceGetName(char *name, int bytes, CUdevice device) {
  return CALL(NEEDS_INIT, core_device_name(name, bytes, device));
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which,
                              CUdevice device) {
  return CALL(NEEDS_INIT, device_attribute(value, which, device));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return CALL(NEEDS_INIT, core_context_primary((void **)context, device));
}

CUresult cuCtxDestroy(CUcontext context) {
  return CALL(NEEDS_INIT, core_context_destroy(context));
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  return CALL(NEEDS_INIT, core_context_get((void **)context));
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return CALL(NEEDS_INIT, core_context_set(context));
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return CALL(NEEDS_INIT, core_context_push(context));
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  return CALL(NEEDS_INIT, core_context_pop((void **)context));
}

CUresult cuCtxGetDevice(CUdevice *device) {
  return CALL(NEEDS_CONTEXT, core_context_device(device));
}

CUresult cuCtxSynchronize(void) {
  return CALL(NEEDS_CONTEXT, core_context_synchronize());
}

CUresult cuMemHostRegister(void *ptr, size_t bytes, unsigned flags) {
  return CALL(NEEDS_CONTEXT, core_pin(ptr, bytes, flags));
}

CUresult cuMemHostUnregister(void *ptr) {
  return CALL(NEEDS_CONTEXT, core_unpin(ptr));
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *address, void *ptr,
                                   unsigned flags) {
  return CALL(NEEDS_CONTEXT, core_device_pointer((void **)address, ptr, flags));
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  return CALL(NEEDS_CONTEXT, core_stream_create((void **)stream, flags));
}

CUresult cuStreamDestroy(CUstream stream) {
  return CALL(NEEDS_CONTEXT, core_destroy(stream, STANDIN_STREAM));
}

CUresult cuStreamSynchronize(CUstream stream) {
  return CALL(NEEDS_CONTEXT, core_stream_synchronize(stream));
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return CALL(NEEDS_CONTEXT, core_stream_wait(stream, event, flags));
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  return CALL(NEEDS_CONTEXT, core_event_create((void **)event, flags));
}

CUresult cuEventDestroy(CUevent event) {
  return CALL(NEEDS_CONTEXT, core_destroy(event, STANDIN_EVENT));
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return CALL(NEEDS_CONTEXT, core_event_record(event, stream));
}

CUresult cuEventSynchronize(CUevent event) {
  return CALL(NEEDS_CONTEXT, core_event_synchronize(event));
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  return CALL(NEEDS_CONTEXT, core_alloc((void **)address, bytes, 0));
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t bytes, unsigned flags) {
  return CALL(NEEDS_CONTEXT, flags == CU_MEM_ATTACH_GLOBAL
                                 ? core_alloc((void **)address, bytes, flags)
                                 : INVALID_VALUE);
}

CUresult cuMemFree(CUdeviceptr address) {
  return CALL(NEEDS_CONTEXT, core_free(pointer(address)));
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *bytes,
                              CUdeviceptr address) {
  return CALL(NEEDS_CONTEXT,
              core_address_range((void **)base, bytes, pointer(address)));
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t bytes,
                       CUstream stream) {
  return CALL(NEEDS_CONTEXT,
              core_copy(pointer(dst), pointer(src), bytes, stream));
}

CUresult cuMemcpyDtoH(void *dst, CUdeviceptr src, size_t bytes) {
  return CALL(NEEDS_CONTEXT,
              core_copy_now(dst, pointer(src), bytes, pointer(src)));
}

CUresult cuMemcpyHtoD(CUdeviceptr dst, const void *src, size_t bytes) {
  return CALL(NEEDS_CONTEXT,
              core_copy_now(pointer(dst), src, bytes, pointer(dst)));
}

CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t count,
                         CUstream stream) {
  return CALL(NEEDS_CONTEXT, core_fill(pointer(dst), value, 1, count, stream));
}

CUresult cuMemsetD16Async(CUdeviceptr dst, unsigned short value, size_t count,
                          CUstream stream) {
  return CALL(NEEDS_CONTEXT, core_fill(pointer(dst), value, 2, count, stream));
}

CUresult cuMemsetD32Async(CUdeviceptr dst, unsigned value, size_t count,
                          CUstream stream) {
  return CALL(NEEDS_CONTEXT, core_fill(pointer(dst), value, 4, count, stream));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  return CALL(NEEDS_CONTEXT, load(module, image, 0, NULL, NULL));
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  return CALL(NEEDS_CONTEXT, load(module, image, count, options, values));
}

CUresult cuModuleUnload(CUmodule module) {
  return CALL(NEEDS_CONTEXT, core_module_unload(module));
}

CUresult cuModuleGetFunction(CUfunction *f, CUmodule module, const char *name) {
  return CALL(NEEDS_CONTEXT, core_module_function((void **)f, module, name));
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *bytes, CUmodule module,
                           const char *name) {
  return CALL(NEEDS_CONTEXT,
              core_module_global((void **)address, bytes, module, name));
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which,
                            CUfunction f) {
  return CALL(NEEDS_CONTEXT, get_attribute(value, which, core_function(f)));
}

CUresult cuFuncGetParamInfo(CUfunction f, size_t index, size_t *offset,
                            size_t *bytes) {
  return CALL(NEEDS_CONTEXT,
              get_parameter(offset, bytes, core_function(f), index));
}

CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute which,
                            int value) {
  return CALL(NEEDS_CONTEXT, set_attribute(core_function(f), which, value));
}

#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *params,
                     unsigned flags, CUdevice device) {
  (void)params;
#else
CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
#endif
  (void)flags;
  return CALL(NEEDS_INIT, core_context_create((void **)context, device));
}
