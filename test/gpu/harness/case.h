// What a case sees. Its file is compiled as CUDA for the kernel, with and
// without gpufix, and as plain C++ for the data and the reference.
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

/// Says how both variants are launched. A Buffer is passed as a pointer.
template <typename... Ts>
void setLaunch(Shape Grid, Shape Workgroup, const Ts &...Arguments) {
  setShape(Grid, Workgroup);
  (addArgument(Arguments), ...);
}

/// Each case defines this: it makes the data, calls setLaunch, and computes the
/// reference.
void prepareCase();

#ifdef __CUDA__
#define KERNEL extern "C" __attribute__((global))
#define DEVICE __attribute__((device)) static inline
#define NOINLINE __attribute__((device, noinline)) static
#define SHARED __attribute__((shared))

DEVICE Word threadX() { return __nvvm_read_ptx_sreg_tid_x(); }
DEVICE Word threadY() { return __nvvm_read_ptx_sreg_tid_y(); }
DEVICE Word groupX() { return __nvvm_read_ptx_sreg_ctaid_x(); }
DEVICE Word groupY() { return __nvvm_read_ptx_sreg_ctaid_y(); }
DEVICE Word globalX() {
  return groupX() * __nvvm_read_ptx_sreg_ntid_x() + threadX();
}

#ifdef WITH_GPUFIX
#include "gpufix/device.h"
#endif
#endif
