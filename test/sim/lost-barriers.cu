// Polling and the order of waves do not hide a missing barrier, on any seed.
// DEFINE: %{seeds} = sh -c 'for s in 1 2 3 4 5 6; do gpufix-sim "$@" --seed $s 2>/dev/null; echo "exit $?"; done' sh \
// DEFINE:   %t --grid 1 --block 64 --arg buffer=i32:64 --arg buffer=i32:64
// RUN: %cuda --offload-arch=sm_90 -S -emit-llvm %s -o %t
// RUN: %{seeds} --kernel histogram --kernel one_wave_copies | FileCheck %s --check-prefix=KEPT
// RUN: %cuda --offload-arch=sm_90 -S -emit-llvm -DLOST %s -o %t
// RUN: %{seeds} --kernel histogram | FileCheck %s --check-prefix=LOST
// RUN: %{seeds} --kernel one_wave_copies | FileCheck %s --check-prefix=LOST
// KEPT-COUNT-6: exit 0
// LOST-COUNT-6: exit 1

#include "device.h"

static __attribute__((shared)) int Tile[64];

static DEVICE void lastBarrier() {
#ifndef LOST
  __gpufix_barrier();
#endif
}

GLOBAL void histogram(const int *in, int *out) {
  int t = __gpufix_thread_id(0);
  Tile[t] = 0;
  __gpufix_barrier();
  for (int i = 0; i < 4; ++i)
    __atomic_fetch_add(&Tile[(in[t] >> i) & 63], 1, __ATOMIC_RELAXED);
  lastBarrier();
  out[t] = Tile[t];
}

GLOBAL void one_wave_copies(const int *in, int *out) {
  int t = __gpufix_thread_id(0);
  if (t < 32)
    __gpufix_copy_async(Tile + t, in + t, 4, 4);
  __gpufix_copy_commit();
  __gpufix_barrier();
  __gpufix_copy_wait(0);
  lastBarrier();
  out[t] = Tile[t % 32];
}
