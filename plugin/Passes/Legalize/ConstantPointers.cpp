//===- ConstantPointers.cpp - Constant pointers to NVPTX's global memory --===//
//
// On AMDGPU and in target-neutral IR, address space 4 is global memory that is
// only read. On NVPTX it is a bank of its own: `ld.const` cannot read a buffer
// that the launch passes, and a cast between the two gives no address at all.
//
// In a module that mixes them, each such pointer holds a global address:
//
//   load i32, ptr addrspace(4) %p
//     =>  load i32, ptr addrspace(1) inttoptr (ptrtoint %p), !invariant.load
//
// A variable stays in the bank if all its reads plainly start from its name.
// The others move to global memory. Legal when no such pointer passes between
// modules: an import that takes one is an error, and an export becomes
// internal.
//
// The same is done where the variables do not fit in the bank, which the
// largest of them then leave.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Kernels.h"
#include "Analysis/Origins.h"
#include "Analysis/PointerSources.h"
#include "Passes/Legalize/Variables.h"
#include "Passes/Passes.h"
#include "Support/Attributes.h"
#include "Support/Diagnostics.h"
#include "Target/Symbols.h"
#include "Transforms/Constants.h"
#include "Transforms/MemoryImage.h"
#include "Transforms/Signature.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace gpufix;

static bool isIn(const Value &V, unsigned Space) {
  return V.getType()->isPtrOrPtrVectorTy() &&
         V.getType()->getPointerAddressSpace() == Space;
}

static bool holdsConstantPointer(const Type *Ty) {
  return Ty->isPointerTy() ? Ty->getPointerAddressSpace() == ConstantSpace
                           : any_of(Ty->subtypes(), holdsConstantPointer);
}

static bool crossesModules(const Function &F) {
  return !F.isIntrinsic() && !F.hasLocalLinkage() && !isKernel(F) &&
         holdsConstantPointer(F.getFunctionType()) &&
         !(F.isDeclaration() && F.use_empty());
}

static bool isKernelParameter(const Value &V) {
  const auto *Arg = dyn_cast<Argument>(&V);
  return Arg && isKernel(*Arg->getParent());
}

/// Whether an object that \p Pointer may be an offset from passes \p Test.
/// Parameters and results are followed across the module's calls.
static bool mayComeFrom(Value &Pointer, function_ref<bool(Value &)> Test) {
  return any_of(findSources(Pointer, {Test}).Objects,
                [&](Value *Object) { return Test(*Object); });
}

static bool mayPointInto(Value &Pointer, unsigned Space) {
  return isIn(Pointer, Space) || mayComeFrom(Pointer, [&](Value &Object) {
           return isIn(Object, Space) ||
                  (Space == GlobalSpace && isIn(Object, GenericSpace) &&
                   (isa<GlobalVariable>(Object) || isKernelParameter(Object)));
         });
}

/// Whether \p Op takes a pointer between the two spaces, in one step or more.
static bool isMixingCast(Operator &Op) {
  if (!isa<AddrSpaceCastOperator>(Op))
    return false;
  Value &Source = *Op.getOperand(0);
  return (isIn(Op, GlobalSpace) && mayPointInto(Source, ConstantSpace)) ||
         (isIn(Op, ConstantSpace) && mayPointInto(Source, GlobalSpace));
}

/// Whether \p Op makes a constant pointer of a number that the launch passes,
/// or of a global address.
static bool isMixingInteger(Operator &Op) {
  if (Op.getOpcode() != Instruction::IntToPtr || !isIn(Op, ConstantSpace))
    return false;
  SmallSetVector<Value *, 8> Terms;
  Terms.insert(&lookThrough(*Op.getOperand(0)));
  bool IsGlobal = false;
  for (size_t Next = 0; Next != Terms.size(); ++Next) {
    Value *Term = Terms[Next];
    if (auto *Sum = dyn_cast<AddOperator>(Term)) {
      for (Value *Operand : Sum->operand_values())
        Terms.insert(&lookThrough(*Operand));
    } else if (auto *Address = dyn_cast<PtrToIntOperator>(Term)) {
      return mayPointInto(*Address->getPointerOperand(), GlobalSpace);
    }
    IsGlobal |= isKernelParameter(*Term);
  }
  return IsGlobal;
}

