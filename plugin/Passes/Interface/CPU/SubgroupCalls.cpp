//===- SubgroupCalls.cpp - Subgroup calls after a CPU's optimizer ---------===//
//
// The lanes that make one call together are its active lanes. A CPU's optimizer
// copies a call that is not convergent, and so parts them:
//
//   if (c) a(); x = reduce(v); if (c) b();
//     =>  if (c) { a(); x = reduce(v); b(); } else { x = reduce(v); }
//
// Unlike a barrier's, such copies cannot be merged again, since the source may
// have had a call in each arm. So calls that may be copies are an error.
// So is one that was merged from two, which only debug information shows.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Divergence.h"
#include "Analysis/Kernels.h"
#include "Analysis/Markers.h"
#include "Passes/Interface/CPU/CPUCode.h"
#include "Support/Diagnostics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Dominators.h"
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

/// One of \p Calls that some lanes may make in place of another call.
static CallBase *findPartedCall(Function &F, ArrayRef<CallBase *> Calls) {
  // A call that stands for those of two lines has line 0.
  for (CallBase *Call : Calls)
    if (Call->getDebugLoc() && Call->getDebugLoc().getLine() == 0)
      return Call;
  if (Calls.size() < 2)
    return nullptr;
  Divergence Threads(F, isKernel(F) ? Divergence::getSameArguments(F)
                                    : SmallBitVector(F.arg_size()));
  DominatorTree DT(F);
  SmallVector<CallBase *, 4> Earlier;
  for (CallBase *Call : Calls) {
    if (!Threads.isDivergent(*Call->getParent()))
      continue;
    if (any_of(Earlier, [&](CallBase *Other) {
          return !DT.dominates(Call->getParent(), Other->getParent()) &&
                 !DT.dominates(Other->getParent(), Call->getParent());
        }))
      return Call;
    Earlier.push_back(Call);
  }
  return nullptr;
}

void gpufix::checkSubgroupCalls(Module &M) {
  SmallVector<Function *, 4> Markers;
  for (Function &F : M)
    if (const MarkerInfo *Info = getMarkerInfo(F);
        Info && isSubgroupCollective(Info->Kind))
      Markers.push_back(&F);
  if (Markers.empty())
    return;

  for (Function *Callee : withCallers(Markers)) {
    MapVector<Function *, SmallVector<CallBase *, 4>> Unguarded;
    for (CallBase *Call : getCallsTo(*Callee))
      if (!Call->isConvergent())
        Unguarded[Call->getFunction()].push_back(Call);
    for (auto &[F, Calls] : Unguarded) {
      if (!showsOptimization(*F))
        continue;
      if (CallBase *Call = Calls.front()->onlyReadsMemory()
                               ? Calls.front()
                               : findPartedCall(*F, Calls))
        reportError(*Call,
                    describe(*Callee) +
                        " works across a subgroup, but the CPU's optimizer may "
                        "have changed which lanes call it together; give "
                        "gpufix unoptimized IR, or declare it convergent");
    }
  }
}
