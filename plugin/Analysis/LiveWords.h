//===- LiveWords.h - How many registers hold values -----------------------===//

#ifndef GPUFIX_ANALYSIS_LIVEWORDS_H
#define GPUFIX_ANALYSIS_LIVEWORDS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Function.h"

namespace gpufix {

/// Whether \p Address is known to be in shared memory, and so fits one
/// register.
bool isSharedAddress(const llvm::Value &Address);

/// The 32-bit registers that are live at the top of each block, besides
/// arguments.
llvm::DenseMap<const llvm::BasicBlock *, unsigned>
countLiveWords(llvm::Function &F);

/// The most of those in any block, or 0 if \p F is too large to count them.
unsigned countMostLiveWords(llvm::Function &F);

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_LIVEWORDS_H
