// Calls of the CUDA driver, for programs that go past the runtime.
#pragma once

#include "program.h"
#include <cuda.h>
#include <dlfcn.h>

static inline void *driver(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  require(library, "libcuda.so.1", "cannot be opened");
  return library;
}

static inline void *driver_symbol(const char *name) {
  void *address = dlsym(driver(), name);
  require(address, name, "is not in the driver");
  return address;
}

// cuda.h's macros supply the _v2.
#define NAME(function) #function
#define CU(function) ((__typeof__(&(function)))driver_symbol(NAME(function)))
