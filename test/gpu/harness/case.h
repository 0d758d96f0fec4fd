// What a case sees. Its file is compiled as CUDA for the kernel, with and
// without gpufix, and as plain C++ for the data and the reference. A benchmark
// is also compiled as HIP and by nvcc.
#pragma once

using Word = unsigned;

/// Folds Value into Hash, so that a wrong, missing or misplaced value shows.
constexpr Word mix(Word Hash, Word Value) {
  return ((Hash << 5 | Hash >> 27) ^ Value) * 0x9e3779b1U;
}

constexpr Word divideUp(Word Count, Word Step) {
  return (Count + Step - 1) / Step;
}

struct Shape {
  Word X = 1, Y = 1, Z = 1;
};

/// An array on the device. Indexing reaches the host's copy, which starts as
/// the device's does, and which the reference turns into what is expected.
struct Buffer {
  unsigned long long Device;
  Word *Host;
  Word &operator[](Word Index) const { return Host[Index]; }
};

/// Full, or Small under --small.
Word problemSize(Word Full, Word Small);
Word randomWord();
Buffer randomBuffer(Word Words);

void setShape(Shape Grid, Shape Workgroup);
void addArgument(const void *Bytes, Word Size);
inline void addArgument(const Buffer &Array) {
  addArgument(&Array.Device, sizeof Array.Device);
}
template <typename T> void addArgument(const T &Value) {
  addArgument(&Value, sizeof Value);
}

/// Says how every variant is launched. A Buffer is passed as a pointer.
template <typename... Ts>
void setLaunch(Shape Grid, Shape Workgroup, const Ts &...Arguments) {
  setShape(Grid, Workgroup);
  (addArgument(Arguments), ...);
}

/// Launches compute(T, In, Out, Count) on random data, with a thread for each
/// word. Reference(T, In, I) gives Out[I].
template <typename Table, typename Fn> void launchWithTable(Fn Reference) {
  Word Count = problemSize(16'000'003, 1003);
  Table T;
  for (Word &Entry : T.Entries)
    Entry = randomWord();
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, T, In, Out, Count);
  for (Word I = 0; I < Count; ++I)
    Out[I] = Reference(T, In, I);
}

/// Each case defines this: it makes the data, calls setLaunch, and computes the
/// reference.
void prepareCase();

#if defined(__CUDA__) || defined(__HIP__) || defined(__CUDACC__)
#define DEVICE_CODE
#define KERNEL extern "C" __attribute__((global))
#define DEVICE __attribute__((device)) static inline
#define NOINLINE __attribute__((device, noinline)) static
#define SHARED __attribute__((shared))

#if defined(__HIP__)
DEVICE Word threadX() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE Word threadY() { return __builtin_amdgcn_workitem_id_y(); }
DEVICE Word groupX() { return __builtin_amdgcn_workgroup_id_x(); }
DEVICE Word groupY() { return __builtin_amdgcn_workgroup_id_y(); }
DEVICE Word groupSizeX() { return __builtin_amdgcn_workgroup_size_x(); }
DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#elif defined(__CUDA__)
DEVICE Word threadX() { return __nvvm_read_ptx_sreg_tid_x(); }
DEVICE Word threadY() { return __nvvm_read_ptx_sreg_tid_y(); }
DEVICE Word groupX() { return __nvvm_read_ptx_sreg_ctaid_x(); }
DEVICE Word groupY() { return __nvvm_read_ptx_sreg_ctaid_y(); }
DEVICE Word groupSizeX() { return __nvvm_read_ptx_sreg_ntid_x(); }
#else
DEVICE Word threadX() { return threadIdx.x; }
DEVICE Word threadY() { return threadIdx.y; }
DEVICE Word groupX() { return blockIdx.x; }
DEVICE Word groupY() { return blockIdx.y; }
DEVICE Word groupSizeX() { return blockDim.x; }
#endif
DEVICE Word globalX() { return groupX() * groupSizeX() + threadX(); }

#ifdef WITH_GPUFIX
#include "gpufix/device.h"
#endif
#endif
