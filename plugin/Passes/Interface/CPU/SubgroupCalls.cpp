//===- SubgroupCalls.cpp - Subgroup calls after a CPU's optimizer ---------===//
//
// The lanes that make one call together are its active lanes. A CPU's optimizer
// copies a call that is not convergent, and so parts them:
//
//   if (c) a(); x = reduce(v); if (c) b();
//     =>  if (c) { a(); x = reduce(v); b(); } else { x = reduce(v); }
//
// Unlike a barrier's, such copies cannot be merged again, since the source may
// have had a call in each arm. It also merges the calls of two arms into one,
// which leaves no trace. So in optimized code, every call that is not
// convergent is an error.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Markers.h"
#include "Passes/Interface/CPU/CPUCode.h"
#include "Support/Diagnostics.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace gpufix;

/// Front ends leave these marks to the optimizer.
static bool showsOptimization(Function &F) {
  return F.getUnnamedAddr() == GlobalValue::UnnamedAddr::Local ||
         any_of(instructions(F), [](Instruction &I) {
           auto *Call = dyn_cast<CallInst>(&I);
           return Call && Call->getTailCallKind() == CallInst::TCK_Tail;
         });
}

void gpufix::checkSubgroupCalls(Module &M) {
  SmallVector<Function *, 4> Markers;
  for (Function &F : M)
    if (const MarkerInfo *Info = getMarkerInfo(F);
        Info && isSubgroupCollective(Info->Kind))
      Markers.push_back(&F);
  if (Markers.empty())
    return;

  SmallPtrSet<Function *, 8> Seen;
  for (Function *Callee : withCallers(Markers))
    for (CallBase *Call : getCallsTo(*Callee))
      if (!Call->isConvergent() && Seen.insert(Call->getFunction()).second &&
          showsOptimization(*Call->getFunction()))
        reportError(*Call,
                    describe(*Callee) +
                        " works across a subgroup, but the CPU's optimizer may "
                        "have changed which lanes call it together; give "
                        "gpufix unoptimized IR, or declare it convergent");
}
