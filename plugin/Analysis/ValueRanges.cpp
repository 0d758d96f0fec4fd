//===- ValueRanges.cpp - Bounds on integers and offsets -------------------===//
//
// All arithmetic is ConstantRange's, which wraps as the IR does, so no result
// depends on a no-wrap flag.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ValueRanges.h"
#include "Analysis/Kernels.h"
#include "Analysis/Origins.h"
#include "Support/Compat.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace gpufix;

/// The work that one query may do; past it, a part is taken to be unbounded.
static constexpr unsigned MaxRangeSteps = 256;
static constexpr unsigned OffsetBits = 64;

bool ValueRanges::takeStep() {
  if (StepsLeft == 0)
    return false;
  --StepsLeft;
  return true;
}

ConstantRange ValueRanges::getRange(Value &V, Instruction &At) {
  StepsLeft = MaxRangeSteps;
  return rangeOf(V, At);
}

ConstantRange ValueRanges::getOffsets(Value &Pointer, Value &Root,
                                      Instruction &At) {
  StepsLeft = MaxRangeSteps;
  return offsetsOf(Pointer, Root, At);
}

ConstantRange ValueRanges::rangeOf(Value &V, Instruction &At) {
  if (auto *Int = dyn_cast<ConstantInt>(&V))
    return Int->getValue();
  Function &F = *At.getFunction();
  return rangeOf(AM.get<ScalarEvolutionAnalysis>(F).getSCEV(&V), At)
      .intersectWith(
          AM.get<LazyValueAnalysis>(F).getConstantRange(&V, &At,
                                                        /*UndefAllowed=*/false),
          ConstantRange::Signed);
}

ConstantRange ValueRanges::rangeOf(const SCEV *S, Instruction &At) {
  ConstantRange Own =
      AM.get<ScalarEvolutionAnalysis>(*At.getFunction()).getSignedRange(S);
  if (Own.isSingleElement() || !S->getType()->isIntegerTy() || !takeStep())
    return Own;
  return Own.intersectWith(rangeOfParts(S, At), ConstantRange::Signed);
}

ConstantRange ValueRanges::rangeOfLeaf(Value &V, Instruction &At) {
  Function &F = *At.getFunction();
  ConstantRange Range = AM.get<LazyValueAnalysis>(F).getConstantRange(
      &V, &At, /*UndefAllowed=*/false);
  if (auto *Arg = dyn_cast<Argument>(&V);
      Arg && Assumed.Call && !Assumed.Ranges.contains(Arg))
    Assumed.Ranges.try_emplace(
        Arg, Assumed.InCaller->getRange(
                 *Assumed.Call->getArgOperand(Arg->getArgNo()), *Assumed.Call));
  if (auto Found = Assumed.Ranges.find(&V); Found != Assumed.Ranges.end())
    return Range.intersectWith(Found->second, ConstantRange::Signed);
  if (std::optional<unsigned> Dim = getThreadIdDim(V))
    if (std::optional<WorkgroupShape> Shape = getWorkgroupShape(F))
      return Range.intersectWith({APInt(32, 0), APInt(32, Shape->Size[*Dim])});
  Value &Origin = lookThrough(V, &AM.get<DominatorTreeAnalysis>(F));
  if (&Origin == &V)
    return Range;
  return Range.intersectWith(rangeOf(Origin, cast<Instruction>(V)),
                             ConstantRange::Signed);
}

ConstantRange ValueRanges::rangeOfParts(const SCEV *S, Instruction &At) {
  unsigned Bits = S->getType()->getIntegerBitWidth();
  using Operation =
      ConstantRange (ConstantRange::*)(const ConstantRange &) const;
  auto Fold = [&](Operation Combine) {
    ConstantRange Result = rangeOf(S->operands().front(), At);
    for (const SCEV *Operand : S->operands().drop_front())
      Result = (Result.*Combine)(rangeOf(Operand, At));
    return Result;
  };

  switch (S->getSCEVType()) {
  case scUnknown:
    return rangeOfLeaf(*cast<SCEVUnknown>(S)->getValue(), At);
  case scTruncate:
    return rangeOf(S->operands().front(), At).truncate(Bits);
  case scZeroExtend:
    return rangeOf(S->operands().front(), At).zeroExtend(Bits);
  case scSignExtend:
    return rangeOf(S->operands().front(), At).signExtend(Bits);
  case scAddExpr:
    return Fold(&ConstantRange::add);
  case scMulExpr:
    return Fold(&ConstantRange::multiply);
  case scUDivExpr:
    return Fold(&ConstantRange::udiv);
  case scUMinExpr:
    return Fold(&ConstantRange::umin);
  case scUMaxExpr:
    return Fold(&ConstantRange::umax);
  case scSMinExpr:
    return Fold(&ConstantRange::smin);
  case scSMaxExpr:
    return Fold(&ConstantRange::smax);
  case scAddRecExpr: {
    const auto &Counter = *cast<SCEVAddRecExpr>(S);
    if (!Counter.isAffine())
      break;
    ConstantRange Step = rangeOf(Counter.getOperand(1), At);
    return rangeOf(Counter.getStart(), At)
        .add(Step.multiply(tripsOf(Counter, At)));
  }
  default:
    break;
  }
  return ConstantRange::getFull(Bits);
}

