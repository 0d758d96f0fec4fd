// Each of AMD's ways to move a word between lanes gives what the markers mean:
// in whole waves, in a partial one, and where the data picks the active lanes.
// DEFINE: %{launch} = --grid 2 --arg buffer=i64:256 --arg buffer=f64:256 --arg buffer=i64:16384 --arg i32=101
// RUN: %agree %s --chips gfx90a,gfx1030/64,gfx1100,gfx1100/64 --blocks 128,1,1 -- %{launch}
// RUN: %agree %s --chips gfx942,gfx1030,gfx1200/64 --blocks 83,1,1 -- %{launch}

#include "device.h"

#define LAUNCHED __attribute__((annotate("gpufix.workgroup-size=SHAPE")))
#define XOR(mask) *out++ = __gpufix_shuffle_i32(n, lane ^ (mask))

static DEVICE __attribute__((always_inline)) void
exchange(int64_t n, double x, int uniform, int64_t *out) {
  int lane = __gpufix_lane_id();
  *out++ = __gpufix_ballot(n & 16);
  XOR(1), XOR(2), XOR(4), XOR(7), XOR(8), XOR(15), XOR(16), XOR(27), XOR(37);
  *out++ = __gpufix_shuffle_i64(n, lane ^ 32);
  *out++ = __gpufix_shuffle_i64(n, n >> 8);
  *out++ = __gpufix_shuffle_i32(1, n >> 16);
  *out++ = __gpufix_shuffle_i64(n, uniform);
  *out++ = __gpufix_shuffle_i32(n, 0);
  *out++ = __gpufix_reduce_add_i32(1);
  *out++ = __gpufix_reduce_min_i32(n >> 8 & 0xffff);
  *out++ = __gpufix_reduce_max_i64(n | INT64_MIN);
  // Thirds make each order of the additions round in its own way.
  float third = x / 3;
  *(float *)out++ = __gpufix_reduce_add_f32(third);
  *(float *)out++ = __gpufix_reduce_add_f32(-0.0f);
  double rare = (n >> 24 & 31) ? __builtin_nan("") : x;
  double least = __gpufix_reduce_min_f64(rare);
  float most = __gpufix_reduce_max_f32(rare);
  *(double *)out++ = least == least ? least : 1000;
  *(float *)out++ = most == most ? most : 1000;
}

GLOBAL LAUNCHED void waves(int64_t *ns, double *xs, int64_t *out, int uniform) {
  int thread = (__gpufix_workgroup_id(0) * 128) + __gpufix_thread_id(0);
  int64_t n = ns[thread];
  exchange(n, xs[thread], uniform, out + (thread * 64));
  // Few lanes in the first workgroup, and most in the second.
  if (((n >> 40 & 7) == 0) != __gpufix_workgroup_id(0))
    exchange(n, xs[thread], uniform, out + (thread * 64) + 32);
}
