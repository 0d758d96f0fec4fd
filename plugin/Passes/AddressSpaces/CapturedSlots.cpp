//===- CapturedSlots.cpp - Give a loop's body its own scratch slots -------===//
//
// Flang copies an array's descriptor to a stack slot before each access. In an
// OpenMP loop that slot belongs to the body's caller, so LLVM can neither drop
// the copy nor move a load of the descriptor out of an inner loop.
//
//   %copy = load ptr, ptr %record            %copy = alloca [48 x i8]
//   memcpy(%copy, %descriptor, 48)     =>    memcpy(%copy, %descriptor, 48)
//
// Legal when the caller does nothing with the slot but put it in the record,
// and the body keeps its address to itself, and fills all of it before each
// read. Then no value passes through it from one trip to another.
//
//===----------------------------------------------------------------------===//

#include "Analysis/OpenMPRegions.h"
#include "Analysis/PointerUses.h"
#include "Passes/Passes.h"
#include "Target/GPUTarget.h"
#include "Transforms/Calls.h"
#include "Transforms/Simplify.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

static bool isOnlyStoredBy(Value &Address, StoreInst &Store) {
  return all_of(Address.users(), [&](User *U) {
    return U == &Store || cast<Instruction>(U)->isLifetimeStartOrEnd() ||
           (isa<AddrSpaceCastInst>(U) && isOnlyStoredBy(*U, Store));
  });
}

/// The bytes that \p I writes for certain, if it is a store or a copy.
static uint64_t getFilledBytes(Instruction &I) {
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return I.getDataLayout()
        .getTypeStoreSize(Store->getAccessType())
        .getKnownMinValue();
  auto *Copy = dyn_cast<MemIntrinsic>(&I);
  auto *Length = Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
  return Length ? Length->getZExtValue() : 0;
}

/// Whether each read through \p Address follows a write of all its \p Bytes.
static bool isScratch(LoadInst &Address, uint64_t Bytes,
                      const DominatorTree &DT) {
  PointerUses Uses(Address, PointerUses::Scope::Function);
  if (Uses.whyEscapes() || Uses.findIdentityTest() || !Uses.spills().empty())
    return false;
  SmallVector<Instruction *, 4> Fills, Reads;
  for (const PointerAccess &Access : Uses.accesses()) {
    Instruction &I = Access.instruction();
    if (!isa<LoadInst, StoreInst, MemIntrinsic>(I) || I.isVolatile())
      return false;
    if (Access.Kind != PointerAccess::Write)
      Reads.push_back(&I);
    else if (*Access.Operand == &Address && getFilledBytes(I) >= Bytes)
      Fills.push_back(&I);
  }
  return all_of(Reads, [&](Instruction *Read) {
    return any_of(Fills,
                  [&](Instruction *Fill) { return DT.dominates(Fill, Read); });
  });
}

static bool sinkScratchSlots(const OutlinedRegion &Loop) {
  Function &Body = *Loop.Body;
  DominatorTree DT(Body);
  bool Changed = false;
  for (Capture &Field : findCaptures(*Loop.Record, Body.getArg(1))) {
    auto *Slot = dyn_cast<AllocaInst>(
        Field.Store->getValueOperand()->stripPointerCasts());
    if (!Slot || Field.Loads.size() != 1 ||
        !isOnlyStoredBy(*Slot, *Field.Store))
      continue;
    LoadInst *Address = Field.Loads.front();
    std::optional<TypeSize> Bytes =
        Slot->getAllocationSize(Body.getDataLayout());
    if (!Bytes || Bytes->isScalable() || !isScratch(*Address, *Bytes, DT))
      continue;
    IRBuilder<> B(&Body.front(), Body.front().begin());
    AllocaInst *Own =
        B.CreateAlloca(Slot->getAllocatedType(), Slot->getAddressSpace(),
                       Slot->getArraySize(), Slot->getName());
    Own->setAlignment(Slot->getAlign());
    Address->replaceAllUsesWith(B.CreateAddrSpaceCast(Own, Address->getType()));
    Address->eraseFromParent();
    Field.Store->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

bool gpufix::sinkCapturedSlots(Module &M, const PassContext &Ctx) {
  if (!getVendor(M) || !awaitsOpenMPRuntime(M) || hasErrors(M))
    return false;
  SmallVector<OutlinedRegion, 8> Loops;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (std::optional<OutlinedRegion> R = OutlinedRegion::match(*Call);
            R && R->IsLoop && Ctx.tunes(F) && Ctx.tunes(*R->Body))
          Loops.push_back(*R);
  SmallVector<Function *, 8> Changed;
  for (const OutlinedRegion &Loop : Loops)
    if (sinkScratchSlots(Loop))
      Changed.push_back(Loop.Body);
  for (Function *Body : Changed) {
    for_each(instructions(*Body), dropTailMarker);
    simplify(*Body, Ctx.analyses());
    remarkDone(PassID::AddressSpaces, "OwnSlots", *Body,
               "a loop's body now has its own scratch slots");
  }
  return !Changed.empty();
}