/// Whether \p Op loads a constant pointer that the host may have written. If
/// other modules share such pointers, only the launch's own memory counts.
static bool loadsHostPointer(Operator &Op, bool IsClosed) {
  auto *Load = dyn_cast<LoadInst>(&Op);
  if (!Load || !holdsConstantPointer(Load->getType()))
    return false;
  if (!IsClosed)
    return mayComeFrom(*Load->getPointerOperand(), isKernelParameter);
  return any_of(getObjects(*Load->getPointerOperand()), [](Value *Object) {
    auto *Variable = dyn_cast<GlobalVariable>(Object);
    return Variable ? Variable->isExternallyInitialized()
                    : !isa<AllocaInst>(Object);
  });
}

static bool mixesSpaces(Module &M) {
  bool Mixes = any_of(getKernels(M), [](Function *Kernel) {
    return any_of(Kernel->args(), [](Argument &Arg) {
      Type *Bytes = getByValueType(Arg);
      return holdsConstantPointer(Bytes ? Bytes : Arg.getType());
    });
  });
  bool IsClosed = none_of(M, crossesModules);
  forEachOperator(M, [&](Operator &Op) {
    Mixes = Mixes || isMixingCast(Op) || isMixingInteger(Op) ||
            loadsHostPointer(Op, IsClosed);
  });
  return Mixes;
}

/// Whether no user of \p Pointer needs more than an address in the bank. A
/// generic pointer works for both, unless it is cast on.
static bool canStayInBank(Value &Pointer, bool HasMixingCasts) {
  return all_of(Pointer.uses(), [&](Use &U) {
    User &Next = *U.getUser();
    if (isa<GEPOperator>(Next))
      return canStayInBank(Next, HasMixingCasts);
    if (isa<AddrSpaceCastOperator>(Next))
      return isIn(Next, GenericSpace) && !HasMixingCasts;
    auto *Call = dyn_cast<CallBase>(&Next);
    return isa<LoadInst>(Next) ||
           (Call && (Call->isInlineAsm() || isa<IntrinsicInst>(Call)) &&
            !holdsConstantPointer(Call->getType()));
  });
}

static bool isInBank(Value &Pointer) {
  Value *Base = &Pointer;
  SmallPtrSet<Value *, 4> Seen;
  while (isa<GEPOperator>(Base) && Seen.insert(Base).second)
    Base = cast<GEPOperator>(Base)->getPointerOperand();
  return isa<GlobalVariable>(Base);
}

/// The same bits, as a pointer into \p Space.
static Value *retagPointer(IRBuilderBase &B, Value *Pointer, unsigned Space) {
  Type *Ty = Pointer->getType();
  return B.CreateIntToPtr(
      B.CreatePtrToInt(Pointer, Ty->getWithNewType(B.getInt64Ty())),
      Ty->getWithNewType(B.getPtrTy(Space)));
}

static Value *rewriteCast(IRBuilderBase &B, Operator &Cast) {
  Value *Source = Cast.getOperand(0);
  Type *Global = Cast.getType()->getWithNewType(B.getPtrTy(GlobalSpace));
  // The builder would fold these two into a new cast between the spaces.
  if (auto *Inner = dyn_cast<ConstantExpr>(Source);
      isa_and_nonnull<AddrSpaceCastOperator>(Inner) &&
      isIn(Cast, ConstantSpace) && isIn(*Inner->getOperand(0), ConstantSpace))
    return Inner->getOperand(0);
  if (isIn(Cast, ConstantSpace))
    return retagPointer(B, B.CreateAddrSpaceCast(Source, Global),
                        ConstantSpace);
  if (!isIn(*Source, ConstantSpace) || isInBank(*Source))
    return nullptr;
  return B.CreateAddrSpaceCast(retagPointer(B, Source, GlobalSpace),
                               Cast.getType());
}

