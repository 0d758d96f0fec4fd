//===- SharedSlots.cpp - Make shared allocas global variables -------------===//
//
// Shared memory has no stack. An alloca there is one buffer for the workgroup,
// as a __shared__ variable in the same place would be:
//
//   %tile = alloca [256 x float], addrspace(3)
//     =>  @k.tile = internal addrspace(3) global [256 x float] poison
//
// Legal when its size is fixed, and no recursion needs two of it at once.
//
//===----------------------------------------------------------------------===//

#include "Transforms/SharedSlots.h"
#include "Analysis/ControlFlow.h"
#include "Analysis/Origins.h"
#include "Support/Diagnostics.h"
#include "Target/GPUTarget.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace gpufix;

static void moveSlot(AllocaInst &Slot) {
  Function &F = *Slot.getFunction();
  const DataLayout &DL = F.getDataLayout();
  Type *Ty = Slot.getAllocatedType();
  std::optional<int64_t> Count = getConstant(*Slot.getArraySize(), DL);
  if (!Count || Ty->isScalableTy()) {
    reportError(Slot, describe(Slot) +
                          " is in shared memory and has a run-time size; give "
                          "it a constant one, or use dynamic shared memory");
    Ty = ArrayType::get(Type::getInt8Ty(F.getContext()), 1);
  } else if (isRecursive(F)) {
    reportError(Slot, describe(Slot) +
                          " is in shared memory, where a recursive function "
                          "cannot have one for each call; pass it in");
  } else if (*Count != 1) {
    unsigned Bits = Slot.getArraySize()->getType()->getIntegerBitWidth();
    Ty = ArrayType::get(Ty, *Count & maxUIntN(std::min(Bits, 64U)));
  }

  auto *Buffer = new GlobalVariable(
      *F.getParent(), Ty, /*isConstant=*/false, GlobalValue::InternalLinkage,
      UndefValue::get(Ty),
      F.getName() + "." + (Slot.hasName() ? Slot.getName() : "shared"), nullptr,
      GlobalValue::NotThreadLocal, SharedSpace);
  Buffer->setAlignment(std::max(Slot.getAlign(), DL.getABITypeAlign(Ty)));
  remarkDone(PassID::SharedMemory, "Global", Slot,
             describe(Slot) + " is now the shared variable " +
                 describe(*Buffer));
  for (User *U : make_early_inc_range(Slot.users()))
    if (cast<Instruction>(U)->isLifetimeStartOrEnd())
      cast<Instruction>(U)->eraseFromParent();
  Slot.replaceAllUsesWith(Buffer);
  Slot.eraseFromParent();
}

bool gpufix::moveSharedSlots(Function &F) {
  SmallVector<AllocaInst *, 4> Slots;
  for (Instruction &I : instructions(F))
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && Slot->getAddressSpace() == SharedSpace)
      Slots.push_back(Slot);
  for (AllocaInst *Slot : Slots)
    moveSlot(*Slot);
  return !Slots.empty();
}
