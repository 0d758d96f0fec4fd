//===- SlotUses.h - Whether a slot could live in registers ----------------===//
//
// It can if every access is at a constant offset.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_ANALYSIS_SLOTUSES_H
#define GPUFIX_ANALYSIS_SLOTUSES_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

namespace gpufix {

/// The allocas of a fixed size in \p F's entry block.
llvm::SmallVector<llvm::AllocaInst *, 8> getStaticSlots(llvm::Function &F);
uint64_t getSlotBytes(const llvm::AllocaInst &Slot);

/// \p Pointer without its constant offsets and casts, and their sum.
std::pair<llvm::Value *, int64_t> stripOffsets(llvm::Value &Pointer,
                                               const llvm::DataLayout &DL);

/// The uses of an address, in its own function, through constant offsets.
struct FixedUses {
  /// A plain load or store, or a memory intrinsic of a constant length.
  struct Access {
    llvm::Use *Operand;
    int64_t Offset;
    uint64_t Bytes;
  };

  explicit FixedUses(llvm::Instruction &Address);

  llvm::SmallVector<Access, 8> Accesses;
  /// The phis and selects that may give the address.
  llvm::SmallSetVector<llvm::Instruction *, 2> Choices;
  /// There is no other kind of use, but for lifetime markers.
  bool AreAllFixed = true;
};

/// How many bytes are accessed through \p U, if it is an Access.
std::optional<uint64_t> getAccessBytes(const llvm::Use &U);

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_SLOTUSES_H