/// Whether \p I is an intrinsic that does not go to memory with its pointers.
static bool isAddressOnly(Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call &&
         (Call->doesNotAccessMemory() || Call->isAssumeLikeIntrinsic() ||
          getArgumentAliasingToReturnedPointer(Call,
                                               /*MustPreserveNullness=*/false));
}

static void rewriteConstantAccess(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!isa<LoadInst, IntrinsicInst>(I) && !(Call && Call->isInlineAsm()))
    return;
  auto IsMoved = [&](Use &U) {
    // A masked load of pointers has such pointers for its idle lanes too.
    bool IsResult = U.getOperandNo() != 0 && U->getType() == I.getType() &&
                    isa<IntrinsicInst>(I);
    return isIn(*U, ConstantSpace) && !isInBank(*U) && !IsResult;
  };
  if (none_of(I.operands(), IsMoved) || isAddressOnly(I))
    return;
  if (Call &&
      (Call->isInlineAsm() || !Intrinsic::isOverloaded(Call->getIntrinsicID())))
    return reportError(I, describe(I) +
                              " takes a pointer to constant memory, which in "
                              "this module may be global memory; cast it to a "
                              "generic pointer");
  IRBuilder<> B(&I);
  for (Use &U : make_filter_range(I.operands(), IsMoved))
    U.set(retagPointer(B, U, GlobalSpace));
  if (!Call) {
    if (cast<LoadInst>(I).isSimple())
      I.setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(I.getContext(), {}));
    return;
  }
  SmallVector<Type *, 4> Operands, Overloads;
  for (Value *Operand : Call->args())
    Operands.push_back(Operand->getType());
  Intrinsic::getIntrinsicSignature(
      Call->getIntrinsicID(),
      FunctionType::get(Call->getType(), Operands, /*isVarArg=*/false),
      Overloads);
  Call->setCalledFunction(
      declareIntrinsic(I.getModule(), Call->getIntrinsicID(), Overloads));
}

static void passAsGlobal(Function &Kernel) {
  SmallVector<ParameterChange, 2> Changes;
  for (Argument &Arg : Kernel.args())
    if (Arg.getType()->isPointerTy() && isIn(Arg, ConstantSpace))
      Changes.push_back({Arg.getArgNo(),
                         PointerType::get(Kernel.getContext(), GlobalSpace),
                         getAttributes(Arg)});
  if (Changes.empty() || Kernel.isDeclaration())
    return;
  changeParameters(Kernel, Changes, [](Argument &Old, Argument &New) {
    Old.replaceAllUsesWith(IRBuilder<>(&getStart(*New.getParent()))
                               .CreateAddrSpaceCast(&New, Old.getType()));
  });
}

/// A list of used symbols cannot hold what a constant pointer is to become.
static void makeUsedListsGeneric(Module &M) {
  for (bool IsCompilerUsed : {false, true}) {
    SmallVector<GlobalValue *, 8> Members;
    GlobalVariable *List =
        collectUsedGlobalVariables(M, Members, IsCompilerUsed);
    if (!List || !holdsConstantPointer(List->getValueType()))
      continue;
    List->eraseFromParent();
    (IsCompilerUsed ? appendToCompilerUsed : appendToUsed)(M, Members);
  }
}

static void reportImport(GlobalValue &Import, const Twine &What) {
  reportError(*Import.getParent(),
              describe(Import) + " is in another module and " + What +
                  ", but here pointers to constant memory also point to global "
                  "memory; use generic pointers for it");
}

