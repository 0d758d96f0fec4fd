// Asks the CUDA driver itself about each rule of host registration that the
// runtime and the stand-in driver assume.

#include "../harness/driver.h"
#include <sys/mman.h>

enum { PAGE = 4096 };

static int broken;

static CUresult pin(void *start, size_t bytes, unsigned flags) {
  return CU(cuMemHostRegister)(start, bytes,
                               CU_MEMHOSTREGISTER_DEVICEMAP | flags);
}

static CUresult unpin(void *start) { return CU(cuMemHostUnregister)(start); }

static void rule(const char *text, CUresult result, CUresult expected) {
  if (result == expected)
    printf("holds:         %s\n", text);
  else
    printf("DOES NOT HOLD: %s (gave %d, not %d)\n", text, result, expected);
  broken += result != expected;
}

static void check_ranges(char *page, CUcontext context) {
  rule("a range may be unaligned", pin(page + 3, 101, 0), CUDA_SUCCESS);
  rule("separate ranges may share a page", pin(page + 200, 50, 0),
       CUDA_SUCCESS);
  rule("ranges may be adjacent", pin(page + 250, 50, 0), CUDA_SUCCESS);
  rule("a repeated range is error 712", pin(page + 3, 101, 0),
       CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  rule("an overlap is error 712", pin(page + 100, 50, 0),
       CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  rule("unregistering by another base is error 713", unpin(page + 4),
       CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  EXPECT(!CU(cuCtxSetCurrent)(NULL));
  rule("unregistering needs a current context", unpin(page + 200),
       CUDA_ERROR_INVALID_CONTEXT);
  EXPECT(!CU(cuCtxSetCurrent)(context));
  rule("unregistering by the same base works", unpin(page + 3), CUDA_SUCCESS);
}

static void check_copies(char *pages) {
  CUdeviceptr memory, alias;
  EXPECT(!CU(cuMemAlloc)(&memory, 2 * PAGE));
  EXPECT(!pin(pages, PAGE, 0));
  rule("a copy of registered and unregistered bytes fails",
       CU(cuMemcpyAsync)(memory, (CUdeviceptr)pages, 2 * PAGE, NULL),
       CUDA_ERROR_INVALID_VALUE);
  EXPECT(!pin(pages + PAGE, PAGE, 0));
  printf("observed:      a copy across two registrations gives %d\n",
         CU(cuMemcpyAsync)(memory, (CUdeviceptr)pages, 2 * PAGE, NULL));
  EXPECT(!CU(cuCtxSynchronize)());
  EXPECT(!CU(cuMemHostGetDevicePointer)(&alias, pages, 0));
  printf("observed:      the device pointer %s the host pointer\n",
         alias == (CUdeviceptr)pages ? "is" : "differs from");
}

static void check_read_only(char *page, CUdevice device) {
  int is_supported = 0;
  CU(cuDeviceGetAttribute)(
      &is_supported, CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED,
      device);
  EXPECT(!mprotect(page, PAGE, PROT_READ));
  rule("flag 8 registers read-only memory if the device says so",
       pin(page, PAGE, 8),
       is_supported ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED);
}

int main(void) {
  CUdevice device;
  CUcontext context;
  EXPECT(!CU(cuInit)(0));
  EXPECT(!CU(cuDeviceGet)(&device, 0));
  EXPECT(!CU(cuDevicePrimaryCtxRetain)(&context, device));
  EXPECT(!CU(cuCtxSetCurrent)(context));
  char *pages = mmap(NULL, 8 * PAGE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  EXPECT(pages != MAP_FAILED);

  check_ranges(pages, context);
  check_copies(pages + 2 * PAGE);
  check_read_only(pages + 6 * PAGE, device);
  printf("observed:      cuMemHostRegister %s without _v2\n",
         dlsym(driver(), "cuMemHostRegister") ? "resolves"
                                              : "does not resolve");
  return broken != 0;
}
