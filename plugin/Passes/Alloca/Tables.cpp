//===- Tables.cpp - Slots that only ever hold constants -------------------===//
//
// A local table that is filled in and then indexed costs every thread its
// stack, and the stores, on each call:
//
//   %days = alloca [12 x i32]; store 31; store 28; ...
//     =>  @table = private addrspace(1) constant [48 x i8]
//
// Legal when each write puts a constant at a constant offset, no two disagree
// on a byte, and the address neither escapes nor is compared. The order does
// not matter: a read that comes before the write could have given anything.
//
//===----------------------------------------------------------------------===//

#include "Analysis/PointerUses.h"
#include "Analysis/SlotUses.h"
#include "Passes/Alloca/Alloca.h"
#include "Target/GPUTarget.h"
#include "Transforms/Relocate.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

static constexpr uint64_t MaxTableBytes = 1 << 16;

/// Byte \p Index of what \p Write writes, if that is a constant.
static Constant *getWrittenByte(Instruction &Write, uint64_t Index) {
  const DataLayout &DL = Write.getDataLayout();
  Type *Byte = Type::getInt8Ty(Write.getContext());
  auto *Source =
      dyn_cast<Constant>(Write.getOperand(isa<StoreInst>(Write) ? 0 : 1));
  if (!Source || isa<MemSetInst>(Write))
    return Source;
  if (isa<StoreInst>(Write))
    return DL.typeSizeEqualsStoreSize(Source->getType())
               ? ConstantFoldLoadFromConst(Source, Byte, APInt(64, Index), DL)
               : nullptr;
  return ConstantFoldLoadFromConstPtr(
      Source, Byte, APInt(DL.getIndexTypeSizeInBits(Source->getType()), Index),
      DL);
}

/// The bytes that \p Slot holds whenever it holds any.
static std::optional<SmallVector<uint8_t, 0>> findContents(AllocaInst &Slot) {
  uint64_t Size = getSlotBytes(Slot);
  FixedUses Fixed(Slot);
  // Otherwise this is for SROA.
  if (Size > MaxTableBytes || (Fixed.AreAllFixed && Fixed.Choices.empty()))
    return std::nullopt;
  SmallVector<uint8_t, 0> Bytes(Size);
  BitVector IsSet(Size);
  SmallPtrSet<Use *, 16> Fills;
  for (auto [Operand, Offset, Length] : Fixed.Accesses) {
    auto &I = *cast<Instruction>(Operand->getUser());
    if (isa<LoadInst>(I) ||
        (isa<MemTransferInst>(I) && Operand->getOperandNo() == 1))
      continue;
    if (Offset < 0 || Offset + Length > Size)
      return std::nullopt;
    for (uint64_t Index : seq(Length)) {
      Constant *Written = getWrittenByte(I, Index);
      if (isa_and_nonnull<UndefValue>(Written))
        continue;
      auto *Byte = dyn_cast_or_null<ConstantInt>(Written);
      uint64_t At = Offset + Index;
      if (!Byte || (IsSet[At] && Bytes[At] != Byte->getZExtValue()))
        return std::nullopt;
      Bytes[At] = Byte->getZExtValue();
      IsSet.set(At);
    }
    Fills.insert(Operand);
  }

  PointerUses Uses(Slot, PointerUses::Scope::Function);
  if (Fills.empty() || Uses.whyEscapes() || Uses.findIdentityTest() ||
      !all_of(Uses.accesses(), [&](const PointerAccess &Access) {
        Instruction &I = Access.instruction();
        return Fills.contains(Access.Operand) ||
               (Access.Kind == PointerAccess::Read &&
                isa<LoadInst, MemTransferInst>(I) && !I.isVolatile() &&
                !I.isAtomic());
      }))
    return std::nullopt;
  return Bytes;
}

bool gpufix::moveTablesToConstants(Function &F) {
  bool Changed = false;
  HelperClones Clones;
  for (AllocaInst *Slot : getStaticSlots(F)) {
    std::optional<SmallVector<uint8_t, 0>> Bytes = findContents(*Slot);
    if (!Bytes)
      continue;
    while (loosenOneTie(PointerUses(*Slot), Clones))
      Changed = true;
    PointerUses Uses(*Slot);
    if (whyNotRelocatable(Uses, GlobalSpace))
      continue;

    Constant *Contents = ConstantDataArray::get(F.getContext(), *Bytes);
    auto *Table = new GlobalVariable(
        *F.getParent(), Contents->getType(), /*isConstant=*/true,
        GlobalValue::PrivateLinkage, Contents, "table", nullptr,
        GlobalValue::NotThreadLocal, GlobalSpace);
    Table->setAlignment(Slot->getAlign());
    Table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    remarkDone(PassID::Alloca, "Table", *Slot,
               describe(*Slot) +
                   " only ever holds constants, and is now a constant");
    SmallSetVector<Instruction *, 8> Dead = Uses.getWritesAndMarkers();
    for (Instruction *I : Dead)
      I->eraseFromParent();
    relocate(*Slot, *Table, Slot->getIterator(), Clones);
    Slot->eraseFromParent();
    Changed = true;
  }
  return Changed;
}
