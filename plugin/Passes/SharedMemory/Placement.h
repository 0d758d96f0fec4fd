//===- Placement.h - Move one kernel's buffers ----------------------------===//

#ifndef GPUFIX_PASSES_SHAREDMEMORY_PLACEMENT_H
#define GPUFIX_PASSES_SHAREDMEMORY_PLACEMENT_H

#include "Analysis/SharedBuffers.h"

namespace gpufix {

/// A buffer's new place: \p Offset bytes into \p Block.
struct Placement {
  llvm::GlobalVariable *Buffer;
  llvm::GlobalVariable *Block;
  uint64_t Offset;
};

/// Moves buffers that are not pinned, for \p Kernel alone, and keeps what LLVM
/// knows of which are apart. The kernel gets its own copies of the helpers that
/// name them, or for which \p AlsoOwn holds. Returns it and those copies.
FunctionSet
placeBuffers(llvm::Function &Kernel, llvm::ArrayRef<Placement> Placements,
             llvm::function_ref<bool(llvm::Function &)> AlsoOwn = nullptr);

/// Erases those of \p Buffers that no code is left to use.
void eraseUnusedBuffers(llvm::ArrayRef<llvm::GlobalVariable *> Buffers);

} // namespace gpufix

#endif // GPUFIX_PASSES_SHAREDMEMORY_PLACEMENT_H
