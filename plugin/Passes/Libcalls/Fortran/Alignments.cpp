//===- Alignments.cpp - Repair the alignments that Flang claims -----------===//
//
// Flang keeps variables that share storage in one array, mostly of bytes. It
// does not align that array, though each access claims its own type's
// alignment. A CPU forgives that, and a GPU does not:
//
//   alloca [32 x i8], align 1   =>   alloca [32 x i8], align 16
//
// Flang 19 also reads the byte that has a descriptor's type as an aligned i32.
// And Flang copies a descriptor with no alignment, so that NVPTX would read its
// fields byte by byte.
//
// Legal since an object may always have more alignment, and a load claim less.
// A descriptor is a CFI_cdesc_t, which is aligned as its first pointer is.
//
//===----------------------------------------------------------------------===//

#include "Passes/Libcalls/Fortran/Fortran.h"
#include "Passes/Passes.h"
#include "Target/GPUTarget.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

/// Enough for any variable that fits in the array.
static Align getNeededAlignment(Type *Ty, const DataLayout &DL) {
  constexpr uint64_t Widest = 16;
  uint64_t Bytes =
      Ty->isArrayTy() ? DL.getTypeAllocSize(Ty).getFixedValue() : 0;
  return Align(bit_floor(std::clamp<uint64_t>(Bytes, 1, Widest)));
}

static bool isAtOddOffset(LoadInst &Load) {
  int64_t Offset = 0;
  GetPointerBaseWithConstantOffset(Load.getPointerOperand(), Offset,
                                   Load.getDataLayout());
  return Offset % 2 != 0;
}

/// Goes by Flang's name for the type of the access.
static bool copiesDescriptor(const MemCpyInst &Copy) {
  MDNode *Tag = Copy.getMetadata(LLVMContext::MD_tbaa);
  auto *Type = Tag ? dyn_cast<MDNode>(Tag->getOperand(0)) : nullptr;
  return Type && Type->getNumOperands() != 0 &&
         Type->getOperand(0).equalsStr("descriptor member");
}

bool gpufix::alignFortranOverlays(Module &M, const PassContext &) {
  if (!getVendor(M) || !isFromFlang(M))
    return false;
  const DataLayout &DL = M.getDataLayout();
  bool Changed = false;
  auto Raise = [&](auto &Object, Type *Ty, Align Present) {
    if (Align Needed = getNeededAlignment(Ty, DL); Present < Needed) {
      Object.setAlignment(Needed);
      Changed = true;
    }
  };
  // One with an initial value has the type of that value.
  for (GlobalVariable &Variable : M.globals())
    if (Variable.getName().starts_with("_Q") && !Variable.isDeclaration() &&
        !Variable.isConstant() && !Variable.getAlign())
      Raise(Variable, Variable.getValueType(), Align(1));
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->getAlign() == 1)
        Raise(*Slot, Slot->getAllocatedType(), Slot->getAlign());
      if (auto *Load = dyn_cast<LoadInst>(&I); Load && isAtOddOffset(*Load)) {
        Changed |= Load->getAlign() != 1;
        Load->setAlignment(Align(1));
      }
      if (auto *Copy = dyn_cast<MemCpyInst>(&I);
          Copy && !Copy->getSourceAlign() && copiesDescriptor(*Copy)) {
        Copy->setSourceAlignment(DL.getPointerABIAlignment(0));
        Changed = true;
      }
    }
  }
  return Changed;
}
