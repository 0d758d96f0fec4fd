//===- UnrollForSlots.cpp - Unroll where that frees slots -----------------===//
//
// Registers cannot be indexed, so an array that a loop walks stays in memory
// until the loop is gone. LLVM's unroller stops at a size, whatever it frees.
//
//   for (i = 0; i < 8; ++i) f(x[i]);    =>    f(x0); f(x1); ... f(x7);
//
// A loop can be unrolled in full if its trips are bounded and its body may be
// copied. It is done for a slot when every address in the slot then becomes a
// constant offset, so that SROA is sure to take it.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Analysis/LiveWords.h"
#include "Analysis/SlotUses.h"
#include "Passes/Alloca/Alloca.h"
#include "Support/Compat.h"
#include "Target/RegisterLimit.h"
#include "Transforms/Simplify.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;
using namespace gpufix;

static constexpr unsigned MaxTrips = 256;
/// The most that unrolling adds to one function.
static constexpr UnrollCost MaxCost = {/*Registers=*/160,
                                       /*Instructions=*/8000};
/// The most registers instead, in a function that spills anyway.
static constexpr unsigned MaxSpilledRegisters = 1024;
/// The registers that are left for all else.
static constexpr unsigned OtherRegisters = 32;

namespace {
using LoopSet = SmallSetVector<Loop *, 8>;

struct Candidate {
  AllocaInst *Slot;
  uint64_t Registers = 0;
  /// The offsets, lengths and compared addresses that are not yet constants.
  SmallVector<Use *, 8> Variables = {};
  /// The loops that those depend on.
  LoopSet Loops = {};
};
} // namespace

/// Nothing if \p Slot has a use that no unrolling would let SROA take.
static std::optional<Candidate> findVariables(AllocaInst &Slot) {
  Candidate C = {&Slot};
  // A byte takes a register of its own.
  uint64_t Unit = 4;
  SmallSetVector<Value *, 16> Addresses;
  Addresses.insert(&Slot);
  for (size_t Next = 0; Next != Addresses.size(); ++Next) {
    for (Use &U : Addresses[Next]->uses()) {
      auto &I = *cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(I)) {
        Addresses.insert(&I);
        continue;
      }
      if (getMarkedSlot(I))
        continue;
      if (std::optional<uint64_t> Bytes = getAccessBytes(U))
        Unit = std::clamp<uint64_t>(*Bytes, 1, Unit);
      else if (auto *Mem = dyn_cast<MemIntrinsic>(&I);
               Mem && !Mem->isVolatile())
        C.Variables.push_back(&Mem->getLengthUse());
      else if (isa<ICmpInst>(I))
        C.Variables.push_back(&I.getOperandUse(1 - U.getOperandNo()));
      else
        return std::nullopt;
      if (stripOffsets(*U, Slot.getDataLayout()).first != &Slot)
        C.Variables.push_back(&U);
    }
  }
  if (C.Variables.empty())
    return std::nullopt;
  C.Registers = divideCeil(getSlotBytes(Slot), Unit);
  return C;
}

static bool readsConstant(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || !Load->isSimple())
    return false;
  const auto *Table =
      dyn_cast<GlobalVariable>(getUnderlyingObject(Load->getPointerOperand()));
  return Table && Table->isConstant() && Table->hasDefinitiveInitializer();
}

/// Finds the loops whose counters settle all of \p C's variables, and returns
/// false if something else has a say.
static bool findLoops(Candidate &C, const LoopInfo &Loops) {
  SmallPtrSet<Instruction *, 32> Seen;
  SmallVector<Use *, 32> Worklist(C.Variables.begin(), C.Variables.end());
  while (!Worklist.empty()) {
    Use &U = *Worklist.pop_back_val();
    if (isa<Constant, AllocaInst>(U))
      continue;
    auto *I = dyn_cast<Instruction>(U);
    if (!I)
      return false;
    // After its loop a value depends on which trip was the last.
    Loop *L = Loops.getLoopFor(I->getParent());
    if (L && !L->contains(cast<Instruction>(U.getUser())))
      return false;
    if (!Seen.insert(I).second)
      continue;
    if (isa<PHINode>(I) && L && L->getHeader() == I->getParent())
      C.Loops.insert(L);
    else if (!isa<BinaryOperator, CastInst, CmpInst, SelectInst, FreezeInst,
                  GetElementPtrInst, MinMaxIntrinsic>(I) &&
             !readsConstant(*I))
      return false;
    append_range(Worklist, make_pointer_range(I->operands()));
  }
  return !C.Loops.empty();
}

/// Whether two copies of \p Call could define one label or variable twice.
static bool mayDefineName(const CallBase &Call) {
  const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  if (!Asm)
    return false;
  StringRef Text = StringRef(Asm->getAsmString()).ltrim();
  if (Text.starts_with("{") || Text.starts_with("$("))
    return false;
  static const Regex Directive("(^|[;}\n])[[:space:]]*\\.[a-z]");
  return Text.contains(".reg") || Directive.match(Text) ||
         Text.count(':') != 2 * Text.count("::");
}

