//===- Alloca.cpp - The order of gpufix-alloca's parts --------------------===//

#include "Passes/Alloca/Alloca.h"
#include "Passes/Passes.h"
#include "Target/GPUTarget.h"
#include "Transforms/StackSpace.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::repairSlotCounts(Module &M, const PassContext &) {
  Analyses AM;
  bool Changed = false;
  for (Function &F : M)
    Changed |= repairCounts(F, AM);
  return Changed;
}

bool gpufix::placeSlots(Module &M, const PassContext &Ctx) {
  Analyses AM;
  bool Changed = false;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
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
