//===- DeadHelpers.cpp - Erase helpers that nothing calls -----------------===//
//
// An llc that cannot compile an AMDGPU module with an unused internal function
// gets none. Inlining leaves them behind, and so does a front end at -O0. Legal
// since no other module can name one.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Passes/Passes.h"
#include "Support/Compat.h"
#include "Target/GPUTarget.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::eraseDeadHelpers(Module &M, const PassContext &) {
  if (CompilesDeadHelpers || getVendor(M) != Vendor::AMD)
    return false;
  size_t Count = M.size();
  for (size_t Before = 0; std::exchange(Before, M.size()) != M.size();)
    for (Function &F : make_early_inc_range(M))
      if (F.hasLocalLinkage() && !isKernel(F) && F.hasZeroLiveUses()) {
        F.removeDeadConstantUsers();
        F.eraseFromParent();
      }
  return M.size() != Count;
}