static bool hasFewTrips(const Loop &L, ScalarEvolution &SE) {
  unsigned Trips = SE.getSmallConstantMaxTripCount(&L);
  return Trips != 0 && Trips <= MaxTrips;
}

static Refusal whyNotUnrollable(Loop &L, const Candidate &C,
                                ScalarEvolution &SE) {
  if ((hasUnrollTransformation(&L) & TM_Disable) ||
      findOptionMDForLoop(&L, "llvm.loop.unroll.count"))
    return "says how far to unroll it";
  bool IsExact = SE.getSmallConstantTripCount(&L) != 0;
  // A bound past the slot's end comes from the counter's type.
  if (!hasFewTrips(L, SE) ||
      (!IsExact && SE.getSmallConstantMaxTripCount(&L) > C.Registers + 1))
    return "has no small constant bound";
  if (!L.getLoopLatch() || !L.isSafeToClone())
    return "cannot be copied";
  // The time goes there, so the slot costs less than registers and copies do.
  for (Loop *Inner : L)
    if (!hasFewTrips(*Inner, SE) && none_of(C.Variables, [&](Use *U) {
          return Inner->contains(cast<Instruction>(U->getUser()));
        }))
      return "holds a loop of many trips that does not use it";
  for (BasicBlock *BB : L.blocks()) {
    for (Instruction &I : *BB) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (I.getType()->isTokenTy() || (Call && mayDefineName(*Call)))
        return "cannot be copied";
      // Each exit that is copied is one more place for threads to part.
      if (Call && Call->isConvergent() && !Call->isInlineAsm() && !IsExact)
        return "has a convergent operation, and no fixed number of trips";
    }
  }
  return std::nullopt;
}

/// About how many instructions \p I is, once library code has been inlined.
static unsigned getSize(const Instruction &I) {
  constexpr unsigned MathSize = 50;
  static constexpr StringLiteral MathPrefixes[] = {
      "llvm.sin",  "llvm.cos",  "llvm.tan", "llvm.asin", "llvm.acos",
      "llvm.atan", "llvm.pow.", "llvm.exp", "llvm.log"};
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (Callee && Callee->isDeclaration() && Call->arg_size() != 0 &&
      Call->getArgOperand(0)->getType()->isFPOrFPVectorTy() &&
      (!Callee->isIntrinsic() || any_of(MathPrefixes, [&](StringRef Prefix) {
        return Callee->getName().starts_with(Prefix);
      })))
    return MathSize;
  if (I.getOpcode() == Instruction::FRem)
    return MathSize;
  return isa<PHINode, GetElementPtrInst, DbgInfoIntrinsic>(I) ? 0 : 1;
}

/// About how many instructions \p L has once \p Chosen are unrolled.
static uint64_t getSize(const Loop &L, const LoopSet &Chosen,
                        const LoopInfo &Loops, ScalarEvolution &SE) {
  uint64_t Size = 0;
  for (BasicBlock *BB : L.blocks())
    if (Loops.getLoopFor(BB) == &L)
      for (const Instruction &I : *BB)
        Size += getSize(I);
  for (const Loop *Inner : L)
    Size = SaturatingAdd(Size, getSize(*Inner, Chosen, Loops, SE));
  if (!is_contained(Chosen, &L))
    return Size;
  uint64_t Trips = SE.getSmallConstantMaxTripCount(&L);
  // A length that follows an outer counter is half its most, on average. All
  // trips are copied at first, so only two levels of a nest get that discount.
  const SCEV *Length = SE.getSymbolicMaxBackedgeTakenCount(&L);
  if (!isa<SCEVCouldNotCompute>(Length) &&
      all_of(L, [](const Loop *Inner) { return Inner->isInnermost(); }) &&
      SCEVExprContains(Length, [&](const SCEV *S) {
        const auto *Counter = dyn_cast<SCEVAddRecExpr>(S);
        return Counter && is_contained(Chosen, Counter->getLoop());
      }))
    Trips = Trips / 2 + 1;
  return SaturatingMultiply(Size, Trips);
}

/// What it takes to unroll \p Chosen. A candidate that one of them walks counts
/// even if it stays, since LLVM then holds its elements in registers as well.
static UnrollCost getCost(const LoopSet &Chosen, ArrayRef<Candidate> Candidates,
                          const LoopInfo &Loops, ScalarEvolution &SE) {
  UnrollCost Cost = {};
  for (const Candidate &C : Candidates)
    if (any_of(C.Loops, [&](Loop *L) { return Chosen.contains(L); }))
      Cost.Registers = SaturatingAdd(Cost.Registers, C.Registers);
  for (const Loop *L : Loops)
    if (any_of(Chosen, [&](Loop *Inner) { return L->contains(Inner); }))
      Cost.Instructions =
          SaturatingAdd(Cost.Instructions, getSize(*L, Chosen, Loops, SE) -
                                               getSize(*L, {}, Loops, SE));
  return Cost;
}

