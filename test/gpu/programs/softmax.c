// The softmax that docs/examples/jit/kernel.py builds, launched from its
// manifest.

#include "../harness/program.h"
#include <math.h>
#include <string.h>

static int count_wrong(const float *x, const float *y, uint32_t columns,
                       float scale) {
  double peak = -INFINITY, total = 0;
  for (uint32_t i = 0; i < columns; ++i)
    peak = fmax(peak, x[i] * scale);
  for (uint32_t i = 0; i < columns; ++i)
    total += exp((x[i] * scale) - peak);
  int wrong = 0;
  for (uint32_t i = 0; i < columns; ++i) {
    double expected = exp((x[i] * scale) - peak) / total;
    wrong += !(fabs(y[i] - expected) <= (1e-5 * expected) + 1e-30);
  }
  return wrong;
}

static int check(gpufix_kernel *kernel, uint32_t rows, uint32_t columns) {
  const float scale = 0.125F;
  size_t count = (size_t)rows * columns, bytes = count * sizeof(float);
  float *x, *y;
  TRY(gpufix_alloc((void **)&x, bytes, GPUFIX_ALLOC_MANAGED));
  TRY(gpufix_alloc((void **)&y, bytes, GPUFIX_ALLOC_MANAGED));
  for (size_t i = 0; i < count; ++i) {
    x[i] = (float)(rand() % 4096) / 64;
    y[i] = NAN;
  }
  // With a wrong maximum, the first row overflows.
  x[columns / 3] += 4000;

  gpufix_launch_config config = {.grid = {rows, 1, 1}};
  gpufix_buffer buffers[] = {{x, bytes}, {y, bytes}};
  gpufix_constant values[] = {{&columns, sizeof columns},
                              {&scale, sizeof scale}};
  TRY(gpufix_launch_buffers(kernel, &config, buffers, 2, values, 2));
  TRY(gpufix_device_synchronize());

  int wrong = 0;
  for (size_t start = 0; start < count; start += columns)
    wrong += count_wrong(x + start, y + start, columns, scale);
  printf("%u rows of %u: %d wrong\n", rows, columns, wrong);
  TRY(gpufix_free(x));
  TRY(gpufix_free(y));
  return wrong;
}

int main(int argc, char **argv) {
  gpufix_module *module = load_module("softmax.ptx");
  load_manifest(module, "softmax.json");
  gpufix_kernel *kernel;
  TRY(gpufix_module_get_kernel(&kernel, module, "softmax"));
  int wrong = check(kernel, 2, 1);
  wrong += check(kernel, 2, 77);
  wrong += check(kernel, 3, 300);
  if (argc < 2 || strcmp(argv[1], "--small") != 0)
    wrong += check(kernel, 2000, 4099);
  TRY(gpufix_module_unload(module));
  return wrong != 0;
}
