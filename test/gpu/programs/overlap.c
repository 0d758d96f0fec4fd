// Overlapping registrations through the runtime: a kernel uses a range after
// the one that first pinned part of it has gone, and copies cross every edge.

#include "../harness/program.h"

enum { COUNT = 8192, FIRST = 1001, SECOND = 2003, LENGTH = 2048 };
static int numbers[COUNT];
static const size_t range_bytes = LENGTH * sizeof(int);

static void increment_second(void *stream) {
  void *alias;
  gpufix_status found =
      gpufix_host_device_pointer(&alias, numbers + SECOND, range_bytes);
  if (found == GPUFIX_ERROR_UNSUPPORTED) {
    printf("the device sees the range in pieces: %s\n", gpufix_last_error());
    exit(SKIPPED);
  }
  TRY(found);
  gpufix_module *module = load_module("overlap.ptx");
  gpufix_kernel *kernel;
  gpufix_launch_config config = {
      .grid = {LENGTH / 128, 1, 1}, .block = {128, 1, 1}, .stream = stream};
  TRY(gpufix_module_get_kernel(&kernel, module, "increment"));
  TRY(gpufix_launch(kernel, &config, (void *[]){(void *)&alias}));
  TRY(gpufix_stream_synchronize(stream));
  TRY(gpufix_module_unload(module));
}

int main(void) {
  for (int i = 0; i < COUNT; ++i)
    numbers[i] = i;
  void *stream, *memory;
  TRY(gpufix_stream_create(&stream));
  TRY(gpufix_alloc(&memory, sizeof numbers, 0));
  TRY(gpufix_host_register(numbers + FIRST, range_bytes, 0));
  TRY(gpufix_host_register(numbers + SECOND, range_bytes, 0));
  TRY(gpufix_host_register(numbers + SECOND, range_bytes, 0));

  TRY(gpufix_copy(memory, numbers, sizeof numbers, stream));
  TRY(gpufix_stream_synchronize(stream));
  for (int i = 0; i < COUNT; ++i)
    numbers[i] = -1;
  TRY(gpufix_copy(numbers, memory, sizeof numbers, stream));
  TRY(gpufix_stream_synchronize(stream));
  for (int i = 0; i < COUNT; ++i)
    EXPECT(numbers[i] == i);
  puts("copies cross unregistered bytes and two registrations");

  TRY(gpufix_host_unregister(numbers + FIRST, range_bytes));
  TRY(gpufix_host_unregister(numbers + SECOND, range_bytes));
  increment_second(stream);
  for (int i = 0; i < COUNT; ++i)
    EXPECT(numbers[i] == i + (i >= SECOND && i < SECOND + LENGTH));
  puts("a range stays visible while it has a holder");

  TRY(gpufix_host_unregister(numbers + SECOND, range_bytes));
  TRY(gpufix_free(memory));
  TRY(gpufix_stream_destroy(stream));
}
