// A reduction's instructions, against the better of a loop of HIP's __shfl_xor and
// ockl's function. Those two are wrong in a divergent wave. The numbers on the RUN
// lines are the excess that docs/subgroups.md admits; all else must have none.
// REQUIRES: ocml, llvm-22+
// DEFINE: %{link} = -Xclang -mlink-builtin-bitcode -Xclang /usr/lib/x86_64-linux-gnu/amdgcn/bitcode
// DEFINE: %{compile} = %hip %with_plugin -O3 -S -o - %s %{link}/ockl.bc
// DEFINE: %{count} = python3 %S/Inputs/amd_cost.py
// ockl asks only whether the chip is before gfx10.
// RUN: %{compile} --offload-arch=gfx942 %{link}/oclc_isa_version_90a.bc %{link}/oclc_wavefrontsize64_on.bc | %{count} add_f64=3 max_f64=3
// RUN: %{compile} --offload-arch=gfx1100 %{link}/oclc_isa_version_1030.bc %{link}/oclc_wavefrontsize64_off.bc | %{count} add_f32=5 add_f64=6 min_i64=3 max_f64=1

#include "device.h"

// What __shfl_xor comes to, without its check of the lane's range.
template <typename T> static DEVICE T readPartner(T value, int mask) {
  int words[sizeof(T) / 4];
  __builtin_memcpy(words, &value, sizeof(T));
  for (int &word : words)
    word = __builtin_amdgcn_ds_bpermute((__gpufix_lane_id() ^ mask) * 4, word);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}

#define STEP_add(a, b) ((a) + (b))
#define STEP_min __builtin_elementwise_min
#define STEP_max __builtin_elementwise_max
#define OWN data[__gpufix_thread_id(0)]

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define KERNELS(op, name, T)                                                   \
  extern "C" DEVICE T __ockl_wfred_##op##_##name(T);                           \
  GLOBAL void marker_##op##_##name(T *data) {                                  \
    OWN = __gpufix_reduce_##op##_##name(OWN);                                  \
  }                                                                            \
  GLOBAL void ockl_##op##_##name(T *data) {                                    \
    OWN = __ockl_wfred_##op##_##name(OWN);                                     \
  }                                                                            \
  GLOBAL void loop_##op##_##name(T *data) {                                    \
    T all = OWN;                                                               \
    for (int mask = 1; mask < __gpufix_subgroup_size(); mask *= 2)             \
      all = STEP_##op(all, readPartner(all, mask));                            \
    OWN = all;                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

KERNELS(add, i32, int32_t)
KERNELS(add, i64, int64_t)
KERNELS(add, f32, float)
KERNELS(add, f64, double)
KERNELS(min, i32, int32_t)
KERNELS(min, i64, int64_t)
KERNELS(max, f32, float)
KERNELS(max, f64, double)
