// Subgroup markers in a partial warp, after an early return, in a helper, and
// under divergent branches and loops.

#include "../harness/program.h"

enum { THREADS = 83, COUNT = 75, WIDTH = 32, RESULTS = 6 };
static long long rows[COUNT][RESULTS];

static void check_row(int t) {
  long long row[RESULTS] = {0};
  int first = t - t % WIDTH, partner = first + (t + 5) % WIDTH;
  for (int u = first; u < first + WIDTH && u < THREADS; ++u) {
    row[0] += u;
    if (u >= COUNT)
      continue;
    if ((t % 3 == 0 || t % 7 == 0) && (u % 3 == 0 || u % 7 == 0))
      row[1] += u;
    row[2] += (long long)u * (t % 4 < u % 4 ? t % 4 : u % 4);
    if (t % 2 != 0 && u % 2 != 0 && u % 5 != 0)
      row[3] |= 1LL << (u - first);
    row[5] = u - first + WIDTH;
  }
  row[4] = partner < COUNT ? (long long)partner << 33 : 0;
  for (int i = 0; i < RESULTS; ++i)
    EXPECT(rows[t][i] == row[i]);
}

int main(void) {
  gpufix_module *module = load_module("subgroups.ptx");
  gpufix_kernel *kernel;
  void *memory;
  int count = COUNT;
  gpufix_launch_config config = {.grid = {1, 1, 1}, .block = {THREADS, 1, 1}};
  TRY(gpufix_module_get_kernel(&kernel, module, "subgroups"));
  TRY(gpufix_alloc(&memory, sizeof rows, 0));
  TRY(gpufix_launch(kernel, &config, (void *[]){(void *)&memory, &count}));
  TRY(gpufix_copy(rows, memory, sizeof rows, NULL));
  TRY(gpufix_stream_synchronize(NULL));
  TRY(gpufix_free(memory));
  TRY(gpufix_module_unload(module));
  for (int t = 0; t < COUNT; ++t)
    check_row(t);
  puts("each call saw the lanes that the control flow brings to it");
}
