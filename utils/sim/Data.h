//===- Data.h - Element types and seeded data -----------------------------===//
//
// Everything that looks random in a run comes from one seed, so a failure can
// be repeated.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
struct fltSemantics;
class Type;
} // namespace llvm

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
  /// NumPy's name, without the byte order.
  llvm::StringLiteral Code;
  unsigned Size;
  /// Null for an integer.
  const llvm::fltSemantics &(*Format)() = nullptr;
  /// The relative error that --expect allows by default.
  double Slack = 0;

  static const ElementType *find(llvm::StringRef Name);
  static const ElementType *findInNumPy(llvm::StringRef Code);
  /// The element of a float or a vector of floats, or null.
  static const ElementType *findFloat(const llvm::Type &T);

  bool isFloat() const { return Format; }
  bool isSigned() const { return Name.starts_with("i"); }
  uint64_t bits(const uint8_t *Element) const;
  double read(const uint8_t *Element) const;
  /// Rounds to nearest. Only for floats.
  void write(uint8_t *Element, double Value) const;

  std::optional<Bytes> parse(llvm::StringRef Text) const;
  /// Floats are finite. Integers are under \p Limit, or arbitrary if that is 0.
  Bytes generate(uint64_t Count, uint64_t Limit, Random Source) const;
  std::string format(const uint8_t *Element) const;
  /// Compares bits, except that all NaNs are alike.
  bool equal(const uint8_t *A, const uint8_t *B) const;
};

/// Elements in C order.
struct Tensor {
  const ElementType *Element = nullptr;
  std::vector<uint64_t> Shape;
  /// The dtype of the file that they came from, if they still have it.
  std::string Descr;
  Bytes Data;

  uint64_t count() const;
  bool isTooLarge() const;
  /// Keeps the values. The exceptions keep their bits: integers of one size,
  /// and 16-bit integers as bf16.
  llvm::Error convertTo(const ElementType &To);
};

/// As Python writes it.
std::string formatTuple(llvm::ArrayRef<uint64_t> Numbers);

} // namespace gpufix::sim
