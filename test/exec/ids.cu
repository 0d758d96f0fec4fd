// RUN: %agree %s --blocks 5,3,2 -- --grid 2,3,2 --arg buffer=i32:360

#include "device.h"

// Each thread writes its neighbour's number to a place that every id decides.
GLOBAL void ids(int *out) {
  static __attribute__((shared)) int numbers[30];
  int thread = 0;
  int group = 0;
  for (int dim = 2; dim >= 0; --dim) {
    thread = (thread * __gpufix_workgroup_size(dim)) + __gpufix_thread_id(dim);
    group =
        (group * __gpufix_workgroup_count(dim)) + __gpufix_workgroup_id(dim);
  }
  numbers[thread] = (100 * __gpufix_thread_id(1)) + __gpufix_workgroup_id(2) +
                    (10 * __gpufix_workgroup_count(1));
  __gpufix_barrier();
  out[(group * 30) + thread] = numbers[(thread + 1) % 30];
}
