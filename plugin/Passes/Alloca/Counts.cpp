//===- Counts.cpp - Counts that are sizes in bytes ------------------------===//
//
// An alloca takes a number of elements, and some producers give it bytes:
//
//   alloca float, i64 ptrtoint (ptr getelementptr (float, ptr null, i32 576))
//     =>  alloca float, i64 576
//
// This repair rests on the pattern, a size of the allocated type itself, and
// holds back if an access is known to reach past the repaired end.
//
// Once the size has been folded to a number the pattern is gone, so the slot
// shrinks by the same factor only if every access is proved to stay inside.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Footprint.h"
#include "Analysis/Origins.h"
#include "Passes/Alloca/Alloca.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace gpufix;

/// On a slot whose count is in elements for certain, so that no later run
/// divides it again.
static constexpr StringLiteral RepairedMetadata = "gpufix.count";

/// A smaller slot shrinks only if its accesses end just where the fault says.
static constexpr uint64_t WorthShrinkingBytes = 512;

/// The value given to each unknown in a run-time count, to compare accesses
/// with the end.
static constexpr uint64_t SampleExtent = 1023;

static APInt toBytes(const APInt &Count, uint64_t ElementBytes) {
  return Count.zextOrTrunc(Extent::EndBits) * ElementBytes;
}

/// 0 for types that the fault does not change.
static uint64_t getElementBytes(Type &Element, const DataLayout &DL) {
  TypeSize Size = DL.getTypeAllocSize(&Element);
  return Size.isScalable() || Size.getFixedValue() < 2 ? 0
                                                       : Size.getFixedValue();
}

static void markRepaired(AllocaInst &Slot) {
  Slot.setMetadata(RepairedMetadata, MDNode::get(Slot.getContext(), {}));
}

/// The number of elements whose size \p Slot has as its count, or null.
static Value *getIntendedCount(AllocaInst &Slot) {
  Value *Bytes = Slot.getArraySize();
  while (isa<ZExtInst, SExtInst, TruncInst>(Bytes))
    Bytes = cast<CastInst>(Bytes)->getOperand(0);
  auto CountIn = [&](Value *V) {
    std::optional<SizeOf> Size = SizeOf::match(*V);
    return Size && Size->Element == Slot.getAllocatedType() ? Size->Count
                                                            : nullptr;
  };
  if (Value *Count = CountIn(Bytes))
    return Count;

  // The same size, spelled n * sizeof(T).
  auto *Product = dyn_cast<BinaryOperator>(Bytes);
  if (!Product || Product->getOpcode() != Instruction::Mul)
    return nullptr;
  for (unsigned Side : {0, 1})
    if (auto *One =
            dyn_cast_or_null<ConstantInt>(CountIn(Product->getOperand(Side)));
        One && One->isOne())
      return Product->getOperand(1 - Side);
  return nullptr;
}

static ValueRanges::Assumptions sampleUnknowns(Value &Count, AllocaInst &Slot,
                                               Analyses &AM) {
  ValueRanges::Assumptions Samples;
  if (isa<ConstantInt>(Count))
    return Samples;
  auto &SE = AM.get<ScalarEvolutionAnalysis>(*Slot.getFunction());
  SCEVExprContains(SE.getSCEV(&Count), [&](const SCEV *Part) {
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    if (Leaf && Leaf->getType()->isIntegerTy()) {
      APInt Max =
          ValueRanges(AM).getRange(*Leaf->getValue(), Slot).getSignedMax();
      Samples.try_emplace(
          Leaf->getValue(),
          Max.sgt(SampleExtent) ? APInt(Max.getBitWidth(), SampleExtent) : Max);
    }
    return false;
  });
  return Samples;
}

/// An instruction that shows the slot to be used past \p Count elements.
static Instruction *findUsePastEnd(AllocaInst &Slot, Value &Count,
                                   uint64_t ElementBytes, Analyses &AM) {
  ValueRanges::Assumptions Samples = sampleUnknowns(Count, Slot, AM);
  APInt Elements =
      ValueRanges(AM, Samples).getRange(Count, Slot).getUnsignedMax();
  APInt Repaired = toBytes(Elements, ElementBytes);
  APInt Original = Repaired * ElementBytes;
  for (const Extent &Run :
       Footprint::measure(Slot, AM, Footprint::MaxCallDepth, Samples).Extents) {
    // Bounds that fit the slot as it is were meant; wider ones say nothing.
    bool ReachesPast =
        Run.isSurelyWithin(Original) && !Run.isSurelyWithin(Repaired);
    if (ReachesPast ||
        (Run.isSurelyOutside(Repaired) && !Run.Offsets.isAllNegative()))
      return Run.I;
  }
  return nullptr;
}

