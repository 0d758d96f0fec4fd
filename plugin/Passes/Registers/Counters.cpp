//===- Counters.cpp - Keep llc from multiplying a loop's counters ---------===//
//
// llc's strength reduction gives each address that moves with a loop a counter
// of its own, in every loop of the nest. A pointer's counter takes two
// registers, and two additions a trip, where one multiply-add would make the
// address from the index. ptxas cannot undo that. So where registers are short,
// the counters pass through a copy that llc cannot see through, and ptxas can:
//
//   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
//     =>
//   %i = phi i32 [ 0, %entry ], [ %copy, %loop ]
//   %copy = call i32 asm "", "=r,0"(i32 %next)
//
// Always legal, since no value changes. AMDGPU's back end is left to itself.
//
//===----------------------------------------------------------------------===//

#include "Analysis/LiveWords.h"
#include "Passes/Passes.h"
#include "Passes/Steps.h"
#include "Support/Diagnostics.h"
#include "Target/GPUTarget.h"
#include "Target/Lockstep.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace gpufix;

/// A loop that carries this many registers, and gets this many more for its
/// addresses, is near the 32 that full occupancy allows.
static constexpr unsigned CrowdedWords = 28, ManyWords = 4;
/// A long inner loop needs more registers within a trip, so it is as near with
/// fewer carried.
static constexpr unsigned LongLoopSize = 64, CrowdedWordsIfLong = 20;
/// Smaller functions do not fill the registers. In larger ones, liveness and
/// ScalarEvolution take too long.
static constexpr unsigned MinInstructions = 100, MaxBlocks = 1024;
/// In a shorter loop, one more instruction a trip shows.
static constexpr unsigned ShortLoopSize = 24;

namespace {
/// The counters that strength reduction would give one loop's addresses.
struct AddressCounters {
  SmallVector<const SCEV *, 4> Distinct;
  unsigned Words = 0;
  bool AreAllShared = true;

  void add(const SCEV &Counter, bool IsShared, ScalarEvolution &SE);
};
using CountersByLoop = DenseMap<const Loop *, AddressCounters>;
} // namespace

void AddressCounters::add(const SCEV &Counter, bool IsShared,
                          ScalarEvolution &SE) {
  // Addresses that are a constant apart share a counter.
  if (Words > ManyWords || any_of(Distinct, [&](const SCEV *Other) {
        return Other->getType() == Counter.getType() &&
               isa<SCEVConstant>(SE.getMinusSCEV(Other, &Counter));
      }))
    return;
  Distinct.push_back(&Counter);
  Words += IsShared || Counter.getType()->isIntegerTy(32) ? 1 : 2;
  AreAllShared &= IsShared;
}

/// The address of a load, a store, or an intrinsic like a matrix's load.
static Value *getAddress(Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (Call && Call->getCalledFunction()->isTargetIntrinsic() &&
      Call->mayReadOrWriteMemory() && !Call->arg_empty() &&
      Call->getArgOperand(0)->getType()->isPointerTy())
    return Call->getArgOperand(0);
  return getLoadStorePointerOperand(&I);
}

static CountersByLoop findAddressCounters(Function &F, const LoopInfo &Loops,
                                          ScalarEvolution &SE) {
  CountersByLoop Counters;
  for (BasicBlock &Block : F) {
    if (!Loops.getLoopFor(&Block))
      continue;
    for (Instruction &I : Block) {
      Value *Address = getAddress(I);
      if (!Address)
        continue;
      bool IsShared = isSharedAddress(*Address);
      SCEVExprContains(SE.getSCEV(Address), [&](const SCEV *Part) {
        if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(Part))
          Counters[Counter->getLoop()].add(*Counter, IsShared, SE);
        return false;
      });
    }
  }
  return Counters;
}

template <typename RangeT> static size_t countInstructions(RangeT Blocks) {
  size_t Count = 0;
  for (const BasicBlock *Block : Blocks)
    Count += Block->size();
  return Count;
}

