// RUN: %agree %s --blocks 128,1,1 37,1,1 16,6,1 8,4,3 -- --grid 1 --arg buffer=i8:32768 --arg buffer=i32:1536 --arg i32=1

#define LAUNCHED __attribute__((annotate("gpufix.workgroup-size=SHAPE")))
#include "../exec/Inputs/staging.h"

static __attribute__((device, always_inline)) inline void
copy(char *tile, const char *in, int position, int stride, int bytes,
     int align) {
  __gpufix_copy_async(tile + (position * stride), in + (thread() * 80), bytes,
                      align);
}

STAGING(words, copy(tile, in, thread(), 4, 4, 4))
STAGING(four_words, copy(tile, in, thread() + one, 16, 16, 16))
STAGING(three_words, copy(tile, in, thread(), 16, 12, 4))
STAGING(several_instructions, copy(tile, in, thread(), 48, 40, 8))
STAGING(odd_bytes, copy(tile + 1, in + 3, thread(), 7, 5, 1))
STAGING(run_time_size, copy(tile, in, thread(), 32, 4 * (thread() % 8), 4))
STAGING(swizzled, copy(tile, in, thread() ^ 1, 4, 4, 4))
STAGING(first_lanes_idle, if (thread() >= 5) copy(tile, in, thread(), 4, 4, 4))
STAGING(odd_lanes_idle,
        if (thread() % 2 == 0) copy(tile, in, thread(), 16, 16, 16))
STAGING(uneven_loop, for (int i = thread(); i < 333 * one; i += threads())
                         copy(tile, in + (4 * i), i, 4, 4, 4))

// Each trip reads the group before the one that is still in flight.
STAGING(double_buffered, {
  int *mine = reinterpret_cast<int *>(tile) + thread();
  for (int trip = 0; trip < 5; ++trip) {
    __gpufix_copy_async(mine + (trip % 2 * 256), in + (4 * (thread() + trip)),
                        4, 4);
    __gpufix_copy_commit();
    __gpufix_copy_wait(1);
    if (trip != 0)
      mine[512] = (mine[512] / 2) ^ mine[(trip - 1) % 2 * 256];
  }
})
