//===- PinLoops.cpp - Keep lane operations on their trip of a loop --------===//
//
//   while (!done)
//     if (key == wanted) { sum = reduce(x); done = true; }
//
// LLVM sees that the loop ends after the reduction, and leads that block
// straight to the exit. It is then behind the loop, where the lanes of all
// trips run it together. So where a trip can skip such a call, the loop's exits
// test an opaque copy of their condition. That is always legal. An exit after a
// constant number of trips stays as it is, so that the loop can be unrolled.
//
// LLVM also makes one loop of two that start at the same place, and a loop of a
// tail recursion. Either brings lanes together that were apart. So an empty
// instruction keeps an inner loop's start its own, and a recursion stays one.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Kernels.h"
#include "Passes/Passes.h"
#include "Passes/Subgroups/Subgroups.h"
#include "Target/GPUTarget.h"
#include "Target/Lockstep.h"
#include "Transforms/Slots.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace gpufix;

static bool mayCall(BasicBlock &BB, const FunctionSet &Callees) {
  return any_of(BB, [&](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    return Call && (Call->isIndirectCall() ||
                    Callees.contains(Call->getCalledFunction()));
  });
}

/// The helpers that may return without one of the calls that they can make.
static FunctionSet findSkippingHelpers(const FunctionSet &Reaching,
                                       Analyses &AM) {
  SmallVector<Function *, 8> Found;
  for (Function *F : Reaching) {
    if (F->isDeclaration())
      continue;
    auto &PDT = AM.get<PostDominatorTreeAnalysis>(*F);
    if (any_of(*F, [&](BasicBlock &BB) {
          return mayCall(BB, Reaching) && !PDT.dominates(&BB, &F->front());
        }))
      Found.push_back(F);
  }
  return withCallers(Found);
}

static bool canSkipCall(const Loop &L, const FunctionSet &Reaching,
                        const FunctionSet &Skipping, const DominatorTree &DT) {
  SmallVector<BasicBlock *, 2> Latches;
  L.getLoopLatches(Latches);
  return any_of(L.blocks(), [&](BasicBlock *BB) {
    bool IsOnEachTrip = all_of(
        Latches, [&](BasicBlock *Latch) { return DT.dominates(BB, Latch); });
    return mayCall(*BB, IsOnEachTrip ? Skipping : Reaching);
  });
}

/// A helper's outermost loop may be an inner one after inlining.
static void keepStartApart(Loop &L) {
  if (L.isOutermost() && isKernel(*L.getHeader()->getParent()))
    return;
  for (BasicBlock *Pred : predecessors(L.getHeader())) {
    if (L.contains(Pred))
      continue;
    IRBuilder<> B(Pred->getTerminator());
    emitIntrinsic(B, Intrinsic::sideeffect)->setConvergent();
  }
}

static void hideCondition(Instruction &Exit) {
  Value *Condition = Exit.getOperand(0);
  unsigned Bits = Condition->getType()->getIntegerBitWidth();
  if (Bits > 64)
    return;
  IRBuilder<> B(&Exit);
  Value *Word = B.CreateZExt(Condition, B.getIntNTy(Bits > 32 ? 64 : 32));
  Exit.setOperand(0,
                  B.CreateTrunc(emitOpaqueCopy(B, Word), Condition->getType()));
}

bool gpufix::pinSubgroupLoops(Module &M, const PassContext &Ctx) {
  if (!getVendor(M))
    return false;
  FunctionSet Markers;
  for (auto [Call, Kind] : getMarkerCalls(M, PassID::Interface))
    if (isSubgroupCollective(Kind))
      Markers.insert(Call->getCalledFunction());
  // As with NVIDIA's intrinsics, loads and stores may move past these calls.
  for (Function *Declared : Markers) {
    Declared->setOnlyAccessesInaccessibleMemory();
    Declared->setDoesNotThrow();
  }
  FunctionSet Reaching = withCallers(Markers.getArrayRef());
  Analyses &AM = Ctx.analyses();
  FunctionSet Skipping = findSkippingHelpers(Reaching, AM);
  for (Function *F : Reaching) {
    if (F->isDeclaration() || F->hasOptNone())
      continue;
    if (!isKernel(*F) && (isRecursive(*F) || F->hasAddressTaken()))
      F->addFnAttr("disable-tail-calls", "true");
    SmallVector<Loop *, 4> Loops =
        AM.get<LoopAnalysis>(*F).getLoopsInPreorder();
    for (Loop *L : Loops)
      if (any_of(L->blocks(),
                 [&](BasicBlock *BB) { return mayCall(*BB, Reaching); }))
        keepStartApart(*L);
    erase_if(Loops, [&](Loop *L) {
      return !canSkipCall(*L, Reaching, Skipping,
                          AM.get<DominatorTreeAnalysis>(*F));
    });
    if (Loops.empty())
      continue;
    promoteSlots(*F);
    ScalarEvolution &SE = AM.get<ScalarEvolutionAnalysis>(*F);
    SmallSetVector<Instruction *, 4> Exits;
    for (Loop *L : Loops)
      for (BasicBlock *BB : L->blocks())
        if (L->isLoopExiting(BB) &&
            isa<BranchInst, SwitchInst>(BB->getTerminator()) &&
            !isa<SCEVConstant>(SE.getExitCount(L, BB)))
          Exits.insert(BB->getTerminator());
    for (Instruction *Exit : Exits)
      hideCondition(*Exit);
  }
  return !Markers.empty();
}
