//===- AddressUses.cpp - Uses that NVPTX overlooks ------------------------===//
//
// NVPTX reads a byval parameter in place unless it sees a write or an escape.
// It overlooks atomics, comparisons, freezes and aggregates, and then crashes
// or writes to the parameter. A cast counts as an escape, so an unused one
//
//   %escaped = addrspacecast ptr %param to ptr addrspace(5)
//
// makes it take the address of a grid_constant, and copy any other parameter.
// That changes no value. This runs last, since any optimizer would erase it.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Passes/Passes.h"
#include "Target/NVPTX.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace gpufix;

static bool hasOverlookedUse(Argument &Arg) {
  SmallSetVector<Value *, 8> Addresses;
  Addresses.insert(&Arg);
  bool Found = false;
  for (size_t Next = 0; Next != Addresses.size(); ++Next) {
    for (User *U : Addresses[Next]->users()) {
      if (isa<AddrSpaceCastInst>(U) &&
          U->getType()->getPointerAddressSpace() != nvptx::ParameterSpace)
        return false;
      if (isa<AddrSpaceCastInst, GetElementPtrInst, PHINode, SelectInst>(U) &&
          U->getType()->isPointerTy())
        Addresses.insert(U);
      else
        Found |= !isa<CallBase, LoadInst, PtrToIntInst, StoreInst>(U);
    }
  }
  return Found;
}

bool gpufix::exposeAddressUses(Module &M, const PassContext &) {
  if (!getVendor(M))
    return false;
  bool Changed = false;
  for (Function *Kernel : getKernels(M)) {
    for (Argument &Arg : Kernel->args()) {
      if (!Arg.hasByValAttr() || !hasOverlookedUse(Arg))
        continue;
      IRBuilder<> B(&Kernel->getEntryBlock().front());
      B.CreateAddrSpaceCast(&Arg, B.getPtrTy(PrivateSpace), "escaped");
      Changed = true;
    }
  }
  return Changed;
}
