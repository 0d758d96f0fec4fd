//===- KernelAccesses.cpp - What each access of a kernel is based on ------===//

#include "Analysis/KernelAccesses.h"
#include "Analysis/CLibrary.h"
#include "Analysis/Kernels.h"
#include "Analysis/KnownCalls.h"
#include "Analysis/Markers.h"
#include "Analysis/Origins.h"
#include "Analysis/PointerSources.h"
#include "Analysis/PointerUses.h"
#include "Analysis/SlotMemo.h"
#include "Support/Marks.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"

using namespace llvm;
using namespace gpufix;

/// The most parameters and results that one address is traced through.
static constexpr unsigned MaxTracedSteps = 256;

static bool mayBeGlobal(const Value &Pointer) {
  return !is_contained<unsigned>({SharedSpace, PrivateSpace},
                                 Pointer.getType()->getPointerAddressSpace());
}

KernelAccesses::KernelAccesses(Function &Kernel)
    : Kernel(Kernel), Functions(withCallees(&Kernel)) {
  SlotMemo Memo;
  for (Argument &Arg : Kernel.args()) {
    if (isPassedByValue(Arg)) {
      if (!PointerUses(Arg).whyWritten())
        ConstantStructs.insert(&Arg);
    } else if (Arg.getType()->isPointerTy() && mayBeGlobal(Arg)) {
      RootNumbers[{&Arg, 0}] = Roots.size();
      Roots.push_back({&Arg});
    }
  }
  // visit() accounts for any other call as a whole.
  for (Function *F : Functions)
    for (Instruction &I : instructions(*F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && getVisibleCallee(*Call))
        Calls[Call->getCalledFunction()].push_back(Call);
  for (Function *F : Functions)
    for (Instruction &I : instructions(*F))
      if (I.mayReadOrWriteMemory())
        visit(I);
}

std::optional<unsigned> KernelAccesses::getField(LoadInst &Load) {
  auto [Base, Offset] =
      splitOffset(*Load.getPointerOperand(), Kernel.getDataLayout());
  auto *Struct = dyn_cast<Argument>(Base);
  if (!Struct || !ConstantStructs.contains(Struct))
    return std::nullopt;
  auto [Entry, IsNew] = RootNumbers.try_emplace({Struct, Offset}, Roots.size());
  if (IsNew)
    Roots.push_back({Struct});
  Roots[Entry->second].Loads.insert(&Load);
  return Entry->second;
}

bool KernelAccesses::isHidden(GlobalVariable *Variable) {
  auto [Entry, IsNew] = AreHidden.try_emplace(Variable);
  if (!IsNew || !Variable->hasLocalLinkage() ||
      Variable->isExternallyInitialized() || Variable->hasSection())
    return Entry->second;
  // The host can look up what is in llvm.used or llvm.compiler.used.
  PointerUses Uses(*Variable);
  return Entry->second = !Uses.whyEscapes() &&
                         none_of(Uses.addresses(), IsaPred<ConstantArray>);
}

/// Whether \p Object is memory that the launch's pointers cannot write to.
static bool isOtherMemory(Value &Object) {
  if (!Object.getType()->isPointerTy())
    return false;
  auto *Arg = dyn_cast<Argument>(&Object);
  auto *Call = dyn_cast<CallBase>(&Object);
  auto *Variable = dyn_cast<GlobalVariable>(&Object);
  return !mayBeGlobal(Object) || isa<AllocaInst>(Object) ||
         (Arg && (Arg->hasByValAttr() || isPassedByValue(*Arg))) ||
         (Call && isLaunchData(*Call)) ||
         (Variable && (Variable->isConstant() ||
                       Variable->getAddressSpace() == ConstantSpace));
}

KernelAccesses::Trace KernelAccesses::trace(Value &Pointer) {
  Trace Found;
  Found.MayBeUnknown = !Pointer.getType()->isPointerTy();
  Found.MayBeOtherMemory = !Found.MayBeUnknown && !mayBeGlobal(Pointer);
  if (Found.MayBeUnknown || Found.MayBeOtherMemory)
    return Found;

  auto StopsAt = [&](Value &Object) {
    return Traces.contains(&Object) || isOtherMemory(Object);
  };
  for (Value *Object :
       findSources(Pointer, {StopsAt, &Calls, MaxTracedSteps}).Objects) {
    if (isa<ConstantPointerNull, UndefValue>(Object))
      continue;
    auto *Load = dyn_cast<LoadInst>(Object);
    if (auto Earlier = Traces.find(Object); Earlier != Traces.end()) {
      Found.Roots.set_union(Earlier->second.Roots);
      Found.Variables.set_union(Earlier->second.Variables);
      Found.MayBeUnknown |= Earlier->second.MayBeUnknown;
      Found.MayBeOtherMemory |= Earlier->second.MayBeOtherMemory;
    } else if (isOtherMemory(*Object)) {
      Found.MayBeOtherMemory = true;
    } else if (auto *Variable = dyn_cast<GlobalVariable>(Object)) {
      Found.Variables.insert(Variable);
    } else if (auto Parameter =
                   RootNumbers.find({dyn_cast<Argument>(Object), 0});
               Parameter != RootNumbers.end()) {
      Found.Roots.insert(Parameter->second);
    } else if (std::optional<unsigned> Field =
                   Load && Load->getType()->isPointerTy() ? getField(*Load)
                                                          : std::nullopt) {
      Found.Roots.insert(*Field);
    } else {
      Found.MayBeUnknown = true;
    }
  }
  if (Value &Base = getObject(Pointer);
      isa<PHINode, SelectInst, Argument>(Base))
    Traces.try_emplace(&Base, Found);
  return Found;
}

/// Whether \p Call reaches the program's memory through its operands alone.
static bool usesOnlyOperands(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Call.onlyAccessesInaccessibleMemOrArgMem() || isLibraryCall(Call) ||
         isPlainAssembly(Call) || Call.doesNotReturn() ||
         (Callee && Callee->isIntrinsic() &&
          (isWorkgroupSync(Call) || isWiderSync(Call) ||
           !getVendorOfIntrinsic(*Callee))) ||
         (Callee && getMarkerInfo(*Callee));
}

void KernelAccesses::visit(Instruction &I) {
  Access Own{&I, {}};
  bool IsTraced = true;
  auto Note = [&](Value &Pointer, bool Writes) {
    Trace Found = trace(Pointer);
    IsTraced &= !Found.MayBeUnknown && !Found.MayBeOtherMemory &&
                Found.Variables.empty();
    if (Found.MayBeUnknown ||
        !all_of(Found.Variables, [&](auto *V) { return isHidden(V); }))
      (Writes ? UnknownWrite : UnknownRead) = &I;
    HasUntracedWrite |= Writes && Found.MayBeUnknown;
    if (Writes)
      WrittenVariables.insert(Found.Variables.begin(), Found.Variables.end());
    for (unsigned Number : Found.Roots) {
      Own.Roots.push_back(Number);
      Roots[Number].Accesses.push_back(&I);
      Roots[Number].IsWritten |= Writes;
    }
  };

  if (auto *Call = dyn_cast<CallBase>(&I)) {
    bool IsVisible = getVisibleCallee(*Call);
    if (Call->isLifetimeStartOrEnd() || Call->isDroppable())
      return;
    if (!IsVisible && (!usesOnlyOperands(*Call) || isPrintf(*Call))) {
      IsTraced = false;
      bool Writes = !Call->onlyReadsMemory() && !isPrintf(*Call);
      (Writes ? UnknownWrite : UnknownRead) = &I;
      HasUntracedWrite |= Writes;
    }
    for (Use &U : Call->args()) {
      bool IsCopied = Call->isByValArgument(U.getOperandNo());
      if (U->getType()->isPtrOrPtrVectorTy() && (!IsVisible || IsCopied))
        Note(*U, !Call->onlyReadsMemory() &&
                     !Call->onlyReadsMemory(U.getOperandNo()) &&
                     !isCopySource(U));
    }
    if (IsVisible)
      return;
  } else if (!isa<FenceInst>(I)) {
    Note(*I.getOperand(isa<StoreInst>(I) ? 1 : 0), !isa<LoadInst>(I));
  }
  if (IsTraced && !Own.Roots.empty())
    Traced.push_back(std::move(Own));
}

/// With whom \p I may exchange data. Polling counts, even without a fence.
static Sync getExchange(Instruction &I) {
  // clang says that assembly with a result and no clobber touches no memory.
  if (auto *Call = dyn_cast<CallBase>(&I);
      Call && Call->isInlineAsm() && !isPlainAssembly(*Call))
    return Sync::Wider;
  if (!I.mayReadOrWriteMemory())
    return Sync::None;
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && !Load->isSimple())
    return Sync::Wider;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) && !I.use_empty() &&
      mayBeGlobal(*I.getOperand(0)) &&
      (!isKernel(*I.getFunction()) || isInCycle(I)))
    return Sync::Wider;
  return MMRAMetadata(I).hasTag(TagPrefix, CudaRelaxedTag) ? Sync::None
                                                           : getSync(I);
}

