//===- Alloca.h - The parts of gpufix-alloca ------------------------------===//

#ifndef GPUFIX_PASSES_ALLOCA_ALLOCA_H
#define GPUFIX_PASSES_ALLOCA_ALLOCA_H

#include "Analysis/Analyses.h"
#include "Analysis/Footprint.h"

namespace gpufix {

/// On a slot whose count is in elements for certain, so that no later run
/// divides it again.
inline constexpr llvm::StringLiteral RepairedMetadata = "gpufix.count";

inline llvm::APInt toBytes(const llvm::APInt &Count, uint64_t ElementBytes) {
  return Count.zextOrTrunc(Extent::EndBits) * ElementBytes;
}

/// 0 for types that the fault does not change.
inline uint64_t getElementBytes(llvm::Type &Element,
                                const llvm::DataLayout &DL) {
  llvm::TypeSize Size = DL.getTypeAllocSize(&Element);
  return Size.isScalable() || Size.getFixedValue() < 2 ? 0
                                                       : Size.getFixedValue();
}

inline void markRepaired(llvm::AllocaInst &Slot) {
  Slot.setMetadata(RepairedMetadata, llvm::MDNode::get(Slot.getContext(), {}));
}

// Each returns whether it changed F, and keeps AM up to date.

/// Replaces counts that are sizes in bytes.
bool repairCounts(llvm::Function &F, Analyses &AM);

/// Moves slots of a fixed or small bounded size to the entry block.
bool makeSlotsStatic(llvm::Function &F, Analyses &AM, bool ExplainMisses);

/// Warns of accesses outside their slot. With \p Shrink, also shrinks slots
/// whose faulty count has been folded to a number.
bool checkExtents(llvm::Function &F, Analyses &AM, bool Shrink);

} // namespace gpufix

#endif // GPUFIX_PASSES_ALLOCA_ALLOCA_H
