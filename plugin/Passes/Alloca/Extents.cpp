//===- Extents.cpp - Compare slots with their accesses --------------------===//
//
// Once a size in bytes has been folded to a number, nothing shows that it was
// given as a count. The slot then shrinks by the size of its element
//
//   alloca [2304 x float]    =>    alloca [576 x float]
//
// only if every access, and every address computed, is proved to stay inside.
//
// A slot under WorthShrinkingBytes shrinks only if its accesses end exactly at
// the new end.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Footprint.h"
#include "Analysis/Origins.h"
#include "Analysis/SlotMemo.h"
#include "Passes/Alloca/Alloca.h"
#include "Support/Marks.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace gpufix;

/// A smaller slot shrinks only if its accesses end just where the fault says.
static constexpr uint64_t WorthShrinkingBytes = 512;

static constexpr unsigned MaxConditionDepth = 4;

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

  /// Following every C++ object into its methods would cost more than it finds.
  unsigned callDepth() const {
    return Count == 1 ? 0 : Footprint::MaxCallDepth;
  }

  APInt bytes() const {
    return toBytes(APInt(64, Count),
                   Slot->getDataLayout().getTypeAllocSize(Element));
  }
};
} // namespace

/// Whether \p V is computed from a constant that the code keeps in a variable.
static bool restsOnConstantVariable(Value &V, unsigned Depth = 0) {
  auto *I = dyn_cast<Instruction>(&V);
  if (!I || Depth == MaxConditionDepth)
    return false;
  return getConstant(V, I->getDataLayout()) ||
         any_of(I->operands(), [&](Value *Operand) {
           return Operand->getType()->isIntegerTy() &&
                  restsOnConstantVariable(*Operand, Depth + 1);
         });
}

static bool isLongStep(Value *V) {
  using namespace PatternMatch;
  const APInt *Step = nullptr;
  return match(V, m_Add(m_Value(), m_APInt(Step))) && Step->abs().ugt(1);
}

/// Whether \p I may be in a branch that the optimizer has yet to find dead.
static bool mayBeDead(Instruction &I, Analyses &AM) {
  DomTreeNode *Node =
      AM.get<DominatorTreeAnalysis>(*I.getFunction()).getNode(I.getParent());
  if (!Node)
    return true;
  // The unroller copies a body for more trips than the loop ever has.
  for (DomTreeNode *Above = Node; Above; Above = Above->getIDom())
    for (PHINode &Counter : Above->getBlock()->phis())
      if (any_of(Counter.incoming_values(), isLongStep))
        return true;
  while ((Node = Node->getIDom())) {
    Instruction *Branch = Node->getBlock()->getTerminator();
    if (isa<BranchInst, SwitchInst>(Branch) && Branch->getNumSuccessors() > 1 &&
        (isa<Constant>(Branch->getOperand(0)) ||
         restsOnConstantVariable(*Branch->getOperand(0))))
      return true;
  }
  return false;
}

static void warnIfOutside(const FixedSlot &Fixed, const Footprint &Touched,
                          Analyses &AM) {
  for (const Extent &Run : Touched.Extents)
    if (Run.Cause && !Run.Sizes.getUnsignedMin().isZero() &&
        Run.isSurelyOutside(Fixed.bytes()) && !mayBeDead(*Run.Cause, AM))
      reportWarning(*Run.I,
                    describe(*Run.I) + " at byte " +
                        Twine(Run.Offsets.getSignedMin().getSExtValue()) +
                        " is out of range for " + describe(*Fixed.Slot) +
                        ", which has " +
                        Twine(Fixed.bytes().getLimitedValue()) + " bytes");
}

/// The slot that the fault would have grown into \p Fixed, if that is enough.
static std::optional<FixedSlot>
findSmaller(const FixedSlot &Fixed, const Footprint &Accessed, Analyses &AM) {
  uint64_t ElementBytes =
      getElementBytes(*Fixed.Element, Fixed.Slot->getDataLayout());
  if (ElementBytes == 0 || Fixed.Count == 0 ||
      Fixed.Count % ElementBytes != 0 || Accessed.WhyIncomplete ||
      Fixed.Slot->hasMetadata(CountMetadata) ||
      !isa<ConstantInt>(Fixed.Slot->getArraySize()) ||
      Fixed.Slot->isUsedWithInAlloca())
    return std::nullopt;

  FixedSlot Smaller{Fixed.Slot, Fixed.Element, Fixed.Count / ElementBytes};
  APInt Bytes = Smaller.bytes();
  auto IsWithin = [&](const Extent &Run) { return Run.isSurelyWithin(Bytes); };
  if (!all_of(Accessed.Extents, IsWithin))
    return std::nullopt;
  Footprint Touched = Footprint::measure(*Fixed.Slot, AM, Fixed.callDepth());
  if (!all_of(Touched.Extents, IsWithin))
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
  SlotMemo Memo;
  SmallVector<FixedSlot, 4> Shrinks;
  for (Instruction &I : instructions(F)) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    if (!Slot || isAllocaPromotable(Slot))
      continue;
    std::optional<FixedSlot> Fixed = FixedSlot::match(*Slot);
    if (!Fixed)
      continue;
    Footprint Touched =
        Footprint::measureAccesses(*Slot, AM, Fixed->callDepth());
    warnIfOutside(*Fixed, Touched, AM);
    if (Shrink && Touched.PastLimit && Fixed->Count != 1)
      remarkMissed(PassID::Alloca, "NotMeasured", *Slot,
                   describe(*Slot) + " keeps its size: " + *Touched.PastLimit);
    if (std::optional<FixedSlot> Smaller = findSmaller(*Fixed, Touched, AM);
        Smaller && Shrink)
      Shrinks.push_back(*Smaller);
  }
  for_each(Shrinks, shrinkTo);
  if (!Shrinks.empty())
    AM.invalidate(F);
  return !Shrinks.empty();
}
