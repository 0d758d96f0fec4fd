//===- Signature.cpp - Change parameters, and clone helpers ---------------===//

#include "Transforms/Signature.h"
#include "Analysis/ControlFlow.h"
#include "Analysis/Kernels.h"
#include "Transforms/Calls.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace gpufix;

static AttributeList withChanges(LLVMContext &Ctx, AttributeList List,
                                 ArrayRef<ParameterChange> Changes) {
  for (const ParameterChange &Change : Changes)
    List = List.removeParamAttributes(Ctx, Change.ArgNo)
               .addParamAttributes(Ctx, Change.ArgNo,
                                   AttrBuilder(Ctx, Change.Attrs));
  // What came in registers may now have to be read through a pointer.
  if (List.hasFnAttr(Attribute::Memory))
    List = List.addFnAttribute(
        Ctx, Attribute::getWithMemoryEffects(
                 Ctx, List.getMemoryEffects() |
                          MemoryEffects::argMemOnly(ModRefInfo::Ref)));
  return List.removeFnAttribute(Ctx, Attribute::Speculatable);
}

/// Gives \p Old's place in the module to a function with the new signature.
static Function &moveBody(Function &Old, ArrayRef<ParameterChange> Changes,
                          ArrayRef<Type *> More = {}) {
  SmallVector<Type *, 8> Types(Old.getFunctionType()->params());
  append_range(Types, More);
  for (const ParameterChange &Change : Changes)
    Types[Change.ArgNo] = Change.Ty;
  Function &New = *Function::Create(
      FunctionType::get(Old.getReturnType(), Types, Old.isVarArg()),
      Old.getLinkage(), Old.getAddressSpace());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), &New);
  New.copyAttributesFrom(&Old);
  New.setAttributes(
      withChanges(Old.getContext(), Old.getAttributes(), Changes));
  New.setComdat(Old.getComdat());
  New.copyMetadata(&Old, 0);
  Old.clearMetadata();
  New.takeName(&Old);
  New.splice(New.begin(), &Old);
  Old.replaceAllUsesWith(&New);

  for (auto [From, To] : zip_first(Old.args(), New.args())) {
    To.takeName(&From);
    unsigned ArgNo = From.getArgNo();
    if (none_of(Changes, [&](auto &Change) { return Change.ArgNo == ArgNo; }))
      From.replaceAllUsesWith(&To);
  }
  return New;
}

static void finishMove(Function &Old, Function &New,
                       ArrayRef<ParameterChange> Changes, Rebinder Rebind) {
  if (!New.isDeclaration())
    for (const ParameterChange &Change : Changes)
      Rebind(*Old.getArg(Change.ArgNo), *New.getArg(Change.ArgNo));
  Old.eraseFromParent();
}

Function &gpufix::changeParameters(Function &F,
                                   ArrayRef<ParameterChange> Changes,
                                   Rebinder Rebind) {
  Function &New = moveBody(F, Changes);
  finishMove(F, New, Changes, Rebind);
  return New;
}

static void makeInternal(Function &F) {
  F.setLinkage(GlobalValue::InternalLinkage);
  F.setComdat(nullptr);
}

Function &gpufix::appendParameters(Function &F, ArrayRef<Type *> Types) {
  Function &New = moveBody(F, {}, Types);
  F.eraseFromParent();
  New.removeFnAttr(Attribute::Memory);
  if (!isKernel(New))
    makeInternal(New);
  // musttail needs the signatures to stay alike.
  for (BasicBlock &BB : New)
    if (CallInst *Last = BB.getTerminatingMustTailCall())
      Last->setTailCall();
  return New;
}