static bool setsInnerLength(const Loop &Outer, ScalarEvolution &SE) {
  return any_of(drop_begin(Outer.getLoopsInPreorder()), [&](const Loop *Inner) {
    const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(Inner);
    return !isa<SCEVCouldNotCompute>(Count) &&
           !SE.isLoopInvariant(Count, &Outer);
  });
}

/// How many steps \p Counter can have taken when \p At runs.
ConstantRange ValueRanges::tripsOf(const SCEVAddRecExpr &Counter,
                                   Instruction &At) {
  Function &F = *At.getFunction();
  auto &SE = AM.get<ScalarEvolutionAnalysis>(F);
  auto &DT = AM.get<DominatorTreeAnalysis>(F);
  const Loop *L = Counter.getLoop();
  unsigned Bits = Counter.getType()->getIntegerBitWidth();

  ConstantRange Trips = ConstantRange::getFull(Bits);
  SmallVector<BasicBlock *, 4> Exits;
  L->getExitingBlocks(Exits);
  for (BasicBlock *Exit : Exits) {
    const SCEV *Count =
        SE.getExitCount(L, Exit, ScalarEvolution::SymbolicMaximum);
    if (isa<SCEVCouldNotCompute>(Count))
      continue;
    APInt Last = rangeOf(Count, At).getUnsignedMax();
    if (Last.getActiveBits() >= Bits)
      continue;
    // The trip that leaves through Exit does not get to what Exit guards.
    bool IsGuarded =
        L->contains(&At) && DT.properlyDominates(Exit, At.getParent());
    APInt End = Last.zextOrTrunc(Bits) + (IsGuarded ? 0 : 1);
    Trips = Trips.intersectWith(ConstantRange(APInt::getZero(Bits), End),
                                ConstantRange::Unsigned);
  }
  if (Assumed.OuterTrip == Assumptions::AnyTrip || Trips.isEmptySet() ||
      Trips.isFullSet() || !setsInnerLength(*L, SE))
    return Trips;
  return Assumed.OuterTrip == Assumptions::FirstTrip ? Trips.getUnsignedMin()
                                                     : Trips.getUnsignedMax();
}

/// ConstantRange::multiply works at twice the width, which is slow.
static ConstantRange scale(const ConstantRange &Index, const APInt &Scale) {
  if (Index.isFullSet() && !Scale.isZero())
    return Index;
  ConstantRange Exact = Index.smul_fast(Scale);
  return Exact.isFullSet() || Index.isSignWrappedSet() ? Index.multiply(Scale)
                                                       : Exact;
}

ConstantRange ValueRanges::offsetsOf(Value &Pointer, Value &Root,
                                     Instruction &At) {
  if (&Pointer == &Root)
    return APInt::getZero(OffsetBits);
  ConstantRange Unknown = ConstantRange::getFull(OffsetBits);
  if (!Pointer.getType()->isPointerTy() || !isa<Instruction>(Pointer) ||
      !takeStep())
    return Unknown;
  Function &F = *At.getFunction();
  auto &I = cast<Instruction>(Pointer);

  if (auto *GEP = dyn_cast<GEPOperator>(&I)) {
    const DataLayout &DL = F.getDataLayout();
    unsigned Bits = DL.getIndexTypeSizeInBits(GEP->getType());
    OffsetTerms Terms;
    APInt Fixed = APInt::getZero(Bits);
    if (!GEP->collectOffset(DL, Bits, Terms, Fixed))
      return Unknown;
    ConstantRange Step(Fixed);
    for (auto &[Index, Scale] : Terms)
      Step = Step.add(scale(rangeOf(*Index, At).sextOrTrunc(Bits), Scale));
    return offsetsOf(*GEP->getPointerOperand(), Root, At)
        .add(Step.sextOrTrunc(OffsetBits));
  }
  if (isa<AddrSpaceCastInst, BitCastInst>(I))
    return offsetsOf(*I.getOperand(0), Root, At);
  if (auto *Select = dyn_cast<SelectInst>(&I))
    return offsetsOf(*Select->getTrueValue(), Root, At)
        .unionWith(offsetsOf(*Select->getFalseValue(), Root, At),
                   ConstantRange::Signed);

  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    auto &SE = AM.get<ScalarEvolutionAnalysis>(F);
    const SCEV *Walk = SE.getSCEV(Phi);
    auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Walk));
    if (Base && Base->getValue() != Phi)
      return offsetsOf(*Base->getValue(), Root, At)
          .add(rangeOf(SE.removePointerBase(Walk), At).sextOrTrunc(OffsetBits));
    // What holds at At says nothing about the values of an earlier trip.
    ConstantRange Any = ConstantRange::getEmpty(OffsetBits);
    for (auto [From, Incoming] : zip(Phi->blocks(), Phi->incoming_values()))
      Any = Any.unionWith(offsetsOf(*Incoming, Root, *From->getTerminator()),
                          ConstantRange::Signed);
    return Any;
  }

  Value &Origin = lookThrough(I, &AM.get<DominatorTreeAnalysis>(F));
  return &Origin == &I ? Unknown : offsetsOf(Origin, Root, I);
}
