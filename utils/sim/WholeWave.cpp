//===- WholeWave.cpp - AMD's whole-wave mode ------------------------------===//
//
// What lies between llvm.amdgcn.set.inactive and llvm.amdgcn.strict.wwm runs in
// every lane, even in one that has no thread. So at strict.wwm one thread
// computes that expression again for the whole wave. Any other value that the
// expression uses is garbage in the inactive lanes, unless it is a constant.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Translator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace gpufix::sim;

namespace {
using LaneValues = std::array<uint64_t, 64>;
} // namespace

static Intrinsic::ID intrinsicOf(const Value *V) {
  const auto *Call = dyn_cast<IntrinsicInst>(V);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

static User::const_op_range inputsOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call ? Call->args() : I.operands();
}

static std::optional<Fold> foldOf(const Instruction &I) {
  static const std::map<unsigned, Fold> ByOpcode = {
      {Instruction::Add, Fold::Add},
      {Instruction::FAdd, Fold::Add},
      {Instruction::And, Fold::And},
      {Instruction::Or, Fold::Or},
      {Instruction::Xor, Fold::Xor}};
  static const std::map<unsigned, Fold> ByIntrinsic = {
      {Intrinsic::smin, Fold::Min},   {Intrinsic::smax, Fold::Max},
      {Intrinsic::umin, Fold::UMin},  {Intrinsic::umax, Fold::UMax},
      {Intrinsic::minnum, Fold::Min}, {Intrinsic::maxnum, Fold::Max}};
  const auto &Table = intrinsicOf(&I) ? ByIntrinsic : ByOpcode;
  auto Found = Table.find(intrinsicOf(&I) ? intrinsicOf(&I) : I.getOpcode());
  if (Found == Table.end() || I.getType()->isVectorTy())
    return std::nullopt;
  return Found->second;
}

/// One lane's result of an instruction that involves no other lane.
static std::optional<uint64_t> computeInLane(const Instruction &I,
                                             function_ref<uint64_t(int)> In) {
  unsigned Bits = I.getType()->getScalarSizeInBits();
  uint64_t Ones = maskTrailingOnes<uint64_t>(Bits);
  if (std::optional<Fold> How = foldOf(I))
    return foldValues(*How, I, In(0), In(1)) & Ones;
  bool IsScalar = !I.getType()->isVectorTy();
  switch (I.getOpcode()) {
  case Instruction::BitCast:
  case Instruction::Freeze:
    return In(0);
  case Instruction::ExtractElement:
    return In(0) >> (In(1) * Bits % 64) & Ones;
  case Instruction::InsertElement: {
    unsigned Place = In(2) * Bits % 64;
    return (In(0) & ~(Ones << Place)) | In(1) << Place;
  }
  case Instruction::Trunc:
  case Instruction::ZExt:
    return IsScalar ? std::optional(In(0) & Ones) : std::nullopt;
  case Instruction::Shl:
    return IsScalar ? std::optional(In(0) << In(1) % 64 & Ones) : std::nullopt;
  case Instruction::LShr:
    return IsScalar ? std::optional(In(0) >> In(1) % 64) : std::nullopt;
  default:
    return std::nullopt;
  }
}

/// Runs a lane instruction on stand-ins for all the lanes.
static void exchangeInWholeWave(Machine &M, const Site::Step &Step,
                                MutableArrayRef<LaneValues> Values,
                                LaneValues &Result) {
  static std::array<Thread, 64> Lanes;
  static std::array<std::array<uint64_t, 8>, 64> Words;
  static Wave Whole;
  Whole.Lanes = Lanes.data();
  Whole.IsWhole = true;
  for (auto [Index, Lane, Own] : enumerate(Lanes, Words)) {
    Own = {};
    for (auto [Position, Input] : enumerate(Step.Inputs))
      Own[Position] = Values[Input][Index];
    Lane.Lane = Index;
    Lane.Home = &Whole;
    Lane.At = Step.Exchange;
    Lane.Words = Own.data();
  }
  for (Thread &Lane : Lanes)
    Step.Exchange->Op->Run(M, Lane);
  for (auto [Value, Lane] : zip(Result, Lanes))
    Value = *Lane.result() &
            maskTrailingOnes<uint64_t>(8 * Step.Exchange->ResultBytes);
}