void gpufix::appendOperands(CallBase &Call, ArrayRef<Value *> More) {
  // Variable arguments stay last.
  auto *Callee = cast<Function>(Call.getCalledOperand());
  size_t Place =
      Callee->isVarArg() ? Callee->arg_size() - More.size() : Call.arg_size();
  SmallVector<Value *, 8> Operands(Call.args());
  Operands.insert(Operands.begin() + Place, More.begin(), More.end());
  AttributeList Old = Call.getAttributes();
  SmallVector<AttributeSet, 8> Attributes;
  for (unsigned Index = 0; Index != Call.arg_size(); ++Index)
    Attributes.push_back(Old.getParamAttrs(Index));
  Attributes.insert(Attributes.begin() + Place, More.size(), AttributeSet());
  SmallVector<OperandBundleDef, 1> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);
  IRBuilder<> B(&Call);
  CallBase *New = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
    New = B.CreateInvoke(Callee, Invoke->getNormalDest(),
                         Invoke->getUnwindDest(), Operands, Bundles);
  else
    New = B.CreateCall(Callee, Operands, Bundles);
  New->setCallingConv(Call.getCallingConv());
  New->setAttributes(AttributeList::get(Call.getContext(), Old.getFnAttrs(),
                                        Old.getRetAttrs(), Attributes));
  New->removeFnAttr(Attribute::Memory);
  New->takeName(&Call);
  Call.replaceAllUsesWith(New);
  Call.eraseFromParent();
}

Function &gpufix::cloneAsInternal(Function &F, const Twine &Suffix) {
  ValueToValueMapTy Map;
  Function &Clone = *CloneFunction(&F, Map);
  Clone.setName(F.getName() + Suffix);
  makeInternal(Clone);
  return Clone;
}

void gpufix::pinCallees(ArrayRef<CallBase *> Calls) {
  for (CallBase *Call : Calls) {
    Function &F = *Call->getCalledFunction();
    if (F.hasExactDefinition())
      continue;
    // The analysed body stays where it is, and a copy takes over the symbol.
    if (!F.isDiscardableIfUnused() || F.hasAddressTaken()) {
      ValueToValueMapTy Map;
      Function &Public = *CloneFunction(&F, Map);
      Public.setComdat(F.getComdat());
      SmallVector<CallBase *, 8> Direct = getCallsTo(F);
      F.replaceAllUsesWith(&Public);
      for (CallBase *Site : Direct)
        Site->setCalledOperand(&F);
      Public.takeName(&F);
      F.setName(Public.getName() + "_pinned");
    }
    makeInternal(F);
  }
}

bool HelperClones::canRedirect(const CallBase &Call) {
  Function *Callee = getVisibleCallee(Call);
  return Callee && !Callee->isVarArg() && !isKernel(*Callee) &&
         !Call.isMustTailCall() && none_of(*Callee, [](BasicBlock &BB) {
           return BB.hasAddressTaken() || BB.getTerminatingMustTailCall();
         });
}

void HelperClones::redirect(CallBase &Call, ArrayRef<ParameterChange> Changes,
                            Rebinder Rebind) {
  auto &Original = *cast<Function>(Call.getCalledOperand());
  Function *Clone = nullptr;
  for (const Version &Known : Versions[&Original])
    if (ArrayRef(Known.Changes) == Changes)
      Clone = Known.Clone;
  Function *Unchanged = nullptr;
  if (!Clone) {
    Unchanged = &cloneAsInternal(Original, "_in_place");
    Clone = &moveBody(*Unchanged, Changes);
    Versions[&Original].push_back({to_vector<2>(Changes), Clone});
  }
  Call.setAttributes(
      withChanges(Call.getContext(), Call.getAttributes(), Changes));
  Call.setCalledFunction(Clone);
  dropTailMarker(Call);
  // Last, so that a recursive call finds the clone.
  if (Unchanged)
    finishMove(*Unchanged, *Clone, Changes, Rebind);
}

void HelperClones::stopSharing() {
  for (auto &[Original, Known] : Versions)
    for (Version &Stale : Known)
      Stale.Changes.clear();
}

HelperClones::~HelperClones() {
  auto EraseIfDead = [&](Function *Original) {
    if (!Original->hasLocalLinkage() || !Original->use_empty())
      return false;
    // A clone that is itself an original may be gone already.
    if (Function *Heir = Versions[Original][0].Clone; !Versions.contains(Heir))
      Heir->takeName(Original);
    Original->eraseFromParent();
    return true;
  };
  // Erasing one original can leave another without callers.
  auto Left = to_vector(make_first_range(Versions));
  for (size_t Before = 0; Before != Left.size();) {
    Before = Left.size();
    erase_if(Left, EraseIfDead);
  }
}