static uint64_t getRegisterBudget(Function &F, ArrayRef<Candidate> Candidates) {
  // A function that spills anyway has no occupancy to lose. What it loads from
  // a slot it spills a second time, and only spills share their bytes. But a
  // spill takes a whole word.
  if (getVendor(*F.getParent()) == Vendor::NVIDIA &&
      all_of(Candidates,
             [](const Candidate &C) {
               return C.Registers * 4 <= getSlotBytes(*C.Slot);
             }) &&
      countMostLiveWords(F) > MaxThreadRegisters)
    return MaxSpilledRegisters;
  unsigned Limit = getRegisterLimit(F, getMaxThreads(F, *GPUTarget::get(F)));
  return std::min<uint64_t>(MaxCost.Registers,
                            Limit - std::min(Limit / 2, OtherRegisters));
}

static void unroll(const LoopSet &Chosen, Function &F, Analyses &AM) {
  auto &Loops = AM.get<LoopAnalysis>(F);
  auto &SE = AM.get<ScalarEvolutionAnalysis>(F);
  auto &DT = AM.get<DominatorTreeAnalysis>(F);
  auto &AC = AM.get<AssumptionAnalysis>(F);
  OptimizationRemarkEmitter Remarks(&F, nullptr);
  // Inner loops go first, so that no copy of one is left behind.
  SmallVector<std::pair<Loop *, unsigned>, 8> Order;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (Chosen.contains(L))
      Order.emplace_back(L, SE.getSmallConstantMaxTripCount(L));
  for (auto [L, Trips] : reverse(Order)) {
    simplifyLoop(L->getOutermostLoop(), &DT, &Loops, &SE, &AC, nullptr,
                 /*PreserveLCSSA=*/false);
    formLCSSARecursively(*L->getOutermostLoop(), DT, &Loops, &SE);
    UnrollLoopOptions Options = {};
    Options.Count = Trips;
    UnrollLoop(L, Options, &Loops, &SE, &DT, &AC, &AM.get<TargetIRAnalysis>(F),
               &Remarks, /*PreserveLCSSA=*/true);
  }
  AM.invalidate(F);
  foldBranches(F, AM);
}

bool gpufix::unrollForSlots(Function &F, Analyses &AM, UnrollCost &Spent) {
  if (F.hasOptSize())
    return false;
  SmallVector<Candidate, 4> Candidates;
  for (AllocaInst *Slot : getStaticSlots(F))
    if (std::optional<Candidate> C = findVariables(*Slot);
        C && findLoops(*C, AM.get<LoopAnalysis>(F)))
      Candidates.push_back(std::move(*C));
  if (Candidates.empty())
    return false;
  sort(Candidates, [](const Candidate &A, const Candidate &B) {
    return A.Registers != B.Registers ? A.Registers < B.Registers
                                      : A.Slot->comesBefore(B.Slot);
  });

  auto &Loops = AM.get<LoopAnalysis>(F);
  auto &SE = AM.get<ScalarEvolutionAnalysis>(F);
  UnrollCost Budget = {getRegisterBudget(F, Candidates), MaxCost.Instructions};
  Budget.Registers -= std::min(Budget.Registers, Spent.Registers);
  Budget.Instructions -= std::min(Budget.Instructions, Spent.Instructions);
  LoopSet Chosen;
  UnrollCost Total = {};
  auto Choose = [&](const Candidate &C) -> Refusal {
    static constexpr StringLiteral TooCostly =
        "unrolling its loops would cost too much code or too many registers";
    if (C.Registers > Budget.Registers)
      return TooCostly.str();
    for (Loop *L : C.Loops)
      if (Refusal Why = whyNotUnrollable(*L, C, SE))
        return "a loop over it " + *Why;
    LoopSet Wider = Chosen;
    Wider.set_union(C.Loops);
    UnrollCost Cost = getCost(Wider, Candidates, Loops, SE);
    if (Cost.Registers > Budget.Registers ||
        Cost.Instructions > Budget.Instructions)
      return TooCostly.str();
    Chosen = std::move(Wider);
    Total = Cost;
    return std::nullopt;
  };
  for (const Candidate &C : Candidates) {
    if (Refusal Why = Choose(C))
      remarkMissed(PassID::Alloca, "NotUnrolled", *C.Slot,
                   describe(*C.Slot) + " stays in memory: " + *Why);
    else
      remarkDone(PassID::Alloca, "Unrolled", *C.Slot,
                 "unrolled the loops over " + describe(*C.Slot) +
                     ", so that it becomes registers");
  }
  if (Chosen.empty())
    return false;
  Spent.Registers += Total.Registers;
  Spent.Instructions += Total.Instructions;
  unroll(Chosen, F, AM);
  return true;
}
