// A thread with no context is given its device's primary one, and a thread's
// own context stays current.
// REQUIRES: cuda-headers, hip-headers
// RUN: %{images}
// RUN: clang -pthread -I%S/Inputs -isystem %cuda_path/include %s %with_runtime -o %t.cuda && %{cuda}

#include "check.h"
#include <cuda.h>
#include <pthread.h>

static gpufix_kernel *kernel;

static CUcontext current(void) {
  CUcontext context;
  EXPECT(!cuCtxGetCurrent(&context));
  return context;
}

static void work_on(int device) {
  static char memory[8];
  void *stream;
  OK(gpufix_host_register(memory, 8, 0));
  OK(gpufix_stream_create(&stream));
  OK(launch(kernel, 0, stream));
  EXPECT(standin_last_launch().device == device);
  OK(gpufix_stream_synchronize(stream));
  OK(gpufix_stream_destroy(stream));
  OK(gpufix_host_unregister(memory, 8));
  EXPECT(standin_context_depth() == 1);
}

static void *with_no_context(void *unused) {
  CUcontext primary;
  work_on(0);
  EXPECT(!cuDevicePrimaryCtxRetain(&primary, 0) && current() == primary);
  OK(gpufix_device_select(1));
  work_on(1);
  EXPECT(!cuDevicePrimaryCtxRetain(&primary, 1) && current() == primary);
  return unused;
}

static void *with_its_own_context(void *unused) {
  CUcontext own;
#if CUDA_VERSION >= 13000
  EXPECT(!cuCtxCreate(&own, NULL, 0, 1));
#else
  EXPECT(!cuCtxCreate(&own, 0, 1));
#endif
  work_on(1);
  EXPECT(current() == own && !cuCtxDestroy(own));
  return unused;
}

int main(void) {
  kernel = get_kernel(load_module(), "large");
  void *(*tests[])(void *) = {with_no_context, with_its_own_context};
  for (int i = 0; i != 2; ++i) {
    pthread_t thread;
    EXPECT(!pthread_create(&thread, NULL, tests[i], NULL));
    pthread_join(thread, NULL);
  }
  work_on(0);
}