bool gpufix::repairCounts(Function &F, Analyses &AM) {
  SmallVector<std::pair<AllocaInst *, Value *>, 4> Repairs;
  for (Instruction &I : instructions(F)) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    Value *Count = Slot ? getIntendedCount(*Slot) : nullptr;
    if (!Count || Slot->hasMetadata(RepairedMetadata))
      continue;
    uint64_t ElementBytes =
        getElementBytes(*Slot->getAllocatedType(), F.getDataLayout());
    if (ElementBytes == 0)
      continue;
    if (Instruction *Past = findUsePastEnd(*Slot, *Count, ElementBytes, AM))
      remarkMissed(PassID::Alloca, "CountKept", I,
                   "the count of " + describe(I) +
                       " looks like a size in bytes, but " + describe(*Past) +
                       " reaches past that size");
    else
      Repairs.emplace_back(Slot, Count);
  }

  SmallVector<WeakTrackingVH, 4> Unused;
  for (auto [Slot, Count] : Repairs) {
    remarkDone(PassID::Alloca, "CountRepaired", *Slot,
               "the count of " + describe(*Slot) +
                   " was a size in bytes; made it a number of elements");
    Value *Bytes = Slot->getArraySize();
    Slot->setOperand(
        0, IRBuilder<>(Slot).CreateSExtOrTrunc(Count, Bytes->getType()));
    markRepaired(*Slot);
    if (isa<Instruction>(Bytes))
      Unused.emplace_back(Bytes);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
  if (!Repairs.empty())
    AM.invalidate(F);
  return !Repairs.empty();
}

namespace {
/// A slot of a fixed size, as `alloca T, N` or as `alloca [N x T]`.
struct FixedSlot {
  AllocaInst *Slot;
  Type *Element;
  uint64_t Count;

  static std::optional<FixedSlot> match(AllocaInst &Slot) {
    std::optional<int64_t> Count =
        getConstant(*Slot.getArraySize(), Slot.getDataLayout());
    if (!Count || *Count < 0 || Slot.getAllocatedType()->isScalableTy())
      return std::nullopt;
    if (auto *Array = dyn_cast<ArrayType>(Slot.getAllocatedType());
        Array && !Slot.isArrayAllocation())
      return FixedSlot{&Slot, Array->getElementType(), Array->getNumElements()};
    return FixedSlot{&Slot, Slot.getAllocatedType(), uint64_t(*Count)};
  }

  APInt bytes() const {
    return toBytes(APInt(64, Count),
                   Slot->getDataLayout().getTypeAllocSize(Element));
  }
};
} // namespace

static void warnIfOutside(const FixedSlot &Fixed, const Footprint &Touched) {
  for (const Extent &Run : Touched.Extents)
    if (Run.IsLocal && !Run.Sizes.getUnsignedMin().isZero() &&
        Run.isSurelyOutside(Fixed.bytes()))
      reportWarning(*Run.I,
                    describe(*Run.I) + " at byte " +
                        Twine(Run.Offsets.getSignedMin().getSExtValue()) +
                        " is out of range for " + describe(*Fixed.Slot) +
                        ", which has " +
                        Twine(Fixed.bytes().getLimitedValue()) + " bytes");
}

/// The slot that the fault would have grown into \p Fixed, if that is enough.
static std::optional<FixedSlot> findSmaller(const FixedSlot &Fixed,
                                            const Footprint &Touched) {
  uint64_t ElementBytes =
      getElementBytes(*Fixed.Element, Fixed.Slot->getDataLayout());
  if (ElementBytes == 0 || Fixed.Count == 0 ||
      Fixed.Count % ElementBytes != 0 || Touched.WhyIncomplete ||
      Fixed.Slot->hasMetadata(RepairedMetadata) ||
      !isa<ConstantInt>(Fixed.Slot->getArraySize()) ||
      Fixed.Slot->isUsedWithInAlloca())
    return std::nullopt;

  FixedSlot Smaller{Fixed.Slot, Fixed.Element, Fixed.Count / ElementBytes};
  APInt Bytes = Smaller.bytes();
  if (!all_of(Touched.Extents,
              [&](const Extent &Run) { return Run.isSurelyWithin(Bytes); }))
    return std::nullopt;
  bool FitsExactly =
      Smaller.Count > 1 && any_of(Touched.Extents, [&](const Extent &Run) {
        return Run.ends().getSignedMax() == Bytes;
      });
  if (FitsExactly || Fixed.bytes().uge(WorthShrinkingBytes))
    return Smaller;
  return std::nullopt;
}

static void shrinkTo(const FixedSlot &Smaller) {
  AllocaInst &Slot = *Smaller.Slot;
  remarkDone(PassID::Alloca, "Shrunk", Slot,
             "shrank " + describe(Slot) + " to " + Twine(Smaller.Count) +
                 " elements, which hold every access");
  if (Slot.isArrayAllocation())
    Slot.setOperand(
        0, ConstantInt::get(Slot.getArraySize()->getType(), Smaller.Count));
  else
    Slot.setAllocatedType(ArrayType::get(Smaller.Element, Smaller.Count));
  markRepaired(Slot);
}

bool gpufix::checkExtents(Function &F, Analyses &AM, bool Shrink) {
  SmallVector<FixedSlot, 4> Shrinks;
  for (Instruction &I : instructions(F)) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    if (!Slot || isAllocaPromotable(Slot))
      continue;
    std::optional<FixedSlot> Fixed = FixedSlot::match(*Slot);
    if (!Fixed)
      continue;
    // Following every C++ object into its methods would cost more than it
    // finds.
    Footprint Touched = Footprint::measure(
        *Slot, AM, Fixed->Count == 1 ? 0 : Footprint::MaxCallDepth);
    warnIfOutside(*Fixed, Touched);
    if (std::optional<FixedSlot> Smaller = findSmaller(*Fixed, Touched);
        Smaller && Shrink)
      Shrinks.push_back(*Smaller);
  }
  for_each(Shrinks, shrinkTo);
  if (!Shrinks.empty())
    AM.invalidate(F);
  return !Shrinks.empty();
}
