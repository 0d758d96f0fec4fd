//===- MathFunctions.h - Math, by the host's library ----------------------===//
//
// Every function is computed in long double and then rounded to its result's
// type, so one row serves half, bfloat, float and double.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Type.h"

namespace gpufix::sim {

/// Holds every operand exactly, 64-bit integers included.
using Real = long double;

struct MathOperands {
  Real X = 0, Y = 0, Z = 0;
  /// Of the first operand that is floating point.
  const llvm::fltSemantics *Format = nullptr;
};

struct MathResults {
  MathResults(Real First, Real Second = 0) : Values{First, Second} {}
  Real Values[2];
};

struct MathFunction {
  enum Trait : uint8_t {
    None,
    /// Correctly rounded in every rounding mode.
    Basic,
    /// In float, takes and gives no denormals, whatever the function's mode.
    FlushesFloat,
    /// Looks at bits, so no denormal mode affects it.
    Bitwise
  };

  llvm::StringLiteral Name;
  /// Results, a colon and operands: 'f' is floating point, 'i' a signed integer
  /// and 'u' an unsigned one.
  llvm::StringLiteral Signature;
  MathResults (*Compute)(const MathOperands &);
  Trait Kind = None;

  llvm::StringRef results() const { return Signature.split(':').first; }
  llvm::StringRef operands() const { return Signature.split(':').second; }
};

/// One use of a function, on scalars. Each result takes a word.
struct MathCall {
  const MathFunction *Function = nullptr;
  llvm::RoundingMode Rounding = llvm::RoundingMode::NearestTiesToEven;
  /// Denormal operands and results become zero.
  bool Flushes = false;
  /// Only the upper 32 bits of each double count.
  bool UpperWordOnly = false;
  llvm::SmallVector<llvm::Type *, 0> Operands, Results;
};

// Each gives a null function for a name that is not modelled.

/// \p Name is C's name for the double version.
MathCall findLibraryFunction(llvm::StringRef Name);
/// \p Name is an intrinsic's without "llvm." and types, or an instruction's.
MathCall findMathIntrinsic(llvm::StringRef Name);
/// \p Name is an opcode with its modifiers, as in PTX or after "llvm.nvvm.".
MathCall findNVIDIAInstruction(llvm::StringRef Name);

} // namespace gpufix::sim
