// A kernel with 100 KiB of shared memory, past the 48 KiB that can be static.
// The launch asks for none: the runtime adds what the kernel says it needs.

#include "../harness/program.h"

enum { WORDS = 100 * 1024 / 4, GROUPS = 3, COUNT = GROUPS * WORDS };
static int numbers[COUNT];

int main(void) {
  gpufix_module *module = load_module("large-shared.ptx");
  gpufix_kernel *kernel;
  gpufix_status found = gpufix_module_get_kernel(&kernel, module, "reverse");
  if (found == GPUFIX_ERROR_NOT_FOUND) {
    puts("the bundle is for a chip with under 100 KiB of shared memory");
    return SKIPPED;
  }
  TRY(found);
  for (int i = 0; i < COUNT; ++i)
    numbers[i] = i;
  void *memory;
  gpufix_launch_config config = {.grid = {GROUPS, 1, 1}, .block = {256, 1, 1}};
  TRY(gpufix_alloc(&memory, sizeof numbers, 0));
  TRY(gpufix_copy(memory, numbers, sizeof numbers, NULL));
  TRY(gpufix_launch(kernel, &config, (void *[]){(void *)&memory}));
  TRY(gpufix_copy(numbers, memory, sizeof numbers, NULL));
  TRY(gpufix_stream_synchronize(NULL));
  TRY(gpufix_free(memory));
  TRY(gpufix_module_unload(module));
  int wrong = 0;
  for (int i = 0; i < COUNT; ++i)
    wrong += numbers[i] != i - i % WORDS + (WORDS - 1 - i % WORDS);
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
