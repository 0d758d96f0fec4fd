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

/// Its data is what every run starts from.
struct KernelArgument : Tensor {
  /// Raw is what a driver is given: a pointer's value, or any other's bytes.
  enum Form : uint8_t { Scalar, Buffer, Aggregate, Raw };
  Form Kind = Scalar;
  /// Seeded integers stay below this, unless it is 0.
  uint64_t Limit = 0;
  /// For a buffer that is no parameter: where its address lies in the last
  /// aggregate before it.
  std::optional<uint32_t> Field;
  llvm::StringRef Spelling;
  /// The file that the data came from, if any.
  llvm::StringRef Path;
  /// Whether only the file says what the type is.
  bool IsTypeImplied = false;
};

/// A file that a buffer is compared with or saved to.
struct BufferFile {
  uint64_t Argument = 0;
  std::string Path;
  Tensor Contents;
};

/// How far a float may be from its reference. With nothing given, it must have
/// the same bits.
struct Tolerance {
  std::optional<double> Relative;
  std::optional<double> Absolute;
  std::optional<uint64_t> Ulps;

  bool isGiven() const { return Relative || Absolute || Ulps; }
};

struct Options {
  std::vector<llvm::StringRef> Files;
  std::vector<llvm::StringRef> Kernels;
  std::vector<KernelArgument> Arguments;
  std::vector<BufferFile> Expects;
  std::vector<BufferFile> Saves;
  Tolerance Allowed;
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
