// REQUIRES: cuda-headers, hip-headers
// RUN: %{build} && %{cuda} && %{hip}
// RUN: env STANDIN_ADDRESSES=scattered %{cuda}

#include "check.h"

enum { BYTES = 256 };

static unsigned char in[BYTES], out[BYTES];
static void *device, *stream;

static void splits_copies_at_registrations(void) {
  // Pageable bytes, two pins that touch, a gap, a pin, and pageable bytes.
  static const int ranges[][2] = {{10, 40}, {30, 70}, {120, 50}};
  for (int i = 0; i != BYTES; ++i)
    in[i] = i;
  for (int i = 0; i != 3; ++i) {
    OK(gpufix_host_register(in + ranges[i][0], ranges[i][1], 0));
    OK(gpufix_host_register(out + ranges[i][0] + 5, ranges[i][1], 0));
  }
  OK(gpufix_copy(device, in, BYTES, stream));
  OK(gpufix_copy(out, device, BYTES, stream));
  OK(gpufix_stream_synchronize(stream));
  EXPECT(!memcmp(in, out, BYTES));

  memset(out, 0, BYTES);
  OK(gpufix_copy(out, in, 160, stream));
  // Unpinning waits for the copy.
  for (int i = 0; i != 3; ++i) {
    OK(gpufix_host_unregister(in + ranges[i][0], ranges[i][1]));
    OK(gpufix_host_unregister(out + ranges[i][0] + 5, ranges[i][1]));
  }
  EXPECT(!memcmp(in, out, 160) && out[160] == 0);
}

static void fills_each_width(void) {
  OK(gpufix_fill(device, 0x04030201, 4, 3, stream));
  OK(gpufix_fill(device, 0x0605, 2, 3, stream));
  OK(gpufix_fill(device, 7, 1, 3, stream));
  OK(gpufix_copy(out, device, 12, stream));
  OK(gpufix_stream_synchronize(stream));
  EXPECT(!memcmp(out, "\7\7\7\6\5\6\3\4\1\2\3\4", 12));
  FAILS(gpufix_fill(device, 0, 8, 1, stream), INVALID_ARGUMENT, "");
  FAILS(gpufix_fill(device, 0, 1, BYTES + 1, stream), DRIVER, "Memset");
}

static void does_nothing_for_size_zero(void) {
  void *ptr = in;
  OK(gpufix_alloc(&ptr, 0, 0));
  EXPECT(!ptr);
  OK(gpufix_copy(NULL, NULL, 0, stream));
  OK(gpufix_fill(NULL, 0, 4, 0, stream));
  OK(gpufix_free(NULL));
}

static void allocates_managed_memory(void) {
  void *ptr;
  OK(gpufix_alloc(&ptr, 8, GPUFIX_ALLOC_MANAGED));
  EXPECT(standin_flags(ptr) && !standin_flags(device));
  OK(gpufix_free(ptr));
  FAILS(gpufix_alloc(&ptr, 8, 2), INVALID_ARGUMENT, "");
  EXPECT(gpufix_alloc(&ptr, (size_t)1 << 50, 0));
}

int main(void) {
  OK(gpufix_alloc(&device, BYTES, 0));
  OK(gpufix_stream_create(&stream));
  splits_copies_at_registrations();
  fills_each_width();
  does_nothing_for_size_zero();
  allocates_managed_memory();
  OK(gpufix_stream_destroy(stream));
  OK(gpufix_free(device));
  EXPECT(!standin_live(STANDIN_ALLOCATION) && !standin_live(STANDIN_PIN));
}
