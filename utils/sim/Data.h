//===- Data.h - Element types and seeded data -----------------------------===//
//
// Everything that looks random in a run comes from one seed, so a failure can
// be repeated.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpufix::sim {

using Bytes = std::vector<uint8_t>;

/// SplitMix64, which gives the same numbers on every host.
class Random {
public:
  Random(uint64_t Seed, uint64_t Stream) : State(Seed) {
    State = next() + Stream;
    State = next();
  }

  uint64_t next() {
    uint64_t X = State += 0x9e3779b97f4a7c15;
    X = (X ^ (X >> 30)) * 0xbf58476d1ce4e5b9;
    X = (X ^ (X >> 27)) * 0x94d049bb133111eb;
    return X ^ (X >> 31);
  }

  void fill(llvm::MutableArrayRef<uint8_t> Memory);

private:
  uint64_t State;
};

/// A scalar type that the command line can name.
struct ElementType {
  llvm::StringLiteral Name;
  unsigned Size;
  bool IsFloat;

  static const ElementType *find(llvm::StringRef Name);

  std::optional<Bytes> parse(llvm::StringRef Text) const;
  /// Floats are finite. Integers are under \p Limit, or arbitrary if that is 0.
  Bytes generate(uint64_t Count, uint64_t Limit, Random Source) const;
  std::string format(const uint8_t *Element) const;
  /// Compares bits, except that all NaNs are alike.
  bool equal(const uint8_t *A, const uint8_t *B) const;
};

} // namespace gpufix::sim
