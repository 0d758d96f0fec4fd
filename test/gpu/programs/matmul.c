// The matrix product of docs/examples/matmul.ll, launched from its manifest.
// The elements are small integers, so every sum is exact.

#include "../harness/program.h"
#include <string.h>

enum { TILE = 16 };

/// Makes \p count floats on the host, and a copy of them at \p device.
static float *make_matrix(void **device, uint32_t count) {
  float *host = malloc(count * sizeof(float));
  EXPECT(host);
  for (uint32_t i = 0; i < count; ++i)
    host[i] = rand() % 17 - 8;
  TRY(gpufix_alloc(device, count * sizeof(float), 0));
  TRY(gpufix_copy(*device, host, count * sizeof(float), NULL));
  return host;
}

static int check(gpufix_kernel *kernel, uint32_t m, uint32_t n, uint32_t k) {
  void *device[3];
  float *a = make_matrix(&device[0], m * k);
  float *b = make_matrix(&device[1], k * n);
  float *c = make_matrix(&device[2], m * n);
  gpufix_launch_config config = {
      .grid = {(n + TILE - 1) / TILE, (m + TILE - 1) / TILE, 1}};
  gpufix_constant sizes[] = {{&m, sizeof m}, {&n, sizeof n}, {&k, sizeof k}};
  gpufix_buffer buffers[] = {{device[0], sizeof(float) * m * k},
                             {device[1], sizeof(float) * k * n},
                             {device[2], sizeof(float) * m * n}};
  TRY(gpufix_launch_buffers(kernel, &config, buffers, 3, sizes, 3));
  // The driver knows where an allocation ends.
  buffers[2].bytes = (size_t)1 << 40;
  EXPECT(gpufix_launch_buffers(kernel, &config, buffers, 3, sizes, 3) &&
         strstr(gpufix_last_error(), "past their allocation"));
  TRY(gpufix_copy(c, device[2], m * n * sizeof(float), NULL));
  TRY(gpufix_stream_synchronize(NULL));

  int wrong = 0;
  for (uint32_t i = 0; i < m * n; ++i) {
    float sum = 0;
    for (uint32_t j = 0; j < k; ++j)
      sum += a[i / n * k + j] * b[j * n + i % n];
    wrong += c[i] != sum;
  }
  printf("M=%u N=%u K=%u: %d wrong\n", m, n, k, wrong);
  for (int i = 0; i < 3; ++i)
    TRY(gpufix_free(device[i]));
  free(a);
  free(b);
  free(c);
  return wrong;
}

int main(int argc, char **argv) {
  char architecture[256];
  TRY(gpufix_device_architecture(architecture, sizeof architecture, 0));
  printf("the device is %s\n", architecture);
  gpufix_module *module = load_module("matmul.ptx");
  load_manifest(module, "matmul.json");
  gpufix_kernel *kernel;
  TRY(gpufix_module_get_kernel(&kernel, module, "matmul"));
  int wrong = check(kernel, 1, 1, 1);
  wrong += check(kernel, 16, 32, 48);
  wrong += check(kernel, 37, 21, 53);
  if (argc < 2 || strcmp(argv[1], "--small") != 0)
    wrong += check(kernel, 515, 389, 1031);
  TRY(gpufix_module_unload(module));
  return wrong != 0;
}
