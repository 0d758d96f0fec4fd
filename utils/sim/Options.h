//===- Options.h - The command line ---------------------------------------===//

#pragma once

#include "Data.h"
#include "llvm/Support/Error.h"
#include <array>

namespace gpufix::sim {

using Dim3 = std::array<uint32_t, 3>;

inline uint64_t volume(Dim3 Shape) {
  return uint64_t(Shape[0]) * Shape[1] * Shape[2];
}

/// Reads "X[,Y[,Z]]", where each number is positive.
std::optional<Dim3> parseShape(llvm::StringRef Text);

struct KernelArgument {
  /// Raw is what a driver is given: a pointer's value, or any other's bytes.
  enum Form : uint8_t { Scalar, Buffer, Aggregate, Raw };
  Form Kind = Scalar;
  const ElementType *Element = nullptr;
  uint64_t Count = 1;
  /// Seeded integers stay below this, unless it is 0.
  uint64_t Limit = 0;
  /// For a buffer that is no parameter: where its address lies in the last
  /// aggregate before it.
  std::optional<uint32_t> Field;
  llvm::StringRef Spelling;
  /// What every run starts from.
  Bytes Data;
};

struct Options {
  std::vector<llvm::StringRef> Files;
  std::vector<llvm::StringRef> Kernels;
  std::vector<KernelArgument> Arguments;
  Dim3 Grid = {};
  Dim3 Block = {};
  uint64_t SharedBytes = 0;
  uint64_t Seed = 1;
  uint64_t MaxSteps = 20'000'000;
  /// The wave size for IR that states none, or 0.
  uint64_t Wave = 0;
  /// Whether SharedBytes has the kernel's exported bytes in it already.
  bool ExactShared = false;
  bool Print = false;
  bool Help = false;
};

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Words);
llvm::StringRef usage();

} // namespace gpufix::sim