/// The variables that must leave the bank for the rest to fit.
static SmallPtrSet<GlobalVariable *, 4> findOverflow(Module &M) {
  std::multimap<uint64_t, GlobalVariable *> Sizes;
  uint64_t Bytes = 0;
  for (GlobalVariable &Variable : M.globals()) {
    if (!isIn(Variable, ConstantSpace) || Variable.isDeclaration() ||
        Variable.getSection() == "llvm.metadata")
      continue;
    const DataLayout &DL = M.getDataLayout();
    uint64_t End = alignTo(Bytes, Variable.getPointerAlignment(DL)) +
                   DL.getTypeAllocSize(Variable.getValueType());
    Sizes.emplace(End - Bytes, &Variable);
    Bytes = End;
  }
  SmallPtrSet<GlobalVariable *, 4> Overflow;
  if (Bytes <= nvptx::ConstantBankBytes)
    return Overflow;
  // Those that stay may then be padded in another way.
  Bytes = 0;
  for (auto [Size, Variable] : Sizes) {
    Bytes += Size + Variable->getPointerAlignment(M.getDataLayout()).value();
    if (Bytes > nvptx::ConstantBankBytes)
      Overflow.insert(Variable);
  }
  return Overflow;
}

/// Whether another module may hold a pointer into \p M's part of the bank.
static bool sharesBank(Module &M) {
  return any_of(M, crossesModules) ||
         any_of(M.globals(), [](GlobalVariable &Variable) {
           return isIn(Variable, ConstantSpace) && !Variable.hasLocalLinkage();
         });
}

bool gpufix::legalizeConstantPointers(Module &M, const PassContext &Ctx) {
  // OpenCL's driver binds such a parameter to a bank.
  if (getVendor(M) != Vendor::NVIDIA || getTriple(M).getOS() == Triple::NVCL ||
      hasErrors(M))
    return false;
  SmallPtrSet<GlobalVariable *, 4> Overflow = findOverflow(M);
  // The link may drop enough, and the other modules would disagree.
  if (!Overflow.empty() && Ctx.IsBeforeLink && sharesBank(M))
    Overflow.clear();
  if (Overflow.empty() && !mixesSpaces(M))
    return false;
  const DataLayout &DL = M.getDataLayout();
  if (DL.getPointerSize(ConstantSpace) != DL.getPointerSize(GlobalSpace)) {
    reportError(M, "a pointer to constant memory points to global memory here, "
                   "but is too short for that; do not use short pointers");
    return true;
  }

  for (Function *Kernel : getKernels(M))
    passAsGlobal(*Kernel);
  for (Function &F : make_filter_range(M, crossesModules)) {
    if (F.isDeclaration()) {
      reportImport(F, "takes or gives a pointer to constant memory");
      continue;
    }
    remarkDone(PassID::Legalize, "MadeInternal", F,
               "made the function internal, since its pointers to constant "
               "memory now hold global addresses");
    makeInternal(F);
  }

  makeUsedListsGeneric(M);
  bool CastsGeneric = false;
  forEachOperator(M, [&](Operator &Op) {
    CastsGeneric |= isa<AddrSpaceCastOperator>(Op) &&
                    isIn(*Op.getOperand(0), GenericSpace) &&
                    (isIn(Op, ConstantSpace) || isMixingCast(Op));
  });
  for (GlobalVariable &Variable : make_early_inc_range(M.globals())) {
    Variable.removeDeadConstantUsers();
    if (!isIn(Variable, ConstantSpace) ||
        (!Overflow.contains(&Variable) &&
         canStayInBank(Variable, CastsGeneric)))
      continue;
    if (Variable.isDeclaration())
      reportImport(Variable, "in constant memory");
    else
      replaceVariable(Variable, Variable.getValueType(),
                      Variable.getInitializer(), GlobalSpace);
  }

  for (Function &F : M)
    for_each(instructions(F), rewriteConstantAccess);
  rewriteOperators(M, [](IRBuilderBase &B, Operator &Op) {
    return isa<AddrSpaceCastOperator>(Op) ? rewriteCast(B, Op) : nullptr;
  });
  return true;
}
