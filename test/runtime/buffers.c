// One target-neutral source is launched from its manifest on three chips, and
// runs in the simulator. A launch that breaks a rule never reaches the driver.
// REQUIRES: cuda-headers, hip-headers
// RUN: %{build}
// DEFINE: %{compile} = gpufix compile %S/Inputs/bound.ll --options manifest=%t.json --arch
// DEFINE: %{run} = env STANDIN_EXECUTOR=%standin/libstandin_executor.so STANDIN_DEVICE_IR=%S/Inputs/bound.ll

// RUN: %{compile} sm_80 -o %t.ptx
// RUN: %{run} STANDIN_CHIP=sm_80 IMAGE=%t.ptx %t.cuda %t.json 32
// RUN: %{compile} gfx942:sramecc+:xnack- -o %t.hsaco
// RUN: %{run} STANDIN_CHIP=gfx942:sramecc+:xnack- IMAGE=%t.hsaco GPUFIX_BACKEND=hip %t.hip %t.json 64
// RUN: %{compile} gfx1100 -o %t.hsaco
// RUN: %{run} STANDIN_CHIP=gfx1100 IMAGE=%t.hsaco GPUFIX_BACKEND=hip %t.hip %t.json 32

// A stand-in that is told its chip refuses the code of another.
// RUN: %{run} STANDIN_CHIP=sm_75 IMAGE=%t.ptx not --crash %t.cuda %t.json 32 2>&1 | FileCheck %s
// RUN: %{run} STANDIN_CHIP=gfx942 IMAGE=%t.hsaco GPUFIX_BACKEND=hip not --crash %t.hip %t.json 64 2>&1 | FileCheck %s
// CHECK: {{NO_BINARY_FOR_GPU|NoBinaryForGpu}}

#include "check.h"

static gpufix_kernel *kernel;
static gpufix_launch_config config = {.grid = {1, 1, 1}};
static const int scale = 10;
static const gpufix_constant constants[] = {{&scale, 4}, {&scale, 4}};

static gpufix_status add(gpufix_buffer a, gpufix_buffer b, gpufix_buffer sum) {
  return gpufix_launch_buffers(kernel, &config, (gpufix_buffer[]){a, b, sum}, 3,
                               constants, 2);
}

static void check_refusals(int *data) {
  gpufix_buffer low = {data, 16}, middle = {data + 4, 16}, top = {data + 8, 16};
  gpufix_buffer all[] = {low, middle, top};
  unsigned long launches = standin_calls_to("Launch");
  FAILS(add(low, middle, low), INVALID_ARGUMENT,
        "bindings 2 and 7 overlap, and the kernel may write binding 7 (kernel "
        "'add.scaled')");
  FAILS(add(low, (gpufix_buffer){data + 4, 17}, top), INVALID_ARGUMENT,
        "bindings 3 and 7 overlap");
  FAILS(add(top, middle, (gpufix_buffer){data, 17}), INVALID_ARGUMENT,
        "bindings 3 and 7 overlap");
  FAILS(add(low, (gpufix_buffer){data + 1, 16}, top), INVALID_ARGUMENT,
        "is not aligned to 16 bytes, in buffer 1, which is binding 3");
  FAILS(add(low, middle, (gpufix_buffer){data + 8, 17}), INVALID_ARGUMENT,
        "run past their allocation, which ends after 16, in buffer 2");
  FAILS(add((gpufix_buffer){NULL, 16}, middle, top), INVALID_ARGUMENT,
        "no range of memory, in buffer 0");
  FAILS(add(low, middle, (gpufix_buffer){data + 8, SIZE_MAX}), INVALID_ARGUMENT,
        "no range of memory, in buffer 2");
  FAILS(gpufix_launch_buffers(kernel, &config, all, 2, constants, 2),
        INVALID_ARGUMENT,
        "has 2 buffers and 2 constants, but the kernel takes 3 and 2");
  FAILS(gpufix_launch_buffers(kernel, &config, all, 3, constants, 1),
        INVALID_ARGUMENT, "has 3 buffers and 1 constants");
  FAILS(gpufix_launch_buffers(kernel, &config, all, 3, NULL, 2),
        INVALID_ARGUMENT, "a list is null");
  gpufix_constant wrong[] = {{&scale, 4}, {&scale, 2}};
  FAILS(gpufix_launch_buffers(kernel, &config, all, 3, wrong, 2),
        INVALID_ARGUMENT, "constant 1 has 2 bytes, but the kernel takes 4");
  wrong[0].address = NULL;
  FAILS(gpufix_launch_buffers(kernel, &config, all, 3, wrong, 2),
        INVALID_ARGUMENT, "constant 0 has no address");
  gpufix_launch_config square = {.grid = {1, 1, 1}, .block = {2, 2, 1}};
  FAILS(gpufix_launch_buffers(kernel, &square, all, 3, constants, 2),
        INVALID_ARGUMENT,
        "the block is 2x2x1, but the kernel's workgroup size is 4x1x1");
  EXPECT(standin_calls_to("Launch") == launches);
}

