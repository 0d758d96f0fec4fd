// The stand-in libamdhip64: two devices with 64 KiB of shared memory. HIP's
// header checks each signature. A thread starts on device 0.

#define __HIP_PLATFORM_AMD__
#include "core/core.h"
#include <hip/hip_runtime_api.h>

bool standin_is_hip(void) { return true; }

#define NAME(ours, theirs)                                                     \
  case ours: {                                                                 \
    _Static_assert((int)(ours) == (int)(theirs), #theirs);                     \
    return #theirs;                                                            \
  }

const char *hipGetErrorName(hipError_t error) {
  switch ((int)error) {
    NAME(OK, hipSuccess);
    NAME(INVALID_VALUE, hipErrorInvalidValue);
    NAME(OUT_OF_MEMORY, hipErrorOutOfMemory);
    NAME(NOT_INITIALIZED, hipErrorNotInitialized);
    NAME(DEINITIALIZED, hipErrorDeinitialized);
    NAME(NO_DEVICE, hipErrorNoDevice);
    NAME(INVALID_DEVICE, hipErrorInvalidDevice);
    NAME(INVALID_IMAGE, hipErrorInvalidImage);
    NAME(INVALID_CONTEXT, hipErrorInvalidContext);
    NAME(NO_BINARY_FOR_GPU, hipErrorNoBinaryForGpu);
    NAME(INVALID_PTX, hipErrorInvalidKernelFile);
    NAME(INVALID_HANDLE, hipErrorInvalidHandle);
    NAME(NOT_FOUND, hipErrorNotFound);
    NAME(ILLEGAL_ADDRESS, hipErrorIllegalAddress);
    NAME(ALREADY_REGISTERED, hipErrorHostMemoryAlreadyRegistered);
    NAME(NOT_REGISTERED, hipErrorHostMemoryNotRegistered);
  default:
    return "hipErrorUnknown";
  }
}

static int set_device(int device) {
  void *context;
  int result = core_context_primary(&context, device);
  return result ? result : core_context_set(context);
}

static int get_properties(hipDeviceProp_t *properties, int device) {
  // Some drivers name a device by its chip, without the features.
  *properties = (hipDeviceProp_t){.name = "gfx900"};
  snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s",
           image_chip());
  return core_device_get(&device, device);
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  return CALL(NEEDS_INIT, get_properties(properties, device));
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gx, unsigned gy,
                                 unsigned gz, unsigned bx, unsigned by,
                                 unsigned bz, unsigned shared,
                                 hipStream_t stream, void **params,
                                 void **extra) {
  standin_launch_record launch = {.grid = {gx, gy, gz},
                                  .block = {bx, by, bz},
                                  .shared_bytes = shared,
                                  .stream = stream,
                                  .params = params};
  return CALL(NEEDS_INIT, core_launch(f, launch, extra));
}

hipError_t hipInit(unsigned flags) {
  return CALL(NEEDS_NOTHING, core_init(flags));
}

hipError_t hipRuntimeGetVersion(int *version) {
  *version = image_hip_version();
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
  return CALL(NEEDS_INIT, core_device_count(count));
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
  return CALL(NEEDS_INIT, core_device_get(device, ordinal));
}

hipError_t hipDeviceGetName(char *name, int bytes, hipDevice_t device) {
  return CALL(NEEDS_INIT, core_device_name(name, bytes, device));
}

hipError_t hipGetDevice(int *device) {
  return CALL(NEEDS_INIT, core_context_device(device));
}

hipError_t hipSetDevice(int device) {
  return CALL(NEEDS_INIT, set_device(device));
}

hipError_t hipDeviceSynchronize(void) {
  return CALL(NEEDS_INIT, core_context_synchronize());
}

hipError_t hipHostRegister(void *ptr, size_t bytes, unsigned flags) {
  return CALL(NEEDS_INIT, core_pin(ptr, bytes, flags));
}

hipError_t hipHostUnregister(void *ptr) {
  return CALL(NEEDS_INIT, core_unpin(ptr));
}

hipError_t hipHostGetDevicePointer(void **address, void *ptr, unsigned flags) {
  return CALL(NEEDS_INIT, core_device_pointer(address, ptr, flags));
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return CALL(NEEDS_INIT, core_stream_create((void **)stream, flags));
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  return CALL(NEEDS_INIT, core_destroy(stream, STANDIN_STREAM));
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return CALL(NEEDS_INIT, core_stream_synchronize(stream));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event,
                              unsigned flags) {
  return CALL(NEEDS_INIT, core_stream_wait(stream, event, flags));
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  return CALL(NEEDS_INIT, core_event_create((void **)event, flags));
}

hipError_t hipEventDestroy(hipEvent_t event) {
  return CALL(NEEDS_INIT, core_destroy(event, STANDIN_EVENT));
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return CALL(NEEDS_INIT, core_event_record(event, stream));
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  return CALL(NEEDS_INIT, core_event_synchronize(event));
}

hipError_t hipMalloc(void **ptr, size_t bytes) {
  return CALL(NEEDS_INIT, core_alloc(ptr, bytes, 0));
}

hipError_t hipMallocManaged(void **ptr, size_t bytes, unsigned flags) {
  return CALL(NEEDS_INIT, flags == hipMemAttachGlobal
                              ? core_alloc(ptr, bytes, flags)
                              : INVALID_VALUE);
}

hipError_t hipFree(void *ptr) { return CALL(NEEDS_INIT, core_free(ptr)); }

hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *bytes,
                                 hipDeviceptr_t ptr) {
  return CALL(NEEDS_INIT, core_address_range(base, bytes, ptr));
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t bytes,
                          hipMemcpyKind kind, hipStream_t stream) {
  return CALL(NEEDS_INIT, kind == hipMemcpyDefault
                              ? core_copy(dst, src, bytes, stream)
                              : INVALID_VALUE);
}

hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t bytes) {
  return CALL(NEEDS_INIT, core_copy_now(dst, src, bytes, src));
}

hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value,
                            size_t count, hipStream_t stream) {
  return CALL(NEEDS_INIT, core_fill(dst, value, 1, count, stream));
}

hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value,
                             size_t count, hipStream_t stream) {
  return CALL(NEEDS_INIT, core_fill(dst, value, 2, count, stream));
}

hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count,
                             hipStream_t stream) {
  return CALL(NEEDS_INIT, core_fill(dst, value, 4, count, stream));
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  return CALL(NEEDS_INIT, core_module_load((void **)module, image));
}

hipError_t hipModuleUnload(hipModule_t module) {
  return CALL(NEEDS_INIT, core_module_unload(module));
}

hipError_t hipModuleGetFunction(hipFunction_t *f, hipModule_t module,
                                const char *name) {
  return CALL(NEEDS_INIT, core_module_function((void **)f, module, name));
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *ptr, size_t *bytes,
                              hipModule_t module, const char *name) {
  return CALL(NEEDS_INIT, core_module_global(ptr, bytes, module, name));
}
