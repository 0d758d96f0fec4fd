//===- FloatSums.h - Atomic float adds that no order changes --------------===//
//
// A float add rounds, so a correct kernel's atomic sum depends on the order of
// its threads. A tolerance would excuse that, but also a race that loses a
// small term. Instead, runs that differ are repeated with an exact sum behind
// each cell, which holds that sum rounded. No order changes it, nor anything
// that is computed from it, so these runs must agree bit for bit.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "Options.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/DenseMap.h"

namespace gpufix::sim {

class Machine;
struct Thread;

struct FloatSums {
  struct Sum {
    /// The finite terms, in units of the type's least denormal.
    llvm::APInt Finite;
    /// The infinities and NaNs, and the other terms' signs as zeros.
    double Rest = -0.0;
    /// What the cell was left with. Anything else there starts a new sum.
    uint64_t Bits = 0;
    Dim3 Workgroup = {};
  };

  bool AreExact = false;
  /// Whether the run has made an atomic float add.
  bool AreUsed = false;
  llvm::DenseMap<const uint8_t *, Sum> Cells;
};

/// Follows an atomic add. The operands are the cell's host address, or null if
/// nothing was added, its old value, the term, whether to subtract that, and
/// the device's pointer.
void redoFloatAdd(Machine &M, Thread &T);

} // namespace gpufix::sim