/// The values are numbered: first the site's operands, and then its steps.
static void leaveWholeWave(Machine &M, Thread &T) {
  uint64_t Active = M.converge(T);
  if (!Active)
    return;
  static std::vector<LaneValues> Values;
  Values.clear();
  for (auto [Index, Leaf] : enumerate(T.At->Operands))
    for (auto [Lane, Value] : enumerate(Values.emplace_back()))
      Value = hasLane(Active, Lane) ? T.Home->Lanes[Lane].arg(Index)
              : Leaf.IsConstant
                  ? T.arg(Index)
                  : M.Garbage.next() & maskTrailingOnes<uint64_t>(Leaf.Bits);

  for (const Site::Step &Step : T.At->Steps) {
    LaneValues &Result = Values.emplace_back();
    if (intrinsicOf(Step.Source) == Intrinsic::amdgcn_set_inactive) {
      for (auto [Lane, Value] : enumerate(Result))
        Value = Values[Step.Inputs[!hasLane(Active, Lane)]][Lane];
    } else if (Step.Exchange) {
      exchangeInWholeWave(M, Step, Values, Result);
    } else {
      for (unsigned Lane : seq(M.chip().WaveSize))
        Result[Lane] = computeInLane(*Step.Source, [&](int Input) {
                         return Values[Step.Inputs[Input]][Lane];
                       }).value_or(0);
    }
  }
  forEachLane(T, Active,
              [&](Thread &To) { To.setResult(Values.back()[To.Lane]); });
}

static void keepActiveValue(Machine &, Thread &T) {
  std::copy_n(T.words(0), divideCeil(T.At->ResultBytes, 8), T.result());
}

/// The instructions on the ways from a set.inactive to \p End, in their order.
static SmallSetVector<const Value *, 16> findWholeWave(const CallInst &End) {
  SmallPtrSet<const Value *, 16> Reached;
  for (const Instruction &I : *End.getParent())
    if (intrinsicOf(&I) == Intrinsic::amdgcn_set_inactive ||
        (intrinsicOf(&I) != Intrinsic::amdgcn_strict_wwm &&
         any_of(I.operands(), [&](Value *V) { return Reached.contains(V); })))
      Reached.insert(&I);
  SmallPtrSet<const Value *, 16> Needed = {End.getArgOperand(0)};
  SmallVector<const Value *> Backwards;
  for (const Instruction &I : reverse(*End.getParent())) {
    if (!Needed.contains(&I) || !Reached.contains(&I))
      continue;
    Backwards.push_back(&I);
    if (intrinsicOf(&I) != Intrinsic::amdgcn_set_inactive)
      Needed.insert(I.value_op_begin(), I.value_op_end());
  }
  return {Backwards.rbegin(), Backwards.rend()};
}

Value *Translator::translateWholeWave(const CallInst &End) {
  SmallSetVector<const Value *, 16> Inside = findWholeWave(End), Leaves;
  if (Inside.empty()) {
    unsupported("llvm.amdgcn.strict.wwm without a set.inactive in its block");
    return nullptr;
  }
  for (const Value *V : Inside)
    for (const Value *Input : inputsOf(*cast<Instruction>(V)))
      if (!Inside.contains(Input))
        Leaves.insert(Input);
  SmallVector<const Value *> Numbered(Leaves.getArrayRef());
  append_range(Numbered, Inside);

  Site &S = newSite("llvm.amdgcn.strict.wwm");
  for (const Value *V : Inside) {
    Site::Step &Step = S.Steps.emplace_back();
    Step.Source = cast<Instruction>(V);
    bool Fits = Layout.getTypeSizeInBits(V->getType()) <= 64;
    for (const Value *Input : inputsOf(*Step.Source)) {
      Step.Inputs.push_back(find(Numbered, Input) - Numbered.begin());
      Fits &= Layout.getTypeSizeInBits(Input->getType()) <= 64;
    }
    const Operation *Op =
        intrinsicOf(V) ? findOperation(Intrinsic::getBaseName(intrinsicOf(V)))
                       : nullptr;
    if (Op && dependsOnWidth(*Op))
      Step.Exchange = &*find_if(reverse(P.Sites), [&](const Site &Earlier) {
        return Earlier.Source == V && Earlier.Op == Op;
      });
    if (!Fits ||
        !(Step.Exchange || computeInLane(*Step.Source, [](int) { return 0; })))
      unsupported(Twine("this '") + Step.Source->getOpcodeName() +
                  "' in whole-wave mode");
  }
  SmallVector<Operand> Operands;
  for (const Value *Leaf : Leaves)
    Operands.push_back(operand(Leaf));
  Value *Result = emitOperation(S, Operands, End.getType());
  for (auto [Info, Leaf] : zip(S.Operands, Leaves))
    Info.IsConstant = isa<Constant>(Leaf);
  return Result;
}

ArrayRef<Operation> gpufix::sim::wholeWaveOperations() {
  static constexpr Operation Table[] = {
      {"llvm.amdgcn.set.inactive", keepActiveValue},
      {"llvm.amdgcn.strict.wwm", leaveWholeWave},
  };
  return Table;
}
