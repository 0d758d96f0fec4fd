//===- PointerAttrs.cpp - Facts about a kernel's pointers -----------------===//
//
// A load goes through the non-coherent cache, or the scalar unit, only if LLVM
// knows that nothing in the kernel writes its memory.
//
//   @k(ptr %in, ptr %out)  =>  @k(ptr noalias readonly %in, ptr noalias ...)
//
// readonly and writeonly are proved from a pointer's uses. The rest is the
// user's promise, applied where Analysis/KernelAccesses.h has no objection. A
// pointer inside a struct can have no attribute, so its accesses get metadata.
//
// The input's own noalias is checked first; see Transforms/OwnNoAlias.cpp.
//
// noalias is legal when each write of the kernel is traced to one of its
// pointers, and each read too if this one is written. A written pointer also
// needs a kernel with no fence, ordered atomic or unknown call, and all its
// accesses on one side of the barriers. A field gets scopes when its offset is
// constant and the struct is not written; its loads are invariant when it is
// never written through and each write is traced.
//
// On NVIDIA, a kernel that names a variable gets invariant loads with no
// promise too, where each write is traced to memory that cannot be the load's,
// and nothing synchronizes with the host or another workgroup.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Candidates.h"
#include "Analysis/KernelAccesses.h"
#include "Analysis/Kernels.h"
#include "Analysis/Origins.h"
#include "Analysis/PointerUses.h"
#include "Analysis/UseSummaries.h"
#include "Passes/Passes.h"
#include "Support/Marks.h"
#include "Transforms/AliasScopes.h"
#include "Transforms/NoAlias.h"
#include "Transforms/OwnNoAlias.h"
#include "Transforms/ParameterAttributes.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

static bool isPointerParameter(const Argument &Arg) {
  return Arg.getType()->isPointerTy() && !isPassedByValue(Arg);
}

/// readonly or writeonly, if the uses of \p Arg prove one.
static std::optional<Attribute::AttrKind> findAccess(Argument &Arg,
                                                     UseSummaries &Summaries) {
  if (unsigned Kinds = Summaries.get(Arg); !(Kinds & UseSummaries::Other)) {
    if (Kinds & UseSummaries::Volatile)
      return std::nullopt;
    if (!(Kinds & UseSummaries::Writes))
      return Attribute::ReadOnly;
    if (!(Kinds & UseSummaries::Reads))
      return Attribute::WriteOnly;
    return std::nullopt;
  }
  PointerUses Uses(Arg);
  // The linker may pick a body with a store that was optimized out of this one.
  if (Uses.whyEscapes() || any_of(Uses.calls(), [](CallBase *Call) {
        return !Call->getCalledFunction()->hasExactDefinition();
      }))
    return std::nullopt;
  bool IsWritten = Uses.whyWritten().has_value();
  if ((IsWritten && any_of(Uses.accesses(), mayRead)) ||
      any_of(Uses.accesses(), [](const PointerAccess &Access) {
        return Access.instruction().isVolatile();
      }))
    return std::nullopt;
  return IsWritten ? Attribute::WriteOnly : Attribute::ReadOnly;
}

static bool inferAccess(Argument &Arg, ParameterAttributes &Attrs,
                        UseSummaries &Summaries) {
  if (!isPointerParameter(Arg) || Arg.onlyReadsMemory() ||
      Arg.hasAttribute(Attribute::WriteOnly) ||
      Arg.hasAttribute(Attribute::Writable) || Arg.use_empty())
    return false;
  std::optional<Attribute::AttrKind> Access = findAccess(Arg, Summaries);
  if (Access)
    Attrs.add(Arg, *Access);
  return Access.has_value();
}

static bool applyAlignment(Function &Kernel, const KernelAccesses &Memory,
                           Align Promised) {
  ParameterAttributes Attrs(Kernel);
  bool Changed = false;
  for (const KernelAccesses::Root &R : Memory.roots()) {
    // OpenMP passes numbers as pointers.
    if (R.Accesses.empty())
      continue;
    LLVMContext &Ctx = R.Parameter->getContext();
    auto Raises = [&](Value *V) {
      return V->getPointerAlignment(R.Parameter->getParent()->getDataLayout()) <
             Promised;
    };
    if (R.Loads.empty() && Raises(R.Parameter)) {
      Attrs.add(*R.Parameter, Attribute::getWithAlignment(Ctx, Promised));
      Changed = true;
    }
    for (LoadInst *Load : make_filter_range(R.Loads, Raises)) {
      Load->setMetadata(
          LLVMContext::MD_align,
          MDNode::get(Ctx, ConstantAsMetadata::get(ConstantInt::get(
                               Type::getInt64Ty(Ctx), Promised.value()))));
      Changed = true;
    }
  }
  return Changed;
}

/// For the roots that have no noalias. No barrier is tagged, so this carries no
/// value across one. Helpers stay as they are: other kernels may call them.
static bool tagAccesses(Function &Kernel, const KernelAccesses &Memory) {
  ArrayRef<KernelAccesses::Root> Roots = Memory.roots();
  if (all_of(Roots, [](const KernelAccesses::Root &R) {
        return R.Loads.empty() && R.Parameter->hasNoAliasAttr();
      }))
    return false;
  if (Roots.size() > AliasScopes::MaxObjects)
    remarkMissed(PassID::PointerAttrs, "NoScopes", Kernel,
                 "its accesses get no alias scopes: it has more than " +
                     Twine(AliasScopes::MaxObjects) + " pointers");
  AliasScopes Scopes(Kernel.getContext(), ArgumentScopeDomain, Roots.size());
  bool Changed = false;
  for (const auto &[I, Own] : Memory.accesses()) {
    if (I->getFunction() != &Kernel || I->isAtomic() || I->isVolatile() ||
        !isa<LoadInst, StoreInst, MemIntrinsic>(I) ||
        AliasScopes::isTagged(*I, ArgumentScopeDomain))
      continue;
    Scopes.tag(*I, Own);
    if (isa<LoadInst>(I) && all_of(Own, [&](unsigned Number) {
          return Memory.isNeverWritten(Roots[Number]);
        }))
      I->setMetadata(LLVMContext::MD_invariant_load,
                     MDNode::get(I->getContext(), {}));
    Changed = true;
  }
  return Changed;
}

