//===- InlineForSlots.cpp - Inline where that frees slots -----------------===//
//
// A slot whose address goes to a function stays in memory. LLVM's inliner stops
// at a size, and a higher limit for all calls would cost registers for nothing.
//
// Inlining is always legal. It is done for a slot when all its accesses, in the
// callees too, are at constant offsets, so that SROA is sure to take it.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Origins.h"
#include "Analysis/PointerUses.h"
#include "Analysis/SlotUses.h"
#include "Passes/Alloca/Alloca.h"
#include "Transforms/Slots.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace gpufix;

/// The most bytes of slots that one function turns into registers this way.
static constexpr uint64_t MaxFreedBytes = 256;

static bool canInline(CallBase &Call, CallNesting &Calls) {
  Function &Caller = *Call.getFunction(), &Callee = *Call.getCalledFunction();
  return !Call.isNoInline() && !Callee.hasOptNone() && !Caller.hasOptSize() &&
         AttributeFuncs::areInlineCompatible(Caller, Callee) &&
         all_of(ArrayRef<StringRef>({"target-cpu", "target-features"}),
                [&](StringRef Name) {
                  return Caller.getFnAttribute(Name) ==
                         Callee.getFnAttribute(Name);
                }) &&
         isInlineViable(Callee).isSuccess() && !Calls.isRecursive(Callee) &&
         // Those would need a stacksave, which not every back end has.
         none_of(instructions(Callee), isDynamicSlot);
}

static bool hasOnlyFixedAccesses(const PointerUses &Uses) {
  return !Uses.whyEscapes() && Uses.spills().empty() &&
         all_of(Uses.addresses(),
                [](Value *Address) {
                  auto *GEP = dyn_cast<GetElementPtrInst>(Address);
                  return GEP ? GEP->hasAllConstantIndices()
                             : isa<AllocaInst, Argument, AddrSpaceCastInst>(
                                   Address);
                }) &&
         all_of(Uses.accesses(), [](const PointerAccess &Access) {
           return getAccessBytes(*Access.Operand).has_value();
         });
}

bool gpufix::inlineForSlots(Function &F, CallNesting &Calls,
                            UseSummaries &Summaries, uint64_t &Budget) {
  SmallSetVector<CallBase *, 8> Chosen;
  uint64_t Freed = 0;
  for (AllocaInst *Slot : getStaticSlots(F)) {
    if (FixedUses(*Slot).AreAllFixed ||
        (Summaries.get(*Slot) & UseSummaries::VariableOffset))
      continue;
    PointerUses Uses(*Slot);
    if (Uses.calls().empty() || !hasOnlyFixedAccesses(Uses) ||
        !all_of(Uses.calls(),
                [&](CallBase *Call) { return canInline(*Call, Calls); }))
      continue;
    uint64_t Growth = 0;
    for (CallBase *Call : Uses.calls())
      if (!Chosen.contains(Call))
        Growth += Call->getCalledFunction()->getInstructionCount();
    if (Growth > Budget || getSlotBytes(*Slot) > MaxFreedBytes - Freed) {
      remarkMissed(
          PassID::Alloca, "NotInlined", *Slot,
          describe(*Slot) +
              " stays in memory: inlining the calls that "
              "take it would cost too much code or too many registers");
      continue;
    }
    Freed += getSlotBytes(*Slot);
    // A call further down is this function's own in the next round.
    for (CallBase *Call : Uses.calls())
      if (Call->getFunction() == &F && Chosen.insert(Call))
        Budget -= Call->getCalledFunction()->getInstructionCount();
  }
  if (!Chosen.empty())
    gatherStaticSlots(F);
  for (CallBase *Call : Chosen) {
    remarkDone(PassID::Alloca, "Inlined", *Call,
               "inlined " + describe(*Call) +
                   ", so that stack slots become registers");
    InlineFunctionInfo Info;
    InlineFunction(*Call, Info, /*MergeAttributes=*/true);
  }
  return !Chosen.empty();
}
