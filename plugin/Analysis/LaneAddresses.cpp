//===- LaneAddresses.cpp - How an address varies over a wave --------------===//

#include "Analysis/LaneAddresses.h"
#include "Analysis/ControlFlow.h"
#include "Analysis/Kernels.h"
#include "Analysis/Origins.h"
#include "Analysis/ValueRanges.h"
#include "Target/AMDGPU.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace gpufix;

static constexpr unsigned MaxLaneSteps = 256;
static constexpr unsigned AddressBits = 32;

namespace {
/// A value, as PerThread[thread] plus a rest that is the same across a wave.
struct LaneValue {
  enum RestTy : uint8_t { NoRest, NonNegativeRest, AnyRest };

  std::vector<APInt> PerThread;
  RestTy Rest = NoRest;
  /// A sum that may have wrapped was widened: only AddressBits are right.
  bool IsLowBitsOnly = false;
};

class LaneEvaluator {
public:
  LaneEvaluator(Instruction &At, unsigned WaveSize,
                std::optional<WorkgroupShape> Shape, bool IsLenient,
                Analyses &AM)
      : At(At), WaveSize(WaveSize), Shape(Shape), IsLenient(IsLenient),
        Threads(Shape ? Shape->threads() : WaveSize), AM(AM),
        SE(AM.get<ScalarEvolutionAnalysis>(*At.getFunction())),
        DT(AM.get<DominatorTreeAnalysis>(*At.getFunction())),
        Cycles(AM.get<CycleAnalysis>(*At.getFunction())),
        Uniformity(AM.get<UniformityInfoAnalysis>(*At.getFunction())) {}

  std::optional<LaneValue> evaluate(Value &V) {
    return SE.isSCEVable(V.getType()) ? evaluate(SE.getSCEV(&V)) : std::nullopt;
  }
  bool hasStride(const LaneValue &V, unsigned Stride) const;
  bool hasValidBase(const LaneValue &V);

private:
  std::optional<LaneValue> evaluate(const SCEV *S);
  std::optional<LaneValue> evaluateLeaf(const SCEVUnknown &Leaf);
  std::optional<LaneValue> evaluateOperation(Instruction &I);
  std::optional<LaneValue> combine(const SCEV *S, LaneValue LHS,
                                   const LaneValue &RHS);
  std::optional<LaneValue> convert(const SCEV *S, LaneValue V);
  bool isUniformLeaf(Value &V);
  bool isUniform(const LaneValue &V) const;

  LaneValue tabulate(function_ref<APInt(unsigned Thread)> Entry) const {
    LaneValue Result;
    for (unsigned Thread = 0; Thread != Threads; ++Thread)
      Result.PerThread.push_back(Entry(Thread));
    return Result;
  }
  LaneValue restOnly(const SCEV *S) const {
    LaneValue Result =
        tabulate([&](unsigned) { return APInt::getZero(getBits(S)); });
    Result.Rest = S->getType()->isPointerTy() || SE.isKnownNonNegative(S)
                      ? LaneValue::NonNegativeRest
                      : LaneValue::AnyRest;
    return Result;
  }
  unsigned getBits(const SCEV *S) const {
    return SE.getTypeSizeInBits(S->getType());
  }

  Instruction &At;
  unsigned WaveSize;
  std::optional<WorkgroupShape> Shape;
  bool IsLenient;
  unsigned Threads;
  unsigned StepsLeft = MaxLaneSteps;
  Analyses &AM;
  ScalarEvolution &SE;
  DominatorTree &DT;
  CycleInfo &Cycles;
  UniformityInfo &Uniformity;
};
} // namespace

bool LaneEvaluator::hasStride(const LaneValue &V, unsigned Stride) const {
  return all_of(seq(Threads), [&](unsigned Thread) {
    unsigned Lane = Thread % WaveSize;
    APInt Distance = V.PerThread[Thread] - V.PerThread[Thread - Lane];
    return Distance.zextOrTrunc(AddressBits) == uint64_t(Lane) * Stride;
  });
}

bool LaneEvaluator::isUniform(const LaneValue &V) const {
  return !V.IsLowBitsOnly && all_of(seq(Threads), [&](unsigned Thread) {
    return V.PerThread[Thread] == V.PerThread[Thread - (Thread % WaveSize)];
  });
}

/// The base is lane 0's address. If that lane is inactive, the base may lie
/// below address 0, and the hardware is not known to wrap around.
bool LaneEvaluator::hasValidBase(const LaneValue &V) {
  if (V.Rest != LaneValue::AnyRest &&
      all_of(V.PerThread, [](const APInt &Offset) {
        return Offset.sextOrTrunc(AddressBits).isNonNegative();
      }))
    return true;
  Function &F = *At.getFunction();
  return isKernel(F) && none_of(F, [&](BasicBlock &BB) {
           return Uniformity.hasDivergentTerminator(BB) &&
                  canReach(*BB.getTerminator(),
                           [&](Instruction &I) { return &I == &At; });
         });
}