namespace {
enum class Stage : uint8_t { Early, Late, Last };
} // namespace

/// A promise may name its kernels just as kernel= has.
static Options resolveNames(Module &M, const Options &Given) {
  std::vector<Candidate> Kernels;
  if (!Given.Kernels.empty())
    for (Function *Kernel : getKernels(M))
      Kernels.push_back({Kernel, Kernel, FunctionName(Kernel->getName())});
  auto Chosen = [&](StringRef Name) {
    return is_contained(Given.Kernels, Name) ? findBestFits(Name, Kernels)
                                             : Candidates();
  };
  Options Opts = Given;
  for (StringRef Name : Given.NoAlias)
    for (const Candidate *C : Chosen(Name))
      Opts.NoAlias.emplace_back(C->Symbol->getName());
  Opts.Alignments.clear();
  for (const auto &[Name, Promised] : Given.Alignments) {
    Opts.Alignments.emplace_back(Name, Promised);
    for (const Candidate *C : Chosen(Name))
      Opts.Alignments.emplace_back(C->Symbol->getName(), Promised);
  }
  return Opts;
}

static bool areApart(Function &Kernel, const Options &Opts) {
  return Opts.assumesNoAlias(Kernel.getName()) ||
         any_of(Kernel.args(), getBinding);
}

static bool applyPromises(Module &M, const PassContext &Ctx, Stage When) {
  Options Opts = resolveNames(M, Ctx.Opts);
  bool Changed = false;
  for (Function *Kernel : getKernels(M)) {
    if (Kernel->isDeclaration() || !Ctx.tunes(*Kernel))
      continue;
    bool AreApart = areApart(*Kernel, Opts);
    MaybeAlign Promised = Opts.getAssumedAlign(Kernel->getName());
    if (!AreApart && !Promised)
      continue;
    KernelAccesses Memory(*Kernel);
    if (Promised)
      Changed |= applyAlignment(*Kernel, Memory, *Promised);
    if (AreApart)
      Changed |= addNoAlias(*Kernel, Memory, When == Stage::Last);
    if (AreApart && When != Stage::Early)
      Changed |= tagAccesses(*Kernel, Memory);
  }
  return Changed;
}

bool gpufix::checkPointerAttrs(Module &M, const PassContext &Ctx) {
  if (!getVendor(M))
    return false;
  bool Changed = withdrawNoAlias(M);
  return applyPromises(M, Ctx, Stage::Early) || Changed;
}

bool gpufix::inferPointerAttrs(Module &M, const PassContext &Ctx) {
  if (!getVendor(M) || hasErrors(M))
    return false;
  bool Changed = false;
  for (Function *Kernel : getKernels(M))
    Changed |= reconsiderNoAlias(*Kernel);
  Changed |= applyPromises(M, Ctx, Stage::Late);
  UseSummaries Summaries;
  for (Function *Kernel : getKernels(M))
    if (!Kernel->isDeclaration() && Ctx.tunes(*Kernel)) {
      ParameterAttributes Attrs(*Kernel);
      for (Argument &Arg : Kernel->args())
        Changed |= inferAccess(Arg, Attrs, Summaries);
    }
  return Changed;
}

bool gpufix::reapplyPromises(Module &M, const PassContext &Ctx) {
  return getVendor(M) && !hasErrors(M) && applyPromises(M, Ctx, Stage::Last);
}

/// The functions that name a variable in global memory that may be written.
static FunctionSet findVariableUsers(Module &M) {
  SmallSetVector<Value *, 8> Names;
  for (GlobalVariable &Variable : M.globals())
    if (!Variable.isConstant() && Variable.getAddressSpace() <= GlobalSpace)
      Names.insert(&Variable);
  FunctionSet Found;
  for (size_t Next = 0; Next != Names.size(); ++Next)
    for (User *U : Names[Next]->users())
      if (auto *I = dyn_cast<Instruction>(U))
        Found.insert(I->getFunction());
      else if (isa<ConstantExpr>(U))
        Names.insert(U);
  return Found;
}

bool gpufix::markUnwrittenLoads(Module &M, const PassContext &Ctx) {
  if (getVendor(M) != Vendor::NVIDIA || !Ctx.isOptimizing() || hasErrors(M))
    return false;
  Options Opts = resolveNames(M, Ctx.Opts);
  bool Changed = false;
  for (Function *Kernel : withCallers(findVariableUsers(M).getArrayRef())) {
    if (!isKernel(*Kernel) || !getCallsTo(*Kernel).empty() ||
        !Ctx.tunes(*Kernel))
      continue;
    SmallVector<LoadInst *, 8> Loads =
        KernelAccesses(*Kernel).findUnwrittenLoads(areApart(*Kernel, Opts));
    erase_if(Loads, [](LoadInst *Load) {
      return Load->hasMetadata(LLVMContext::MD_invariant_load);
    });
    if (Loads.empty())
      continue;
    for (LoadInst *Load : Loads)
      Load->setMetadata(LLVMContext::MD_invariant_load,
                        MDNode::get(M.getContext(), {}));
    remarkDone(PassID::PointerAttrs, "NonCoherent", *Kernel,
               "loads of memory that it never writes are now non-coherent");
    Changed = true;
  }
  return Changed;
}
