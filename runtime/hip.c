//===- hip.c - The HIP driver ---------------------------------------------===//
//
// HIP has a current device where CUDA has a stack of contexts. A context here
// is the address of the device's entry in an array.
//
//===----------------------------------------------------------------------===//

#include "driver.h"
#include <dlfcn.h>

enum { MEMCPY_DEFAULT = 4 };

static char contexts[MAX_DEVICES];

static const char *error_name(void *library, int result) {
  union {
    void *symbol;
    const char *(*call)(int);
  } name = {dlsym(library, "hipGetErrorName")};
  return name.symbol ? name.call(result) : NULL;
}

static gpufix_status open_device(void **context, int device) {
  *context = &contexts[device];
  return GPUFIX_SUCCESS;
}

static gpufix_status get_context(void **context) {
  int device = 0;
  CHECK(CALL(current_device, &device));
  if (device >= MAX_DEVICES)
    return gpufix_fail(GPUFIX_ERROR_UNSUPPORTED,
                       "the thread is on device %d, past the runtime's %d",
                       device, MAX_DEVICES);
  return open_device(context, device);
}

static gpufix_status set_context(void *context) {
  return CALL(hip_set_device, (int)((char *)context - contexts));
}

static void pop_context(void *previous) {
  (void)TRY(hip_set_device, (int)((char *)previous - contexts));
}

static gpufix_status copy(void *dst, const void *src, size_t bytes,
                          void *stream) {
  return CALL(hip_copy, dst, src, bytes, MEMCPY_DEFAULT, stream);
}

static gpufix_status load_module(void **module, const void *image) {
  return gpufix_explain(CALL(hip_module_load, module, image),
                        "; HIP takes an hsaco for the device's chip");
}

const gpufix_driver gpufix_hip = {
    .name = "hip",
    .libraries = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                  "libamdhip64.so"},
    .symbols =
        {
            [CALL_init] = "hipInit",
            [CALL_device_count] = "hipGetDeviceCount",
            [CALL_device_get] = "hipDeviceGet",
            [CALL_device_name] = "hipDeviceGetName",
            [CALL_current_device] = "hipGetDevice",
            [CALL_synchronize] = "hipDeviceSynchronize",
            [CALL_host_register] = "hipHostRegister",
            [CALL_host_unregister] = "hipHostUnregister",
            [CALL_host_device_pointer] = "hipHostGetDevicePointer",
            [CALL_stream_create] = "hipStreamCreateWithFlags",
            [CALL_stream_destroy] = "hipStreamDestroy",
            [CALL_stream_synchronize] = "hipStreamSynchronize",
            [CALL_stream_wait_event] = "hipStreamWaitEvent",
            [CALL_event_create] = "hipEventCreateWithFlags",
            [CALL_event_destroy] = "hipEventDestroy",
            [CALL_event_record] = "hipEventRecord",
            [CALL_event_synchronize] = "hipEventSynchronize",
            [CALL_alloc] = "hipMalloc",
            [CALL_alloc_managed] = "hipMallocManaged",
            [CALL_release] = "hipFree",
            [CALL_read] = "hipMemcpyDtoH",
            [CALL_fill_8] = "hipMemsetD8Async",
            [CALL_fill_16] = "hipMemsetD16Async",
            [CALL_fill_32] = "hipMemsetD32Async",
            [CALL_module_unload] = "hipModuleUnload",
            [CALL_get_function] = "hipModuleGetFunction",
            [CALL_get_global] = "hipModuleGetGlobal",
            [CALL_launch] = "hipModuleLaunchKernel",
            [CALL_hip_clear_error] = "hipGetLastError",
            [CALL_hip_set_device] = "hipSetDevice",
            [CALL_hip_copy] = "hipMemcpyAsync",
            [CALL_hip_module_load] = "hipModuleLoadData",
        },
    // CUDA's flag for read-only memory asks HIP for coarse-grained memory.
    .read_only_flag = 0,
    .ends_silently = true,
    .error_name = error_name,
    .open_device = open_device,
    .get_context = get_context,
    .set_context = set_context,
    .push_context = set_context,
    .pop_context = pop_context,
    .copy = copy,
    .load_module = load_module,
};
