//===- Divergence.h - Where a workgroup's threads part --------------------===//
//
// LLVM's UniformityInfo speaks of one wave. A barrier is for the workgroup, in
// which a wave's number or its first lane's value differ as well.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_ANALYSIS_DIVERGENCE_H
#define GPUFIX_ANALYSIS_DIVERGENCE_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Function.h"

namespace gpufix {

/// For a call of a function that all threads make together.
class Divergence {
public:
  /// \p SameArguments has a bit for each argument that all threads agree on.
  Divergence(llvm::Function &F, const llvm::SmallBitVector &SameArguments);

  /// Whether the threads that compute \p V may get different values.
  bool isDivergent(const llvm::Value &V) const { return Values.contains(&V); }

  /// Whether some threads may run \p BB while others do not.
  bool isDivergent(const llvm::BasicBlock &BB) const {
    return Blocks.contains(&BB);
  }

  /// For each branch that parts the threads, the blocks before they all meet.
  llvm::ArrayRef<llvm::SmallVector<llvm::BasicBlock *, 4>> regions() const {
    return Regions;
  }

  /// For a kernel, which of its arguments all threads agree on.
  static llvm::SmallBitVector getSameArguments(const llvm::Function &Kernel);

private:
  llvm::SmallPtrSet<const llvm::Value *, 32> Values;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> Blocks;
  llvm::SmallVector<llvm::SmallVector<llvm::BasicBlock *, 4>, 4> Regions;
};

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_DIVERGENCE_H
