//===- hip.c - The HIP driver ---------------------------------------------===//
//
// HIP has a current device where CUDA has a stack of contexts. A context here
// is the address of the device's entry in an array.
//
//===----------------------------------------------------------------------===//

#include "driver.h"
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>

enum { MEMCPY_DEFAULT = 4 };
/// What an ELF header calls ABI version 0.
enum { FIRST_CODE_OBJECT_VERSION = 2 };
/// The weights of the parts of HIP's version number.
enum { HIP_MAJOR = 10000000, HIP_MINOR = 100000 };
/// Every hipDeviceProp_t starts with a name, and is far smaller than this.
enum { PROPERTIES_NAME_BYTES = 256, PROPERTIES_BYTES = 8192 };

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

/// Adds what can be said of why HIP gave \p status for the ELF file \p image.
static gpufix_status explain_elf(gpufix_status status, const void *image) {
  Elf64_Ehdr header;
  memcpy(&header, image, offsetof(Elf64_Ehdr, e_version));
  if (header.e_machine != EM_AMDGPU)
    return gpufix_explain(status, "; the image is not for an AMD GPU");
  if (header.e_type != ET_DYN)
    return gpufix_explain(
        status, "; the image is not linked: run 'ld.lld -shared' on it");

  int version = header.e_ident[EI_ABIVERSION] + FIRST_CODE_OBJECT_VERSION;
  int hip = 0;
  bool is_known = !TRY(hip_version, &hip);
  gpufix_explain(status, "; the image is code object version %d", version);
  if (is_known)
    gpufix_explain(status, ", and this is HIP %d.%d", hip / HIP_MAJOR,
                   hip % HIP_MAJOR / HIP_MINOR);
  if (is_known && version == 6 && hip < (6 * HIP_MAJOR) + (3 * HIP_MINOR))
    return gpufix_explain(
        status, "; version 6 needs ROCm 6.3, so use 'gpufix compile "
                "--code-object-version 5', or clang's -mcode-object-version=5");
  return gpufix_explain(status, "; it must be for the device's chip, and of a "
                                "version that this HIP reads");
}

static gpufix_status load_module(void **module, const void *image) {
  gpufix_status status = CALL(hip_module_load, module, image);
  if (status && strncmp(image, ELFMAG, SELFMAG) == 0)
    return explain_elf(status, image);
  return gpufix_explain(
      status,
      "; HIP takes an hsaco, or a bundle with one, for the device's chip and "
      "of a code object version that it reads");
}

/// The place of gcnArchName in hipDeviceProp_t depends on HIP's version, but
/// after the device's name no other field holds "gfx".
static gpufix_status get_architecture(char *name, int device) {
  _Alignas(max_align_t) char properties[PROPERTIES_BYTES] = "";
  CHECK(CALL(hip_properties, properties, device));
  for (size_t at = PROPERTIES_NAME_BYTES;
       at != sizeof properties - ARCHITECTURE_BYTES; ++at) {
    const char *text = properties + at;
    if (strncmp(text, "gfx", 3) == 0 && text[3] >= '1' && text[3] <= '9') {
      snprintf(name, ARCHITECTURE_BYTES, "%.*s", ARCHITECTURE_BYTES - 1, text);
      return GPUFIX_SUCCESS;
    }
  }
  return gpufix_fail(GPUFIX_ERROR_UNSUPPORTED,
                     "HIP names no AMD architecture for device %d", device);
}

/// HIP itself checks the features, and the members of a generic target.
static bool runs(const char *architecture, const char *chip) {
  size_t own = strcspn(architecture, ":"), wanted = strcspn(chip, ":-");
  // The last two characters of gfx942 are not in gfx9-4-generic's generation.
  return wanted + (chip[wanted] == '-' ? 2 : 0) == own &&
         strncmp(chip, architecture, wanted) == 0;
}

const gpufix_driver gpufix_hip = {
    .name = "hip",
    .triple_prefix = "amdgcn",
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
            [CALL_address_range] = "hipMemGetAddressRange",
            [CALL_read] = "hipMemcpyDtoH",
            [CALL_fill_8] = "hipMemsetD8Async",
            [CALL_fill_16] = "hipMemsetD16Async",
            [CALL_fill_32] = "hipMemsetD32Async",
            [CALL_module_unload] = "hipModuleUnload",
            [CALL_get_function] = "hipModuleGetFunction",
            [CALL_get_global] = "hipModuleGetGlobal",
            [CALL_launch] = "hipModuleLaunchKernel",
            [CALL_hip_clear_error] = "hipGetLastError",
            [CALL_hip_version] = "hipRuntimeGetVersion",
            [CALL_hip_properties] = "hipGetDeviceProperties",
            [CALL_hip_set_device] = "hipSetDevice",
            [CALL_hip_copy] = "hipMemcpyAsync",
            [CALL_hip_module_load] = "hipModuleLoadData",
        },
    .has_blocking_mlir_streams = true,
    .ends_silently = true,
    .error_name = error_name,
    .open_device = open_device,
    .get_context = get_context,
    .set_context = set_context,
    .push_context = set_context,
    .pop_context = pop_context,
    .copy = copy,
    .load_module = load_module,
    .get_architecture = get_architecture,
    .runs = runs,
    .get_parameters = gpufix_get_hsaco_parameters,
    // CUDA's flag for read-only memory asks HIP for coarse-grained memory.
    .read_only_flag = NULL,
};
