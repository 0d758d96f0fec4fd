// REQUIRES: cuda-headers, hip-headers
// RUN: %{build} && %{cuda} && %{hip}

#include "check.h"

int main(void) {
  const char *backend;
  int count;
  char name[16];
  EXPECT(!*gpufix_last_error());
  OK(gpufix_backend_name(&backend));
  EXPECT(!strcmp(backend, standin_is_hip() ? "hip" : "cuda"));
  OK(gpufix_device_count(&count));
  OK(gpufix_device_name(name, sizeof name, 1));
  EXPECT(count == 2 && !strcmp(name, "Stand-in 1"));
  OK(gpufix_device_select(1));
  EXPECT(gpufix_device_select(2) && gpufix_device_select(-1) &&
         gpufix_device_name(name, sizeof name, 2));
  EXPECT(standin_device() == 1);
}
