//===- cuda.c - The CUDA driver -------------------------------------------===//

#include "driver.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(performance-enum-size)
enum {
  REGISTER_READ_ONLY = 8,
  DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
  DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM = 91,
  DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED = 113,
  JIT_ERROR_LOG_BUFFER = 5,
  JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
  FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
  FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
  FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14,
  LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4,
  /// The shared memory, static and dynamic, that needs no permission.
  DEFAULT_SHARED_BYTES = 48 * 1024,
};

/// CUlaunchAttribute.
typedef struct launch_attribute {
  int id;
  _Alignas(8) unsigned value[16];
} launch_attribute;

/// CUlaunchConfig.
typedef struct launch_config {
  unsigned grid[3];
  unsigned block[3];
  unsigned shared_bytes;
  void *stream;
  launch_attribute *attributes;
  unsigned attribute_count;
} launch_config;

static const char *error_name(void *library, int result) {
  (void)library;
  const char *name = NULL;
  return TRY(cuda_error_name, result, &name) ? NULL : name;
}

static gpufix_status get_context(void **context) {
  return CALL(cuda_get_context, context);
}

static gpufix_status set_context(void *context) {
  return CALL(cuda_set_context, context);
}

static gpufix_status push_context(void *context) {
  return CALL(cuda_push_context, context);
}

static void pop_context(void *previous) {
  (void)TRY(cuda_pop_context, &previous);
}

static gpufix_status open_device(void **context, int device) {
  int handle = 0;
  CHECK(CALL(device_get, &handle, device));
  return CALL(cuda_retain_primary, context, handle);
}

/// A driver that does not know \p attribute does not have the feature.
static bool has_attribute(int device, int attribute) {
  int handle = 0;
  int value = 0;
  return !TRY(device_get, &handle, device) &&
         !TRY(cuda_device_attribute, &value, attribute, handle) && value;
}

static unsigned read_only_flag(int device) {
  return has_attribute(device,
                       DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED)
             ? REGISTER_READ_ONLY
             : 0;
}

static bool takes_host_addresses(int device) {
  return has_attribute(
      device, DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM);
}

static gpufix_status copy(void *dst, const void *src, size_t bytes,
                          void *stream) {
  return CALL(cuda_copy, dst, src, bytes, stream);
}

