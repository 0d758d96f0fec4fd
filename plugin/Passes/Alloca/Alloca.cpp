//===- Alloca.cpp - The order of gpufix-alloca's parts --------------------===//

#include "Passes/Alloca/Alloca.h"
#include "Passes/Passes.h"
#include "Support/Marks.h"
#include "Target/GPUTarget.h"
#include "Transforms/Simplify.h"
#include "Transforms/StackSpace.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::repairSlotCounts(Module &M, const PassContext &Ctx) {
  Analyses &AM = Ctx.analyses();
  bool Changed = false;
  for (Function &F : M)
    Changed |= repairCounts(F, AM, Ctx.Opts.AssumeByteCounts);
  return Changed;
}

bool gpufix::placeSlots(Module &M, const PassContext &Ctx) {
  Analyses &AM = Ctx.analyses();
  CallNesting Calls;
  bool Changed = false;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    Changed |= makeSlotsStatic(F, AM, Calls, /*ExplainMisses=*/true);
    Changed |= checkExtents(F, AM, /*Shrink=*/Ctx.tunes(F));
    Changed |= moveSlotsToStackSpace(F);
    AM.forget(F);
  }
  return Changed;
}

/// Inlining and SROA can reveal a bound, or that an address does not escape.
bool gpufix::makeDeviceSlotsStatic(Module &M, const PassContext &Ctx) {
  if (!getVendor(M))
    return false;
  Analyses &AM = Ctx.analyses();
  CallNesting Calls;
  bool Changed = false;
  for (Function &F : M)
    if (!F.isDeclaration() && Ctx.tunes(F))
      Changed |= makeSlotsStatic(F, AM, Calls, /*ExplainMisses=*/false);
  return Changed;
}

static bool unrollWithinBudget(Function &F, Analyses &AM) {
  auto [Registers, Instructions] =
      F.getFnAttribute(UnrolledAttr).getValueAsString().split(',');
  UnrollCost Spent = {};
  Registers.getAsInteger(10, Spent.Registers);
  Instructions.getAsInteger(10, Spent.Instructions);
  if (!unrollForSlots(F, AM, Spent))
    return false;
  F.addFnAttr(UnrolledAttr,
              (Twine(Spent.Registers) + "," + Twine(Spent.Instructions)).str());
  return true;
}

bool gpufix::freeSlots(Module &M, const PassContext &Ctx) {
  /// The most instructions that are inlined into one function.
  constexpr uint64_t InlineBudget = 3000;
  /// Each rewrite can bring more slots within reach of the others.
  constexpr unsigned MaxRounds = 4;
  if (!getVendor(M) || hasErrors(M))
    return false;
  Analyses &AM = Ctx.analyses();
  CallNesting Calls;
  UseSummaries Summaries;
  bool Changed = false;
  for (Function &F : M) {
    uint64_t Budget = InlineBudget;
    for (unsigned Round = 0;
         Round != MaxRounds && !F.isDeclaration() && Ctx.tunes(F); ++Round) {
      if (!moveTablesToConstants(F) &&
          !inlineForSlots(F, Calls, Summaries, Budget) &&
          !numberSlotChoices(F) && !unrollWithinBudget(F, AM))
        break;
      AM.invalidate(F);
      Summaries.invalidate(F);
      simplify(F, AM);
      Changed = true;
    }
  }
  return Changed;
}
