//===- Alloca.cpp - The order of gpufix-alloca's parts --------------------===//

#include "Passes/Alloca/Alloca.h"
#include "Passes/Passes.h"
#include "Target/GPUTarget.h"
#include "Transforms/StackSpace.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::repairSlots(Module &M, const PassContext &Ctx) {
  Analyses AM;
  bool Changed = false;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    // A repaired count may be small enough to make the slot static.
    Changed |= repairCounts(F, AM);
    Changed |= makeSlotsStatic(F, AM, /*ExplainMisses=*/true);
    Changed |= checkExtents(F, AM, /*Shrink=*/Ctx.tunes(F));
    if (moveSlotsToStackSpace(F)) {
      AM.invalidate(F);
      Changed = true;
    }
  }
  return Changed;
}

/// Inlining and SROA can reveal a bound, or that an address does not escape.
bool gpufix::makeDeviceSlotsStatic(Module &M, const PassContext &Ctx) {
  if (!getVendor(M))
    return false;
  Analyses AM;
  bool Changed = false;
  for (Function &F : M)
    if (!F.isDeclaration() && Ctx.tunes(F))
      Changed |= makeSlotsStatic(F, AM, /*ExplainMisses=*/false);
  return Changed;
}
