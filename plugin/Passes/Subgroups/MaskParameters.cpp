//===- MaskParameters.cpp - Tell a helper which lanes call it -------------===//
//
// No instruction of NVIDIA's tells which lanes make a call together, so a
// helper that needs a member mask gets it from its caller:
//
//   call float @sum(float %x)  =>  call float @sum(float %x, i32 %lanes)
//
// A call through a pointer first tests for each such helper, and calls it
// directly. The pointer is then only a name, and leads to a trap. Legal since
// the helper becomes internal: a call from another module fails to link.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Passes/Subgroups/Warps.h"
#include "Support/Diagnostics.h"
#include "Transforms/Signature.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;
using namespace gpufix;

/// A call that gives \p F's address to a function of another module.
static CallBase *findHandover(Function &F) {
  for (User *U : F.users())
    if (auto *Call = dyn_cast<CallBase>(U);
        Call && Call->getCalledFunction() &&
        Call->getCalledFunction()->isDeclaration() && !isa<IntrinsicInst>(Call))
      return Call;
  return nullptr;
}

static void callOnlyDirectly(Function &Helper) {
  if (CallBase *Call = findHandover(Helper))
    reportError(*Call, describe(Helper) +
                           " reaches a ballot, a shuffle or a "
                           "reduction, and on NVIDIA's chips " +
                           describe(*Call) +
                           " in another module cannot tell it which lanes are "
                           "active; link the two as IR first");
  Module &M = *Helper.getParent();
  SmallVector<CallBase *, 8> Indirect;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && !Call->isInlineAsm() &&
          !isa<Function>(Call->getCalledOperand()) &&
          isLegalToPromote(*Call, &Helper))
        Indirect.push_back(Call);
  for (CallBase *Call : Indirect)
    promoteCallWithIfThenElse(*Call, &Helper).setConvergent();

  Function &Name = cloneAsInternal(Helper, ".address");
  Name.deleteBody();
  Name.setLinkage(GlobalValue::InternalLinkage);
  Name.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  IRBuilder<> B(BasicBlock::Create(M.getContext(), "", &Name));
  emitIntrinsic(B, Intrinsic::trap);
  B.CreateUnreachable();
  Helper.replaceUsesWithIf(&Name, [](Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    return !Call || !Call->isCallee(&U);
  });
}

FunctionSet gpufix::addMaskParameters(ArrayRef<Function *> Holders) {
  FunctionSet Reaching(Holders.begin(), Holders.end());
  for (size_t Next = 0; Next != Reaching.size(); ++Next) {
    Function &F = *Reaching[Next];
    if (isKernel(F))
      continue;
    if (F.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false,
                          /*IgnoreAssumeLikeCalls=*/false))
      callOnlyDirectly(F);
    for (CallBase *Call : getCallsTo(F))
      Reaching.insert(Call->getFunction());
  }
  FunctionSet Masked;
  for (Function *F : Reaching) {
    if (!isKernel(*F)) {
      Type *MaskTy = Type::getInt32Ty(F->getContext());
      F = &appendParameters(*F, MaskTy);
      F->getArg(F->arg_size() - 1)->setName("lanes");
      for (CallBase *Call : getCallsTo(*F))
        appendOperands(*Call, PoisonValue::get(MaskTy));
    }
    Masked.insert(F);
  }
  return Masked;
}
