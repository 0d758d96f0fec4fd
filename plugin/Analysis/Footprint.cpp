//===- Footprint.cpp - Which bytes of an object are touched ---------------===//

#include "Analysis/Footprint.h"
#include "Analysis/PointerUses.h"
#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

/// The calls followed for one object, however they nest.
static constexpr unsigned MaxCalls = 64;

static ConstantRange exactly(uint64_t Bytes) { return APInt(64, Bytes); }

ConstantRange Extent::ends() const {
  return Offsets.signExtend(EndBits).add(Sizes.zeroExtend(EndBits));
}

bool Extent::isSurelyWithin(const APInt &Bytes) const {
  return Offsets.isAllNonNegative() && ends().getSignedMax().sle(Bytes);
}

bool Extent::isSurelyOutside(const APInt &Bytes) const {
  return Offsets.isAllNegative() ||
         (!Offsets.isSignWrappedSet() && ends().getSignedMin().sgt(Bytes));
}

static ConstantRange getSizes(const PointerAccess &Access,
                              ValueRanges &Ranges) {
  Instruction &I = Access.instruction();
  if (auto *Mem = dyn_cast<MemIntrinsic>(&I))
    return Ranges.getRange(*Mem->getLength(), I).zextOrTrunc(64);
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    unsigned ArgNo = Call->getArgOperandNo(Access.Operand);
    if (Type *Ty = Call->getParamByValType(ArgNo))
      return exactly(I.getDataLayout().getTypeAllocSize(Ty));
  } else if (LocationSize Size = MemoryLocation::get(&I).Size;
             Size.hasValue() && !Size.isScalable()) {
    return exactly(Size.getValue());
  }
  return ConstantRange::getFull(64);
}

namespace {
class Measurer {
public:
  Measurer(Analyses &AM, unsigned MaxDepth) : AM(AM), MaxDepth(MaxDepth) {}

  /// \p Root is \p Shift bytes into the object.
  void measure(Value &Root, const ConstantRange &Shift,
               const ValueRanges::Assumptions &Assumed, unsigned Depth,
               bool IsLocal);

  Footprint Result;

private:
  void measureCallee(const PointerAccess &Access, const ConstantRange &Offsets,
                     ValueRanges &Ranges, unsigned Depth, bool IsLocal);
  void add(const Extent &Run) {
    // An empty range means that the instruction cannot run.
    if (!Run.Offsets.isEmptySet() && !Run.Sizes.isEmptySet())
      Result.Extents.push_back(Run);
  }
  void markIncomplete(const Refusal &Why) {
    if (!Result.WhyIncomplete)
      Result.WhyIncomplete = Why;
  }

  Analyses &AM;
  unsigned MaxDepth;
  unsigned CallsLeft = MaxCalls;
};
} // namespace

void Measurer::measure(Value &Root, const ConstantRange &Shift,
                       const ValueRanges::Assumptions &Assumed, unsigned Depth,
                       bool IsLocal) {
  PointerUses Uses(Root, PointerUses::Scope::Function);
  markIncomplete(Uses.whyEscapes());
  ValueRanges Ranges(AM, Assumed);
  auto IsLocalAt = [&](Instruction &I) {
    return IsLocal && (Depth == 0 || I.getParent()->isEntryBlock());
  };

  for (Value *Address : Uses.addresses())
    if (auto *GEP = dyn_cast<GetElementPtrInst>(Address))
      add({GEP, Ranges.getOffsets(*GEP, Root, *GEP).add(Shift), exactly(0),
           IsLocalAt(*GEP)});

  for (const PointerAccess &Access : Uses.accesses()) {
    Instruction &I = Access.instruction();
    ConstantRange Offsets =
        Ranges.getOffsets(*Access.Operand->get(), Root, I).add(Shift);
    if (Access.Kind == PointerAccess::Passed)
      measureCallee(Access, Offsets, Ranges, Depth, IsLocalAt(I));
    else
      add({&I, Offsets, getSizes(Access, Ranges), IsLocalAt(I)});
  }
}

void Measurer::measureCallee(const PointerAccess &Access,
                             const ConstantRange &Offsets, ValueRanges &Ranges,
                             unsigned Depth, bool IsLocal) {
  auto &Call = cast<CallBase>(Access.instruction());
  Function &Callee = *Call.getCalledFunction();
  Argument &Arg = *Callee.getArg(Call.getArgOperandNo(Access.Operand));
  // LLVM may load whatever an attribute says is there.
  uint64_t Promised = 0;
  for (AttributeSet Attrs :
       {Arg.getAttributes(), Call.getParamAttributes(Arg.getArgNo())})
    Promised = std::max({Promised, Attrs.getDereferenceableBytes(),
                         Attrs.getDereferenceableOrNullBytes()});
  if (Type *Ty = Arg.getPointeeInMemoryValueType())
    Promised = std::max<uint64_t>(Promised,
                                  Callee.getDataLayout().getTypeAllocSize(Ty));
  add({&Call, Offsets, exactly(Promised), /*IsLocal=*/false});

  if (Depth == MaxDepth || CallsLeft == 0)
    return markIncomplete("its address passes through too many calls");
  --CallsLeft;
  ValueRanges::Assumptions Arguments;
  for (Argument &Other : Callee.args())
    if (Other.getType()->isIntegerTy())
      Arguments.try_emplace(
          &Other, Ranges.getRange(*Call.getArgOperand(Other.getArgNo()), Call));
  measure(Arg, Offsets, Arguments, Depth + 1, IsLocal);
}

Footprint Footprint::measure(AllocaInst &Slot, Analyses &AM, unsigned CallDepth,
                             const ValueRanges::Assumptions &Assumed) {
  Measurer Walk(AM, CallDepth);
  Walk.measure(Slot, exactly(0), Assumed, 0, true);
  return std::move(Walk.Result);
}