SmallVector<LoadInst *, 8> KernelAccesses::findUnwrittenLoads(bool AreApart) {
  Sync Strongest = Sync::None;
  for (Function *F : Functions)
    for (Instruction &I : instructions(*F))
      Strongest = std::max(Strongest, getExchange(I));
  // The host or another kernel may then write too.
  if (HasUntracedWrite || Strongest == Sync::Wider)
    return {};

  auto IsNoAlias = [](const Root &R) {
    return R.Loads.empty() && R.Parameter->hasNoAliasAttr();
  };
  // Past a barrier, noalias says nothing about what other threads read.
  bool RootsKeepToThemselves = all_of(Roots, [&](const Root &R) {
    return !R.IsWritten || (IsNoAlias(R) && Strongest == Sync::None);
  });
  auto IsUnwrittenRoot = [&](unsigned Number) {
    return isNeverWritten(Roots[Number]) && !IsNoAlias(Roots[Number]) &&
           (AreApart || RootsKeepToThemselves);
  };
  auto IsUnwrittenVariable = [&](GlobalVariable *Variable) {
    return !WrittenVariables.contains(Variable) &&
           (RootsKeepToThemselves || isHidden(Variable));
  };

  SlotMemo Memo;
  SmallVector<LoadInst *, 8> Loads;
  for (Instruction &I : instructions(Kernel)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    if (!Load)
      continue;
    Trace Found = trace(*Load->getPointerOperand());
    if (!Found.MayBeUnknown && !Found.MayBeOtherMemory &&
        all_of(Found.Roots, IsUnwrittenRoot) &&
        all_of(Found.Variables, IsUnwrittenVariable))
      Loads.push_back(Load);
  }
  return Loads;
}

Refusal KernelAccesses::whyNotNoAlias(const Root &R) {
  if (Instruction *Unknown = UnknownWrite  ? UnknownWrite
                             : R.IsWritten ? UnknownRead
                                           : nullptr)
    return describe(*Unknown) + " may reach the same memory by another pointer";
  if (!R.IsWritten)
    return std::nullopt;
  if (!Order)
    Order.emplace(Kernel);
  // Within the workgroup, accesses that are all on one side of the barriers
  // hand nothing from one thread to another.
  auto Follows = [&](Instruction *I) { return Order->canFollowSync(*I); };
  auto Precedes = [&](Instruction *I) { return Order->canPrecedeSync(*I); };
  if (Order->strongest() != Sync::Wider &&
      (none_of(R.Accesses, Follows) ||
       (all_of(R.Accesses, Follows) && none_of(R.Accesses, Precedes))))
    return std::nullopt;
  return "the kernel writes to it, and noalias could carry a value across " +
         describe(*Order->example());
}