static gpufix_status load_module(void **module, const void *image) {
  char log[MESSAGE_BYTES] = "";
  int options[] = {JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void *values[] = {log, (void *)(sizeof log - 1)};
  gpufix_status status =
      CALL(cuda_module_load, module, image, 2, options, values);
  return *log ? gpufix_explain(status, ":\n%s", log) : status;
}

static gpufix_status get_architecture(char *name, int device) {
  int handle = 0, major = 0, minor = 0;
  CHECK(CALL(device_get, &handle, device));
  CHECK(CALL(cuda_device_attribute, &major,
             DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle));
  CHECK(CALL(cuda_device_attribute, &minor,
             DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle));
  snprintf(name, ARCHITECTURE_BYTES, "sm_%d%d", major, minor);
  return GPUFIX_SUCCESS;
}

/// PTX for sm_100 runs on every later chip, for sm_100f on the later ones of
/// that family, and for sm_100a on that chip alone.
static bool runs(const char *architecture, const char *chip) {
  size_t prefix = strlen("sm_");
  if (strncmp(chip, architecture, prefix) != 0)
    return false;
  char *suffix = NULL;
  unsigned long own = strtoul(architecture + prefix, NULL, 10);
  unsigned long wanted = strtoul(chip + prefix, &suffix, 10);
  if (*suffix == 'a')
    return own == wanted;
  return own >= wanted && (*suffix != 'f' || own / 10 == wanted / 10);
}

/// Drivers before CUDA 12.4 lack the call.
static bool get_parameters(parameter_sizes *found,
                           const loaded_kernel *kernel) {
  for (;;) {
    size_t offset = 0, bytes = 0;
    int result =
        TRY(cuda_parameter, kernel->function, found->count, &offset, &bytes);
    if (result)
      return result == RESULT_INVALID_VALUE;
    gpufix_add_parameter(found, bytes);
  }
}

static gpufix_status allow(void *function, allowances had, allowances wanted) {
  if (wanted.large_clusters && !had.large_clusters)
    CHECK(CALL(cuda_set_attribute, function,
               FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
  if (wanted.shared_bytes <= had.shared_bytes)
    return GPUFIX_SUCCESS;
  int fixed = 0;
  CHECK(CALL(cuda_get_attribute, &fixed, FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
             function));
  if ((int64_t)fixed + wanted.shared_bytes <= DEFAULT_SHARED_BYTES)
    return GPUFIX_SUCCESS;
  return gpufix_explain(
      CALL(cuda_set_attribute, function,
           FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
           (int)wanted.shared_bytes),
      "; the device may not have %u bytes of dynamic shared memory beside %d "
      "of static",
      wanted.shared_bytes, fixed);
}

static int launch_clusters(void *function, const gpufix_launch_config *config,
                           void **params, void **extra) {
  launch_attribute shape = {.id = LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  launch_config native = {.shared_bytes = config->shared_bytes,
                          .stream = config->stream,
                          .attributes = &shape,
                          .attribute_count = 1};
  for (int dim = 0; dim != 3; ++dim) {
    native.grid[dim] = config->grid[dim];
    native.block[dim] = config->block[dim];
    shape.value[dim] = config->cluster[dim];
  }
  return TRY(cuda_launch, &native, function, params, extra);
}

static gpufix_status encode_tensor_map(gpufix_tensor_map *map,
                                       const gpufix_tensor_layout *layout) {
  uint32_t steps[GPUFIX_TENSOR_MAX_RANK];
  for (int dim = 0; dim != GPUFIX_TENSOR_MAX_RANK; ++dim)
    steps[dim] = layout->steps[dim] ? layout->steps[dim] : 1;
  return gpufix_explain(
      CALL(cuda_encode_tiled, map, (int)layout->data_type, layout->rank,
           layout->address, layout->sizes, layout->strides, layout->box, steps,
           (int)layout->interleave, (int)layout->swizzle,
           (int)layout->l2_promotion, (int)layout->out_of_bounds_fill),
      "; the address, the strides and the box's rows must be multiples of 16 "
      "bytes, and the box at most 256 a side");
}

const gpufix_driver gpufix_cuda = {
    .name = "cuda",
    .triple_prefix = "nvptx",
    .libraries = {"libcuda.so.1"},
    // The names without _v2 resolve too, to functions with an older ABI.
    .symbols =
        {
            [CALL_init] = "cuInit",
            [CALL_device_count] = "cuDeviceGetCount",
            [CALL_device_get] = "cuDeviceGet",
            [CALL_device_name] = "cuDeviceGetName",
            [CALL_current_device] = "cuCtxGetDevice",
            [CALL_synchronize] = "cuCtxSynchronize",
            [CALL_host_register] = "cuMemHostRegister_v2",
            [CALL_host_unregister] = "cuMemHostUnregister",
            [CALL_host_device_pointer] = "cuMemHostGetDevicePointer_v2",
            [CALL_stream_create] = "cuStreamCreate",
            [CALL_stream_destroy] = "cuStreamDestroy_v2",
            [CALL_stream_synchronize] = "cuStreamSynchronize",
            [CALL_stream_wait_event] = "cuStreamWaitEvent",
            [CALL_event_create] = "cuEventCreate",
            [CALL_event_destroy] = "cuEventDestroy_v2",
            [CALL_event_record] = "cuEventRecord",
            [CALL_event_synchronize] = "cuEventSynchronize",
            [CALL_alloc] = "cuMemAlloc_v2",
            [CALL_alloc_managed] = "cuMemAllocManaged",
            [CALL_release] = "cuMemFree_v2",
            [CALL_address_range] = "cuMemGetAddressRange_v2",
            [CALL_read] = "cuMemcpyDtoH_v2",
            [CALL_fill_8] = "cuMemsetD8Async",
            [CALL_fill_16] = "cuMemsetD16Async",
            [CALL_fill_32] = "cuMemsetD32Async",
            [CALL_module_unload] = "cuModuleUnload",
            [CALL_get_function] = "cuModuleGetFunction",
            [CALL_get_global] = "cuModuleGetGlobal_v2",
            [CALL_launch] = "cuLaunchKernel",
            [CALL_cuda_error_name] = "cuGetErrorName",
            [CALL_cuda_device_attribute] = "cuDeviceGetAttribute",
            [CALL_cuda_retain_primary] = "cuDevicePrimaryCtxRetain",
            [CALL_cuda_get_context] = "cuCtxGetCurrent",
            [CALL_cuda_set_context] = "cuCtxSetCurrent",
            [CALL_cuda_push_context] = "cuCtxPushCurrent_v2",
            [CALL_cuda_pop_context] = "cuCtxPopCurrent_v2",
            [CALL_cuda_copy] = "cuMemcpyAsync",
            [CALL_cuda_module_load] = "cuModuleLoadDataEx",
            [CALL_cuda_get_attribute] = "cuFuncGetAttribute",
            [CALL_cuda_set_attribute] = "cuFuncSetAttribute",
            [CALL_cuda_parameter] = "cuFuncGetParamInfo",
            [CALL_cuda_launch] = "cuLaunchKernelEx",
            [CALL_cuda_encode_tiled] = "cuTensorMapEncodeTiled",
        },
    .error_name = error_name,
    .open_device = open_device,
    .get_context = get_context,
    .set_context = set_context,
    .push_context = push_context,
    .pop_context = pop_context,
    .copy = copy,
    .load_module = load_module,
    .get_architecture = get_architecture,
    .runs = runs,
    .get_parameters = get_parameters,
    .read_only_flag = read_only_flag,
    .takes_host_addresses = takes_host_addresses,
    .allow = allow,
    .launch_clusters = launch_clusters,
    .encode_tensor_map = encode_tensor_map,
};
