//===- AddressUses.cpp - Keep NVPTX from crashing -------------------------===//
//
// NVPTX moves a byval parameter's users to the parameter address space if none
// writes or captures it, and crashes on a user that it cannot move, such as a
// comparison. A phi or a select makes it use a generic address instead:
//
//   icmp eq ptr %param, %p    =>    %a = select i1 true, ptr %param, ptr %param
//                                   icmp eq ptr %a, %p
//
// The select changes no value. This runs last, since any optimizer would fold
// it.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Passes/Passes.h"

using namespace llvm;
using namespace gpufix;

/// A use that the back end cannot move, if it would try to.
static Use *findUnmovableUse(Argument &Arg) {
  Use *Found = nullptr;
  SmallVector<Value *, 8> Addresses = {&Arg};
  while (!Addresses.empty()) {
    for (Use &U : Addresses.pop_back_val()->uses()) {
      User *Next = U.getUser();
      if (isa<PHINode, SelectInst>(Next))
        return nullptr;
      if (isa<GetElementPtrInst>(Next) && Next->getType()->isPointerTy())
        Addresses.push_back(Next);
      else if (!isa<CallBase, CastInst, LoadInst, StoreInst>(Next))
        Found = &U;
    }
  }
  return Found;
}

bool gpufix::shieldAddressUses(Module &M, const PassContext &) {
  bool Changed = false;
  for (Function *Kernel : getKernels(M)) {
    for (Argument &Arg : Kernel->args()) {
      Use *U =
          Arg.hasByValAttr() && getVendor(M) ? findUnmovableUse(Arg) : nullptr;
      if (!U)
        continue;
      U->set(SelectInst::Create(
          ConstantInt::getTrue(M.getContext()), *U, *U, "address",
          cast<Instruction>(U->getUser())->getIterator()));
      Changed = true;
    }
  }
  return Changed;
}
