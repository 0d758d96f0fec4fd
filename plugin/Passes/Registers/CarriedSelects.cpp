//===- CarriedSelects.cpp - Values that a loop carries for nothing --------===//
//
// A variable that some threads set on every trip, and the others on none, holds
// a register all the way round the loop. CUB's block scan has one:
//
//   %old = phi [ 0, %entry ], [ %new, %loop ]
//   %new = select i1 %is_warp_1, %sum, %old    =>    select %is_warp_1, %sum, 0
//
// Legal where only a chain of selects leads from the phi back to it, and their
// conditions are the same on every trip. If they choose the old value once they
// always do, and it is still the first one.
//
//===----------------------------------------------------------------------===//

#include "Passes/Registers/LiveValues.h"
#include "Support/Diagnostics.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace gpufix;

/// Also ends the walk in unreachable code, where a select may use itself.
static constexpr unsigned MaxChainLength = 64;

namespace {
struct Chain {
  PHINode *Phi;
  /// Which of the phi's two incoming values is the last select.
  unsigned Back;
  SmallVector<Value *> Conditions;
};
} // namespace

/// Only the last select may have other users, since the earlier ones change.
static std::optional<Chain> findChain(PHINode &Phi) {
  if (Phi.getNumIncomingValues() != 2)
    return std::nullopt;
  Chain Found{&Phi, isa<Constant>(Phi.getIncomingValue(0)) ? 1U : 0U, {}};
  // Any other first value would hold the register instead.
  if (!isa<Constant>(Phi.getIncomingValue(1 - Found.Back)))
    return std::nullopt;
  for (Value *Link = &Phi; Link->hasOneUse();) {
    auto *Select = dyn_cast<SelectInst>(Link->user_back());
    if (!Select || Found.Conditions.size() == MaxChainLength)
      break;
    Found.Conditions.push_back(Select->getCondition());
    if (Select == Phi.getIncomingValue(Found.Back))
      return Found;
    Link = Select;
  }
  return std::nullopt;
}

static bool alwaysChoosesAlike(const Chain &C, const LoopInfo &Loops) {
  const Loop *L = Loops.getLoopFor(C.Phi->getParent());
  return L && L->getHeader() == C.Phi->getParent() &&
         L->contains(C.Phi->getIncomingBlock(C.Back)) &&
         all_of(C.Conditions, [&](const Value *Condition) {
           return L->isLoopInvariant(Condition) &&
                  isGuaranteedNotToBeUndef(Condition);
         });
}

bool gpufix::dropCarriedSelects(Function &F, const PassContext &Ctx) {
  SmallVector<Chain, 2> Chains;
  for (BasicBlock &Block : F)
    for (PHINode &Phi : Block.phis())
      if (std::optional<Chain> Found = findChain(Phi))
        Chains.push_back(std::move(*Found));
  if (Chains.empty())
    return false;

  const LoopInfo &Loops = Ctx.analyses().get<LoopAnalysis>(F);
  erase_if(Chains,
           [&](const Chain &C) { return !alwaysChoosesAlike(C, Loops); });
  for (const Chain &C : Chains) {
    remarkDone(PassID::Registers, "CarriedSelect", *C.Phi->user_back(),
               "the loop no longer keeps this value for its next trip");
    C.Phi->replaceAllUsesWith(C.Phi->getIncomingValue(1 - C.Back));
    C.Phi->eraseFromParent();
  }
  return !Chains.empty();
}
