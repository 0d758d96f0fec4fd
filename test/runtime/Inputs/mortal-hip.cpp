// A HIP library that, like the real one, is unusable after its static
// destructors have run.

#include <cstdio>

static struct Life {
  ~Life() { std::puts("HIP has ended"); }
} TheLife;

extern "C" {
int hipInit() { return 0; }
int hipDeviceSynchronize() { return 0; }
int hipGetDeviceCount(int *Count) { return (*Count = 1) - 1; }
int hipGetDevice(int *Device) { return *Device = 0; }
int hipModuleLoadData(void **Module) { return !(*Module = &TheLife); }
int hipModuleUnload() { return std::puts("HIP unloads") < 0; }
}
