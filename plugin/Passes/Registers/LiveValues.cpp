//===- LiveValues.cpp - Fewer values that wait for a later use ------------===//

#include "Passes/Registers/LiveValues.h"
#include "Passes/Passes.h"
#include "Passes/Steps.h"
#include "Target/GPUTarget.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::reduceLiveValues(Module &M, const PassContext &Ctx) {
  // An optimizer that is still to run learns more from the code as it is.
  if (getVendor(M) != Vendor::NVIDIA || Ctx.IsBeforeLink || isRunAgainLater())
    return false;
  bool HasShared = any_of(M.globals(), [](const GlobalVariable &Variable) {
    return Variable.getAddressSpace() == SharedSpace;
  });
  bool Changed = false;
  for (Function &F : M) {
    if (F.isDeclaration() || !Ctx.tunes(F))
      continue;
    // A merge is a use that would keep a bounds check's sum alive.
    Changed |= splitMergedIndices(F);
    Changed |= shareBoundsChecks(F, Ctx);
    Changed |= dropCarriedSelects(F, Ctx);
    Changed |= pinSelects(F, Ctx);
    Changed |= HasShared && splitSharedOffsets(F);
  }
  return Changed;
}
