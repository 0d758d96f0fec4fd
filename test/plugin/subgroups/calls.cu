// Lanes are together only if they came through the same calls.
// RUN: %agree %s --chips sm_80,gfx1100 --blocks 45,1,1 -- --grid 1 --arg buffer=i32:64

#include "device.h"

#define ID __gpufix_thread_id(0)
#define SUM __gpufix_reduce_add_i32

static DEVICE int descend(int depth) {
  return depth == 0 ? SUM(ID) : descend(depth - 1);
}
GLOBAL void tail_recursion(int *data) { data[ID] = descend(data[ID] & 3); }

static DEVICE int variadic(int x, ...) { return SUM(x); }
GLOBAL void variable_arguments(int *data) {
  if (data[ID] & 1)
    data[ID] = variadic(ID, 5);
}
