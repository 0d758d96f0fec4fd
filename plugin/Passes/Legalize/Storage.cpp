//===- Storage.cpp - Uses of memory that a GPU does not have --------------===//
//
// A kernel cannot write constant memory, and a store to it is deleted with no
// message. There is no thread-local storage either: NVPTX makes one variable
// for all threads. Both are errors. A thread_local that nothing can write is
// the same in every thread, so it may be an ordinary variable.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Origins.h"
#include "Analysis/PointerUses.h"
#include "Analysis/SharedBuffers.h"
#include "Passes/Passes.h"
#include "Target/Atomics.h"
#include "Target/GPUTarget.h"
#include "Transforms/Calls.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

static bool isInConstantMemory(const Value *Pointer) {
  return Pointer->getType()->getPointerAddressSpace() == ConstantSpace;
}

static Value *getWrittenAddress(Instruction &I) {
  if (isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return getAtomicAddress(I);
  if (auto *Mem = dyn_cast<AnyMemIntrinsic>(&I))
    return Mem->getRawDest();
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && is_contained({Intrinsic::masked_store,
                               Intrinsic::masked_scatter,
                               Intrinsic::masked_compressstore},
                              Call->getIntrinsicID())
             ? Call->getArgOperand(1)
             : nullptr;
}

static void reportWrite(Instruction &I, const Value &Object) {
  std::string Name = isa<GlobalVariable, Argument>(Object)
                         ? describe(Object) + ", which is in "
                         : "";
  reportError(I, describe(I) + " writes to " + Name +
                     "constant memory; a kernel can only read that, so use "
                     "global memory");
}

bool gpufix::checkConstantWrites(Module &M, const PassContext &) {
  // After inlining, the same write would be reported in another function.
  if (!getVendor(M) || hasErrors(M))
    return false;
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      Value *Address = getWrittenAddress(I);
      if (!Address)
        continue;
      Value &Object = getObject(*Address);
      // gpufix-verify has more to say about a kernel's own parameters.
      if (auto *Arg = dyn_cast<Argument>(&Object); Arg && Arg->hasByRefAttr())
        continue;
      if (isInConstantMemory(Address) ||
          (isa<GlobalVariable>(Object) && isInConstantMemory(&Object)))
        reportWrite(I, Object);
    }
  }
  // A helper gets a generic pointer, and loses its store once it is inlined.
  for (GlobalVariable &Variable : M.globals())
    if (isInConstantMemory(&Variable))
      if (Instruction *Write = PointerUses(Variable).findSureWrite())
        reportWrite(*Write, Variable);
  return hasErrors(M);
}

/// clang gives a device's module a wrapper even for a variable that only the
/// host uses. Each module that calls a wrapper has a copy of its own.
static bool eraseUnusedWrappers(Module &M) {
  bool Changed = false;
  for (Function &F : make_early_inc_range(M))
    if (F.getName().starts_with("_ZTW") && F.use_empty() &&
        (F.hasWeakODRLinkage() || F.isDiscardableIfUnused())) {
      F.eraseFromParent();
      Changed = true;
    }
  return Changed;
}

bool gpufix::legalizeThreadLocals(Module &M, const PassContext &) {
  if (!getVendor(M))
    return false;
  bool Changed = eraseUnusedWrappers(M);
  for (GlobalVariable &Variable : M.globals()) {
    if (!Variable.isThreadLocal())
      continue;
    Changed = true;
    Variable.setThreadLocal(false);
    for (User *U : make_early_inc_range(Variable.users()))
      if (auto *Call = dyn_cast<IntrinsicInst>(U))
        if (Call->getIntrinsicID() == Intrinsic::threadlocal_address)
          replaceCall(*Call, &Variable);

    FunctionSet Users;
    findUsers(Variable, Users);
    PointerUses Uses(Variable);
    bool IsSameForAll = (Variable.isConstant() ||
                         (Variable.hasLocalLinkage() && !Uses.whyWritten())) &&
                        !Uses.whyEscapes() && !Uses.findIdentityTest();
    if (!Users.empty() && !IsSameForAll)
      reportError(*Users.front(),
                  describe(Variable) +
                      " is thread_local, and a GPU has no such storage; keep "
                      "it on the stack, and pass its address");
  }
  return Changed;
}