bool LaneEvaluator::isUniformLeaf(Value &V) {
  if (IsLenient) {
    auto *Load = dyn_cast<LoadInst>(&V);
    if (Load && isa<AllocaInst>(getObject(*Load->getPointerOperand())))
      return true;
    if (isa<CallBase>(V) && !isa<IntrinsicInst>(V))
      return true;
    if (isa<Argument>(V) && At.getFunction()->isDiscardableIfUnused())
      return true;
  }
  // Lanes may leave a loop on different trips, each with that trip's value.
  if (auto *I = dyn_cast<Instruction>(&V))
    if (const Cycle *Around = Cycles.getCycle(I->getParent()))
      if (!Around->contains(At.getParent()))
        return false;
  return Uniformity.isUniform(&V);
}

std::optional<LaneValue> LaneEvaluator::evaluateLeaf(const SCEVUnknown &Leaf) {
  Value &V = *Leaf.getValue();
  if (amdgpu::isLaneId(V, WaveSize))
    return tabulate([&](unsigned T) { return APInt(32, T % WaveSize); });
  if (std::optional<unsigned> Dim = getThreadIdDim(V); Dim && Shape)
    return tabulate([&](unsigned Thread) {
      for (unsigned Inner = 0; Inner != *Dim; ++Inner)
        Thread /= Shape->Size[Inner];
      return APInt(32, Thread % Shape->Size[*Dim]);
    });

  Value *Origin = &lookThrough(V, &DT);
  if (auto *Cast = dyn_cast<AddrSpaceCastOperator>(&V))
    Origin = Cast->getPointerOperand();
  if (Origin != &V) {
    std::optional<LaneValue> Inner = evaluate(*Origin);
    return Inner ? convert(&Leaf, *Inner) : std::nullopt;
  }
  if (!isUniformLeaf(V))
    return isa<BinaryOperator, ICmpInst, SelectInst>(V)
               ? evaluateOperation(cast<Instruction>(V))
               : std::nullopt;
  LaneValue Result = restOnly(&Leaf);
  if (V.getType()->isIntegerTy() &&
      ValueRanges(AM).getRange(V, At).isAllNonNegative())
    Result.Rest = LaneValue::NonNegativeRest;
  return Result;
}

/// An operation that ScalarEvolution does not model.
std::optional<LaneValue> LaneEvaluator::evaluateOperation(Instruction &I) {
  SmallVector<LaneValue, 3> Operands;
  for (Value *Operand : I.operands()) {
    std::optional<LaneValue> Known = evaluate(*Operand);
    if (!Known)
      return std::nullopt;
    Operands.push_back(std::move(*Known));
  }
  if (any_of(Operands, [](auto &V) { return V.Rest != LaneValue::NoRest; })) {
    if (all_of(Operands, [&](auto &V) { return isUniform(V); }))
      return restOnly(SE.getSCEV(&I));
    return std::nullopt;
  }

  LaneValue Result;
  for (unsigned Thread : seq(Threads)) {
    auto Values =
        map_to_vector(Operands, [&](const LaneValue &V) -> Constant * {
          return ConstantInt::get(I.getContext(), V.PerThread[Thread]);
        });
    auto *Entry = dyn_cast_or_null<ConstantInt>(
        ConstantFoldInstOperands(&I, Values, I.getDataLayout()));
    if (!Entry)
      return std::nullopt;
    Result.PerThread.push_back(Entry->getValue());
  }
  return Result;
}

/// Gives \p V the width of \p S.
std::optional<LaneValue> LaneEvaluator::convert(const SCEV *S, LaneValue V) {
  unsigned From = V.PerThread.front().getBitWidth();
  unsigned To = getBits(S);
  if (V.Rest != LaneValue::NoRest && std::min(From, To) < AddressBits) {
    if (hasStride(V, 0))
      return restOnly(S);
    return std::nullopt;
  }
  V.IsLowBitsOnly =
      To > AddressBits &&
      (V.IsLowBitsOnly ||
       (To > From && V.Rest != LaneValue::NoRest && !isUniform(V)));
  for (APInt &Entry : V.PerThread)
    Entry = isa<SCEVSignExtendExpr>(S) ? Entry.sext(To) : Entry.zextOrTrunc(To);
  return V;
}

