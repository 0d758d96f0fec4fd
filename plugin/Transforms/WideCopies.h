//===- WideCopies.h - Copy memory in wide loads and stores ----------------===//

#ifndef GPUFIX_TRANSFORMS_WIDECOPIES_H
#define GPUFIX_TRANSFORMS_WIDECOPIES_H

#include "llvm/IR/IRBuilder.h"

namespace gpufix {

/// The type that moves \p Bytes in one load or store.
llvm::Type *getChunkType(llvm::LLVMContext &Ctx, unsigned Bytes);

/// A memcpy, a memmove or a memset.
struct BlockCopy {
  /// A copy of more chunks than this is a loop: ptxas would hold them all at
  /// once.
  static constexpr uint64_t MaxUnrolledChunks = 8;

  llvm::Value *Dst;
  /// An address; for a memset, the byte.
  llvm::Value *Src;
  llvm::Value *Bytes;
  /// Of both addresses.
  llvm::Align Alignment;
  bool MayOverlap = false;
  /// A constant length gets no loop, however long it is.
  bool IsUnrolled = false;
  /// The alias scopes that hold for all of it.
  llvm::AAMDNodes Scopes = llvm::AAMDNodes();

  /// The bytes in a chunk.
  unsigned getWidth() const;
  bool isTooLongToUnroll() const;
};

/// Emits \p Copy at \p B's position, in chunks as wide as its alignment allows.
/// A long one is a loop, so the function's static slots must be gathered.
void emitBlockCopy(llvm::IRBuilderBase &B, BlockCopy Copy);

} // namespace gpufix

#endif // GPUFIX_TRANSFORMS_WIDECOPIES_H
