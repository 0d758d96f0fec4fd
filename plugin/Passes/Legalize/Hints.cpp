//===- Hints.cpp - Assumptions and annotations that crash LLVM ------------===//
//
// When AMDGPU moves an array from the stack to registers, it deletes a hint
// once for each of its pointers into such arrays, and so crashes on the second.
// A hint is dropped if two of its pointers may be into the stack:
//
//   %below = icmp ult ptr %element, %end
//   call void @llvm.assume(i1 %below)       =>  nothing
//
// Always legal, since a hint does nothing. A comparison of such pointers with
// no use crashes too, so none is passed to a parameter that the callee ignores.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Kernels.h"
#include "Passes/Passes.h"
#include "Target/GPUTarget.h"
#include "Transforms/Signature.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

/// Inlining may yet show where a parameter or a loaded pointer comes from.
static bool mayBeSlot(const Value &Object) {
  const auto *Arg = dyn_cast<Argument>(&Object);
  return !isa<Constant>(Object) && !(Arg && isKernel(*Arg->getParent())) &&
         is_contained({GenericSpace, PrivateSpace},
                      Object.getType()->getPointerAddressSpace());
}

static bool mayUseTwoSlots(const User &U) {
  return count_if(U.operand_values(), [](const Value *Operand) {
           if (const auto *Address = dyn_cast<PtrToIntInst>(Operand))
             Operand = Address->getPointerOperand();
           return Operand->getType()->isPointerTy() &&
                  mayBeSlot(*getUnderlyingObject(Operand));
         }) > 1;
}

/// What may come to be a comparison of two slots, once the optimizer has seen
/// through variables, calls and logical operators.
static SmallSetVector<Value *, 16> findSlotTests(Module &M) {
  SmallSetVector<Value *, 16> Tests;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (isa<ICmpInst>(I) && mayUseTwoSlots(I))
        Tests.insert(&I);
  for (size_t Next = 0; Next != Tests.size(); ++Next) {
    for (Use &U : Tests[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      auto *Call = dyn_cast<CallBase>(I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (auto *Store = dyn_cast<StoreInst>(I)) {
        Value *Object = getUnderlyingObject(Store->getPointerOperand());
        if (isa<AllocaInst>(Object))
          Tests.insert(Object);
      } else if (isa<ReturnInst>(I)) {
        for (CallBase *Caller : getCallsTo(*I->getFunction()))
          Tests.insert(Caller);
      } else if (isa<BranchInst>(I)) {
        for (BasicBlock *Successor : successors(I))
          for (PHINode &Phi : Successor->phis())
            if (Phi.getType()->isIntegerTy(1))
              Tests.insert(&Phi);
      } else if (Callee && !Callee->isDeclaration() &&
                 U.getOperandNo() < Callee->arg_size()) {
        Tests.insert(Callee->getArg(U.getOperandNo()));
      } else {
        Tests.insert(I);
      }
    }
  }
  return Tests;
}

/// Whether the integer or slot \p V leads only to variables that nothing needs.
static bool isIdle(const Value &V, unsigned Depth = 8) {
  return Depth != 0 && all_of(V.users(), [&](const User *U) {
           if (const auto *Store = dyn_cast<StoreInst>(U)) {
             const Value *Slot =
                 Store->getPointerOperand()->stripPointerCasts();
             return Store->getValueOperand() != &V ||
                    (isa<AllocaInst>(Slot) && isIdle(*Slot, Depth - 1));
           }
           return isa<LifetimeIntrinsic>(U) ||
                  ((isa<AddrSpaceCastInst>(U) ||
                    (isa<LoadInst, CastInst>(U) &&
                     U->getType()->isIntegerTy() &&
                     !cast<Instruction>(U)->isVolatile())) &&
                   isIdle(*U, Depth - 1));
         });
}

static bool isIdleFlag(const Argument &Arg) {
  return Arg.getType()->isIntegerTy(1) && !Arg.hasAttribute(Attribute::Range) &&
         isIdle(Arg);
}

static bool hasIdleFlag(const Function &F) {
  return !F.isDeclaration() && any_of(F.args(), isIdleFlag);
}

/// Inlining would leave the comparison with no use, which crashes LLVM too.
static bool stopPassing(Argument &Test) {
  Function &F = *Test.getParent();
  if (!isIdleFlag(Test))
    return false;
  bool Changed = false;
  for (CallBase *Call : getCallsTo(F)) {
    if (Call->getFunctionType() != F.getFunctionType() ||
        isa<Constant>(Call->getArgOperand(Test.getArgNo())) ||
        !(F.hasExactDefinition() || HelperClones::canRedirect(*Call)))
      continue;
    // Another module's copy of the body may still assume the parameter.
    pinCallees(Call);
    Call->setArgOperand(Test.getArgNo(), ConstantInt::getFalse(F.getContext()));
    Changed = true;
  }
  return Changed;
}

static bool hasArraySlot(const Function &F) {
  return !F.isDeclaration() &&
         any_of(F.getEntryBlock(), [](const Instruction &I) {
           const auto *Slot = dyn_cast<AllocaInst>(&I);
           return Slot && (Slot->isArrayAllocation() ||
                           Slot->getAllocatedType()->getNumContainedTypes());
         });
}

bool gpufix::dropSlotHints(Module &M, const PassContext &) {
  if (getVendor(M) != Vendor::AMD)
    return false;
  SmallVector<IntrinsicInst *, 0> Hints;
  for (Function &F : M)
    if (is_contained({Intrinsic::assume, Intrinsic::var_annotation,
                      Intrinsic::ptr_annotation},
                     F.getIntrinsicID()))
      for (User *U : F.users())
        if (auto *Hint = dyn_cast<IntrinsicInst>(U))
          Hints.push_back(Hint);
  if ((Hints.empty() && none_of(M, hasIdleFlag)) || none_of(M, hasArraySlot))
    return false;
  SmallSetVector<Value *, 16> Tests = findSlotTests(M);
  erase_if(Hints, [&](IntrinsicInst *Hint) {
    return !mayUseTwoSlots(*Hint) &&
           !(isa<AssumeInst>(Hint) && Tests.contains(Hint->getArgOperand(0)));
  });
  auto Parameters = to_vector<2>(make_filter_range(Tests, IsaPred<Argument>));
  for (IntrinsicInst *Hint : Hints) {
    Value *First = Hint->getArgOperand(0);
    if (!Hint->use_empty())
      Hint->replaceAllUsesWith(First);
    Hint->eraseFromParent();
    if (isa<ICmpInst>(First) && First->use_empty())
      cast<ICmpInst>(First)->eraseFromParent();
  }
  bool Changed = !Hints.empty();
  // A parameter that is only handed on becomes idle after the one it goes to.
  for (Value *Parameter : reverse(Parameters))
    Changed |= stopPassing(*cast<Argument>(Parameter));
  return Changed;
}
