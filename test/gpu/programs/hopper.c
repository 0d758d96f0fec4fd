// A cluster launch and a tensor map through the runtime. Both need sm_90.

#include "../harness/program.h"

enum { SIDE = 16, TENSOR_MAP_INT32 = 3 };
static int matrix[SIDE * SIDE], results[32];
static void *out;

static void launch(gpufix_kernel *kernel, gpufix_launch_config config,
                   void **params) {
  TRY(gpufix_fill(out, 0, sizeof(int), 32, NULL));
  TRY(gpufix_launch(kernel, &config, params));
  TRY(gpufix_copy(results, out, sizeof results, NULL));
  TRY(gpufix_stream_synchronize(NULL));
}

static int report(const char *what, int wrong) {
  printf("%s: %d wrong\n", what, wrong);
  return wrong;
}

static int check_cluster(gpufix_kernel *kernel) {
  gpufix_launch_config config = {
      .grid = {32, 1, 1}, .block = {1, 1, 1}, .cluster = {4, 1, 1}};
  launch(kernel, config, (void *[]){(void *)&out});
  int wrong = 0;
  for (int i = 0; i < 32; ++i)
    wrong += results[i] != 400 + i % 4;
  return report("cluster launch", wrong);
}

static int check_tensor_map(gpufix_kernel *kernel) {
  for (int i = 0; i < SIDE * SIDE; ++i)
    matrix[i] = i;
  gpufix_tensor_layout layout = {.data_type = TENSOR_MAP_INT32,
                                 .rank = 2,
                                 .sizes = {SIDE, SIDE},
                                 .strides = {SIDE * sizeof(int)},
                                 .box = {8, 4}};
  gpufix_tensor_map map;
  TRY(gpufix_alloc(&layout.address, sizeof matrix, 0));
  TRY(gpufix_copy(layout.address, matrix, sizeof matrix, NULL));
  TRY(gpufix_tensor_map_encode(&map, &layout));
  gpufix_launch_config config = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
  launch(kernel, config, (void *[]){&map, (void *)&out});
  TRY(gpufix_free(layout.address));
  int wrong = 0;
  for (int i = 0; i < 32; ++i)
    wrong += results[i] != (2 + i / 8) * SIDE + 4 + i % 8;
  return report("tensor map", wrong);
}

int main(void) {
  gpufix_module *module = load_module("hopper.ptx");
  gpufix_kernel *ranks, *box;
  gpufix_status found =
      gpufix_module_get_kernel(&ranks, module, "cluster_ranks");
  if (found == GPUFIX_ERROR_NOT_FOUND) {
    puts("the bundle is for a chip before sm_90");
    return SKIPPED;
  }
  TRY(found);
  TRY(gpufix_module_get_kernel(&box, module, "load_box"));
  TRY(gpufix_alloc(&out, sizeof results, 0));
  int wrong = check_cluster(ranks);
  wrong += check_tensor_map(box);
  TRY(gpufix_free(out));
  TRY(gpufix_module_unload(module));
  return wrong != 0;
}