/// Whether the counters of \p L's addresses are few, and save it instructions.
static bool gainsByCounters(const Loop &L, const AddressCounters &Counters) {
  if (!L.isInnermost())
    return false;
  if (Counters.AreAllShared)
    return Counters.Words <= ManyWords;
  return Counters.Words <= 2 && countInstructions(L.blocks()) < ShortLoopSize;
}

/// Whether an optimizer that runs later may have good reason to unroll \p L,
/// for which it must see the counter.
static bool awaitsUnrolling(const Loop &L, ScalarEvolution &SE) {
  return (hasUnrollTransformation(&L) & TM_Enable) ||
         (isa<AllocaInst>(L.getHeader()->getParent()->front().front()) &&
          SE.getSmallConstantTripCount(&L));
}

static bool hideCounters(Function &F, const PassContext &Ctx) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  if (BackEdges.empty())
    return false;
  auto Live = countLiveWords(F);
  if (none_of(make_second_range(BackEdges), [&](const BasicBlock *Header) {
        return Live.lookup(Header) >= CrowdedWordsIfLong;
      }))
    return false;

  Analyses &AM = Ctx.analyses();
  LoopInfo &Loops = AM.get<LoopAnalysis>(F);
  auto All = Loops.getLoopsInPreorder();
  auto IsCrowded = [&](const Loop *L) {
    return Live.lookup(L->getHeader()) >= CrowdedWords;
  };
  auto IsLongAndCrowded = [&](const Loop *L) {
    return L->isInnermost() &&
           Live.lookup(L->getHeader()) >= CrowdedWordsIfLong &&
           countInstructions(L->blocks()) >= LongLoopSize;
  };
  if (none_of(All, IsCrowded) && none_of(All, IsLongAndCrowded))
    return false;

  ScalarEvolution &SE = AM.get<ScalarEvolutionAnalysis>(F);
  CountersByLoop Counters = findAddressCounters(F, Loops, SE);
  if (none_of(All, [&](const Loop *L) {
        unsigned Words = 0;
        for (const Loop *Around = L; Around; Around = Around->getParentLoop())
          Words += Counters[Around].Words;
        return Words >= ManyWords &&
               (IsCrowded(L) ||
                (IsLongAndCrowded(L) && !gainsByCounters(*L, Counters[L])));
      }))
    return false;

  // The worst loop decides the kernel's registers, so all of them take part.
  SmallVector<Use *, 16> Steps;
  for (Loop *L : All) {
    BasicBlock *Latch = L->getLoopLatch();
    if (!Latch || !isa<BranchInst>(Latch->getTerminator()) ||
        gainsByCounters(*L, Counters[L]) || awaitsUnrolling(*L, SE))
      continue;
    for (PHINode &Counter : L->getHeader()->phis())
      if ((Counter.getType()->isIntegerTy(32) ||
           Counter.getType()->isIntegerTy(64)) &&
          isa<SCEVAddRecExpr>(SE.getSCEV(&Counter)))
        Steps.push_back(
            &Counter.getOperandUse(Counter.getBasicBlockIndex(Latch)));
  }
  if (Steps.empty())
    return false;
  AM.forget(F);
  for (Use *Step : Steps) {
    auto &Counter = cast<PHINode>(*Step->getUser());
    IRBuilder<> B(Counter.getIncomingBlock(*Step)->getTerminator());
    auto *Copy = cast<CallInst>(emitOpaqueCopy(B, *Step));
    Copy->setDoesNotAccessMemory();
    Copy->setDoesNotThrow();
    Copy->addFnAttr(Attribute::WillReturn);
    Step->set(Copy);
  }
  remarkDone(PassID::Registers, "Counters", F,
             "its loops compute addresses from their indices, to save the "
             "registers of a counter for each");
  return true;
}

bool gpufix::hideLoopCounters(Module &M, const PassContext &Ctx) {
  // An optimizer that is still to run needs to see the counters.
  if (getVendor(M) != Vendor::NVIDIA || Ctx.IsBeforeLink || isRunAgainLater())
    return false;
  bool Changed = false;
  for (Function &F : M)
    if (F.size() <= MaxBlocks &&
        countInstructions(make_pointer_range(F)) >= MinInstructions &&
        Ctx.tunes(F))
      Changed |= hideCounters(F, Ctx);
  return Changed;
}