static std::optional<APInt> apply(SCEVTypes Operation, const APInt &LHS,
                                  const APInt &RHS) {
  switch (Operation) {
  case scAddExpr:
    return LHS + RHS;
  case scMulExpr:
    return LHS * RHS;
  case scUDivExpr:
    return RHS.isZero() ? std::nullopt : std::optional(LHS.udiv(RHS));
  case scUMinExpr:
    return APIntOps::umin(LHS, RHS);
  case scUMaxExpr:
    return APIntOps::umax(LHS, RHS);
  case scSMinExpr:
    return APIntOps::smin(LHS, RHS);
  case scSMaxExpr:
    return APIntOps::smax(LHS, RHS);
  default:
    return std::nullopt;
  }
}

/// Applies \p S's operation to two of its operands.
std::optional<LaneValue> LaneEvaluator::combine(const SCEV *S, LaneValue LHS,
                                                const LaneValue &RHS) {
  // A rest stays apart through a sum, and through a product with a constant,
  // which ScalarEvolution puts first.
  bool IsScaling = isa<SCEVMulExpr>(S) && LHS.Rest == LaneValue::NoRest &&
                   all_equal(LHS.PerThread);
  LaneValue::RestTy Rest = std::max(LHS.Rest, RHS.Rest);
  if (Rest != LaneValue::NoRest && !isa<SCEVAddExpr>(S) && !IsScaling) {
    if (isUniform(LHS) && isUniform(RHS))
      return restOnly(S);
    return std::nullopt;
  }
  if (Rest != LaneValue::NoRest && IsScaling && LHS.PerThread[0].isNegative())
    Rest = LaneValue::AnyRest;

  for (auto [Left, Right] : zip_equal(LHS.PerThread, RHS.PerThread)) {
    std::optional<APInt> Entry = apply(S->getSCEVType(), Left, Right);
    if (!Entry)
      return std::nullopt;
    Left = *Entry;
  }
  LHS.Rest = Rest;
  LHS.IsLowBitsOnly |= RHS.IsLowBitsOnly;
  return LHS;
}

std::optional<LaneValue> LaneEvaluator::evaluate(const SCEV *S) {
  if (StepsLeft == 0)
    return std::nullopt;
  --StepsLeft;
  if (const auto *Int = dyn_cast<SCEVConstant>(S))
    return tabulate([&](unsigned) { return Int->getAPInt(); });
  if (const auto *Leaf = dyn_cast<SCEVUnknown>(S))
    return evaluateLeaf(*Leaf);
  if (S->operands().empty())
    return std::nullopt;

  std::optional<LaneValue> Result = evaluate(S->operands().front());
  if (Result && isa<SCEVCastExpr>(S))
    return convert(S, *Result);
  const auto *Counter = dyn_cast<SCEVAddRecExpr>(S);
  for (const SCEV *Operand : S->operands().drop_front()) {
    std::optional<LaneValue> Next = Result ? evaluate(Operand) : std::nullopt;
    if (!Next)
      return std::nullopt;
    if (!Counter) {
      Result = combine(S, *Result, *Next);
      continue;
    }
    // The lanes that are still in a loop have all taken the same steps.
    if (!Counter->getLoop()->contains(&At) || !isUniform(*Next))
      return std::nullopt;
    Result->Rest = std::max(Result->Rest, restOnly(Operand).Rest);
  }
  return Result;
}

static bool knowsDivergence(Function &F, Analyses &AM) {
  return AM.get<TargetIRAnalysis>(F).hasBranchDivergence();
}

bool gpufix::hasLaneStride(Value &Address, unsigned Stride, Instruction &At,
                           const GPUTarget &Target, Analyses &AM) {
  Function &F = *At.getFunction();
  if (!knowsDivergence(F, AM))
    return false;
  std::optional<WorkgroupShape> Shape = getWorkgroupShape(F);
  // A partial workgroup has shorter rows, so its lanes get other ids.
  if (Shape && Shape->Size[0] != Shape->threads() && !hasWholeWorkgroups(F))
    Shape.reset();
  LaneEvaluator Lanes(At, Target.waveSize(), Shape,
                      /*IsLenient=*/false, AM);
  std::optional<LaneValue> Found = Lanes.evaluate(Address);
  return Found && Lanes.hasStride(*Found, Stride) &&
         (Stride == 0 || Lanes.hasValidBase(*Found));
}

bool gpufix::seemsToDiverge(Value &Address, Instruction &At,
                            const GPUTarget &Target, Analyses &AM) {
  Function &F = *At.getFunction();
  if (!knowsDivergence(F, AM))
    return false;
  WorkgroupShape OneRow{{getMaxThreads(F, Target), 1, 1}};
  LaneEvaluator Lanes(At, Target.waveSize(),
                      getWorkgroupShape(F).value_or(OneRow),
                      /*IsLenient=*/true, AM);
  std::optional<LaneValue> Found = Lanes.evaluate(Address);
  if (Found)
    return !Lanes.hasStride(*Found, 0);
  return AM.get<UniformityInfoAnalysis>(F).isDivergent(&Address);
}