/// A buffer may lie in two pins.
static void check_host_memory(int *data) {
  static _Alignas(16) int host[4];
  OK(gpufix_host_register(host, 8, 0));
  gpufix_buffer in = {data, 16}, out = {host, 16};
  FAILS(add(in, in, out), INVALID_ARGUMENT, "which ends after 8");
  OK(gpufix_host_register(host, 16, 0));
  OK(add(in, in, out));
  OK(gpufix_device_synchronize());
  EXPECT(host[3] == 3 + (3 * scale));
}

static void check_parameters(int *data) {
  const char byte = 100;
  const int triple[] = {0, 0, 2000};
  gpufix_constant values[] = {{&byte, 1}, {triple, sizeof triple}};
  // Only bindings must be aligned and apart.
  gpufix_buffer both[] = {{data + 1, 4}, {data + 1, 4}};
  FAILS(gpufix_launch_buffers(kernel, &config, both, 2, values, 2),
        INVALID_ARGUMENT, "the launch must give a block");
  gpufix_launch_config one = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
  OK(gpufix_launch_buffers(kernel, &one, both, 2, values, 2));
  OK(gpufix_device_synchronize());
  EXPECT(data[1] == 2101);
}

int main(int argc, char **argv) {
  char chip[32];
  OK(gpufix_device_architecture(chip, sizeof chip, 1));
  EXPECT(argc == 3 && !strcmp(chip, getenv("STANDIN_CHIP")));
  FAILS(gpufix_device_architecture(chip, strlen(chip), 0), INVALID_ARGUMENT,
        "needs");
  FAILS(gpufix_device_architecture(chip, sizeof chip, 2), INVALID_ARGUMENT,
        "there is no device 2");

  int *data;
  OK(gpufix_alloc((void **)&data, 48, GPUFIX_ALLOC_MANAGED));
  for (int i = 0; i != 12; ++i)
    data[i] = i;
  gpufix_buffer low = {data, 16}, middle = {data + 4, 16}, top = {data + 8, 16};
  gpufix_module *module = load_module();
  kernel = get_kernel(module, "add.scaled");
  FAILS(add(low, middle, top), INVALID_ARGUMENT, "the module has no manifest");
  OK(gpufix_module_set_manifest(module, image, read_file(argv[1])));
  FAILS(gpufix_module_set_manifest(module, image, read_file(argv[1])),
        INVALID_ARGUMENT, "has a manifest already");

  check_refusals(data);
  OK(add(low, middle, top));
  OK(gpufix_device_synchronize());
  for (int i = 0; i != 4; ++i)
    EXPECT(data[8 + i] == i + ((4 + i) * scale));
  // An empty buffer overlaps nothing.
  OK(add((gpufix_buffer){top.address, 0}, middle, top));
  OK(gpufix_device_synchronize());
  check_host_memory(data);
  kernel = get_kernel(module, "plain");
  check_parameters(data);

  kernel = get_kernel(module, "width");
  OK(gpufix_launch_buffers(kernel, &config, &low, 1, NULL, 0));
  OK(gpufix_device_synchronize());
  EXPECT(data[0] == strtol(argv[2], NULL, 10));
  OK(gpufix_module_unload(module));
}
