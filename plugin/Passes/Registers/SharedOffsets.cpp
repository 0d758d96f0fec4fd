//===- SharedOffsets.cpp - One address for neighbours in shared memory ----===//
//
// An access adds a constant to its address for free. But llc computes shared
// addresses in 64 bits, so it cannot take the constant out of a 32-bit index
// that might wrap, and each such index holds a register of its own:
//
//   getelementptr inbounds i32, ptr addrspace(3) @keys, i64 zext(%base + 4)
//     =>
//   getelementptr inbounds i32, ptr addrspace(3) @keys, i64 sext(%base) + 4
//
// Legal for an in-bounds index into a shared variable, and a small constant.
// The index is then small too, so the base, read as signed, is their exact
// difference. Done only where a base has several constants.
//
//===----------------------------------------------------------------------===//

#include "Passes/Registers/LiveValues.h"
#include "Support/Diagnostics.h"
#include "Target/GPUTarget.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace gpufix;

/// With fewer indices that llc cannot split, registers rise as often as fall.
static constexpr unsigned MinWrapping = 8;
/// An access takes a constant of this many bits.
static constexpr unsigned OffsetBits = 24;

namespace {
/// An index that extends a 32-bit base plus a constant.
struct Index {
  Use *Operand;
  int64_t Offset = 0;
  bool MayWrap = false;
};
using IndicesByBase = MapVector<Value *, SmallVector<Index, 4>>;
} // namespace

static bool isInSharedVariable(const GetElementPtrInst &Address) {
  const auto *Variable =
      dyn_cast<GlobalVariable>(getUnderlyingObject(&Address));
  return Address.isInBounds() && Variable &&
         Variable->getAddressSpace() == SharedSpace;
}

static void addIndex(Use &Operand, IndicesByBase &Indices) {
  Value *Sum = nullptr, *Base = nullptr;
  if (!match(Operand.get(), m_ZExtOrSExt(m_Value(Sum))) ||
      !Sum->getType()->isIntegerTy(32) || !Operand->getType()->isIntegerTy(64))
    return;
  ConstantInt *Offset = nullptr;
  if (!match(Sum, m_AddLike(m_Value(Base), m_ConstantInt(Offset))) ||
      !Offset->getValue().isSignedIntN(OffsetBits)) {
    Indices[Sum].push_back({&Operand});
    return;
  }
  bool IsExact = isa<SExtInst>(Operand)
                     ? match(Sum, m_NSWAddLike(m_Value(), m_Value()))
                     : match(Sum, m_NUWAddLike(m_Value(), m_Value()));
  Indices[Base].push_back({&Operand, Offset->getSExtValue(), !IsExact});
}

/// The indices of one base that would come to share an address with another.
static unsigned countWrapping(ArrayRef<Index> Group) {
  if (all_of(Group,
             [&](const Index &I) { return I.Offset == Group[0].Offset; }))
    return 0;
  return count_if(Group, [](const Index &I) { return I.MayWrap; });
}

bool gpufix::splitSharedOffsets(Function &F) {
  IndicesByBase Indices;
  for (Instruction &I : instructions(F))
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I);
        Address && isInSharedVariable(*Address))
      for (Use &Operand : Address->indices())
        addIndex(Operand, Indices);
  unsigned Wrapping = 0;
  for (const auto &Group : make_second_range(Indices))
    Wrapping += countWrapping(Group);
  if (Wrapping < MinWrapping)
    return false;

  SmallVector<WeakTrackingVH> Replaced;
  for (auto &[Base, Group] : Indices) {
    if (!countWrapping(Group))
      continue;
    for (const Index &I : Group) {
      IRBuilder<> B(cast<Instruction>(I.Operand->getUser()));
      Value *Wide = B.CreateSExt(Base, B.getInt64Ty());
      Replaced.push_back(I.Operand->get());
      I.Operand->set(I.Offset ? B.CreateNSWAdd(Wide, B.getInt64(I.Offset))
                              : Wide);
    }
  }
  remarkDone(PassID::Registers, "SharedOffsets", F,
             "made " + Twine(Wrapping) +
                 " indices into shared memory constant offsets");
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
  return true;
}
