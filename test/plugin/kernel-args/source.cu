// The ways that C++ hands a parameter struct on, none of which needs a copy.
// DEFINE: %{flags} = %with_plugin -S -emit-llvm %s -o -
// RUN: %cuda --offload-arch=sm_90 -O3 %{flags} | %backend sm_90+ptx80 | FileCheck %s
// RUN: %hip --offload-arch=gfx942 -O3 %{flags} | %backend gfx942 | FileCheck %s
// RUN: %hip --offload-arch=gfx1100 -O1 -g %{flags} | %backend gfx1100 | FileCheck %s
// RUN: %cuda --offload-arch=sm_90 -O0 %{flags} | %backend sm_90+ptx80 -O0
// RUN: %hip --offload-arch=gfx942 -O0 %{flags} | %backend gfx942 -O0
// CHECK: frame=0 shared=0 parameters=[0:1048 1048:8]

#include "device.h"

struct Filter {
  float taps[64];
  int count;
};
struct Bank {
  Filter filters[4];
  long which;
};

static NOINLINE float byReference(const Filter &f, int i) { return f.taps[i]; }
template <int Offset> NOINLINE float byValue(Filter f, int i) {
  return f.taps[i + Offset];
}
static NOINLINE float range(const float *first, const float *last) {
  float sum = 0;
  while (first != last)
    sum += *first++;
  return sum;
}

GLOBAL void reference(Bank bank, float *out) {
  *out = byReference(bank.filters[1], __gpufix_thread_id(0));
}
GLOBAL void value(Bank bank, float *out) {
  *out = byValue<1>(bank.filters[2], __gpufix_thread_id(0));
}
GLOBAL void chosen(Bank bank, float *out) {
  Filter local = bank.filters[bank.which];
  *out = local.taps[__gpufix_thread_id(0)];
}
GLOBAL void walk(Filter f, float *out) {
  *out = range(f.taps, f.taps + f.count);
}
GLOBAL void search(Filter f, long *out) {
  const float *tap = f.taps;
  while (*tap < 1)
    ++tap;
  *out = tap - f.taps;
}
GLOBAL void either(Filter a, Filter b, float *out) {
  int t = __gpufix_thread_id(0);
  *out = (t % 2 ? a : b).taps[t];
}
GLOBAL void each(Bank bank, float *out) {
  for (long i = 0; i < bank.which; ++i) {
    Filter local = bank.filters[i];
    *out += local.taps[__gpufix_thread_id(0)];
  }
}
