// Kernels that stage bytes in a tile, and then write out all of the tile.
#pragma once

#include "../../Inputs/device.h"

constexpr int TileWords = 1536;
static __attribute__((shared, aligned(16))) int Tile[TileWords];

static DEVICE int threads() {
  return __gpufix_workgroup_size(0) * __gpufix_workgroup_size(1) *
         __gpufix_workgroup_size(2);
}

static DEVICE int thread() {
  int row = (__gpufix_thread_id(2) * __gpufix_workgroup_size(1)) +
            __gpufix_thread_id(1);
  return (row * __gpufix_workgroup_size(0)) + __gpufix_thread_id(0);
}

// The tile starts out known, so that a byte too many shows too.
template <typename Stage> DEVICE void stageAndDump(int *out, Stage stage) {
  for (int i = thread(); i < TileWords; i += threads())
    Tile[i] = -i;
  __gpufix_barrier();
  stage(reinterpret_cast<char *>(Tile));
  __gpufix_copy_commit();
  __gpufix_copy_wait(0);
  __gpufix_barrier();
  for (int i = thread(); i < TileWords; i += threads())
    out[i] = Tile[i];
}

// `one` is 1, but only at run time.
#define STAGING(name, ...)                                                     \
  GLOBAL LAUNCHED void name(const char *in, int *out,                          \
                            [[maybe_unused]] int one) {                        \
    stageAndDump(out, [=](char *tile) { __VA_ARGS__; });                       \
  }
