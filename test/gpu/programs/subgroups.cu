#include "gpufix/device.h"

static __attribute__((device, noinline)) float sum(float X) {
  return __gpufix_reduce_add_f32(X);
}

/// Each thread below Count writes a row of six results.
extern "C" __attribute__((global)) void subgroups(long long (*Rows)[6],
                                                  int Count) {
  int T = __gpufix_thread_id(0), Lane = __gpufix_lane_id();
  long long All = __gpufix_reduce_add_f64(T);
  if (T >= Count)
    return;
  long long *Row = Rows[T];
  Row[0] = All;
  Row[1] = Row[2] = Row[3] = 0;
  if (T % 3 == 0 || T % 7 == 0)
    Row[1] = sum(T);
  for (int Trip = 0; Trip < T % 4; ++Trip)
    Row[2] += __gpufix_reduce_add_i32(T);
  if (T % 2 != 0)
    Row[3] = __gpufix_ballot(T % 5);
  Row[4] = __gpufix_shuffle_i64((long long)T << 33, Lane + 5);
  Row[5] = __gpufix_reduce_max_i32(Lane) + __gpufix_subgroup_size();
}
