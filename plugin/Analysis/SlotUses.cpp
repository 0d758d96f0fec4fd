//===- SlotUses.cpp - Whether a slot could live in registers --------------===//

#include "Analysis/SlotUses.h"
#include "Support/Compat.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gpufix;

SmallVector<AllocaInst *, 8> gpufix::getStaticSlots(Function &F) {
  SmallVector<AllocaInst *, 8> Slots;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && Slot->isStaticAlloca() &&
        !Slot->getAllocatedType()->isScalableTy())
      Slots.push_back(Slot);
  return Slots;
}

uint64_t gpufix::getSlotBytes(const AllocaInst &Slot) {
  std::optional<TypeSize> Bytes = Slot.getAllocationSize(Slot.getDataLayout());
  return Bytes ? Bytes->getKnownMinValue() : UINT64_MAX;
}

/// The constant that \p V adds to its first operand, if that is all it does.
static std::optional<int64_t> getStep(const Value &V, const DataLayout &DL) {
  if (!V.getType()->isPointerTy())
    return std::nullopt;
  if (isa<AddrSpaceCastInst>(V))
    return 0;
  const auto *GEP = dyn_cast<GetElementPtrInst>(&V);
  APInt Offset = APInt::getZero(DL.getIndexTypeSizeInBits(V.getType()));
  // In unreachable code a GEP may be its own operand.
  if (!GEP || GEP->getPointerOperand() == GEP ||
      !GEP->accumulateConstantOffset(DL, Offset) || !Offset.isSignedIntN(24))
    return std::nullopt;
  return Offset.getSExtValue();
}

std::pair<Value *, int64_t> gpufix::stripOffsets(Value &Pointer,
                                                 const DataLayout &DL) {
  Value *Base = &Pointer;
  int64_t Offset = 0;
  SmallPtrSet<Value *, 8> Seen;
  for (std::optional<int64_t> Step;
       (Step = getStep(*Base, DL)) && Seen.insert(Base).second;) {
    Offset += *Step;
    Base = cast<Instruction>(Base)->getOperand(0);
  }
  return {Base, Offset};
}

std::optional<uint64_t> gpufix::getAccessBytes(const Use &U) {
  auto *I = cast<Instruction>(U.getUser());
  if (I->isVolatile() || I->isAtomic() || !U->getType()->isPointerTy())
    return std::nullopt;
  if (auto *Mem = dyn_cast<MemIntrinsic>(I))
    if (auto *Length = dyn_cast<ConstantInt>(Mem->getLength()))
      return Length->getLimitedValue(INT32_MAX);
  if ((isa<LoadInst>(I) || (isa<StoreInst>(I) && U.getOperandNo() == 1)) &&
      !getLoadStoreType(I)->isScalableTy())
    return I->getDataLayout().getTypeStoreSize(getLoadStoreType(I));
  return std::nullopt;
}

FixedUses::FixedUses(Instruction &Address) {
  SmallVector<std::pair<Value *, int64_t>, 8> Worklist = {{&Address, 0}};
  while (!Worklist.empty()) {
    auto [Pointer, Offset] = Worklist.pop_back_val();
    for (Use &U : Pointer->uses()) {
      auto &I = *cast<Instruction>(U.getUser());
      if (std::optional<int64_t> Step = getStep(I, I.getDataLayout()))
        Worklist.emplace_back(&I, Offset + *Step);
      else if (std::optional<uint64_t> Bytes = getAccessBytes(U))
        Accesses.push_back({&U, Offset, *Bytes});
      else if (isa<PHINode, SelectInst>(I))
        Choices.insert(&I);
      else
        AreAllFixed &= getMarkedSlot(I) != nullptr;
    }
  }
}
