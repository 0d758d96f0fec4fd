//===- Services.cpp - Printing, stopping and the heap ---------------------===//
//
// These functions need the driver, which has them under other names, or only in
// part. Each undefined one gets a body that another module's may replace:
//
//   declare i32 @puts(ptr)   =>   define linkonce i32 @puts(ptr) nobuiltin
//
// What already has a provider is left to it: the driver's own functions on
// NVPTX, OpenCL's printf, what OpenMP's device runtime defines, and the heap or
// the streams of a C library that the module needs anyway. What cannot be
// supplied is left to the link, with a warning.
//
//===----------------------------------------------------------------------===//

#include "Passes/Libcalls/Services.h"
#include "Analysis/ControlFlow.h"
#include "Passes/Libcalls/Libcalls.h"
#include "Passes/Passes.h"
#include "Support/Diagnostics.h"
#include "Target/GPUTarget.h"

using namespace llvm;
using namespace gpufix;

/// HIP's modules can have OpenCL's version too, from the libraries.
static bool isOpenCLPrintf(const Function &F) {
  return F.getName() == "printf" && !F.arg_empty() &&
         F.getArg(0)->getType() ==
             PointerType::get(F.getContext(), ConstantSpace) &&
         F.getParent()->getNamedMetadata("opencl.ocl.version");
}

static bool isInDriver(StringRef Name, const Module &M) {
  return getVendor(M) == Vendor::NVIDIA &&
         is_contained({"malloc", "free", "vprintf"}, Name);
}

static bool awaitsOpenMP(const Module &M, const PassContext &Ctx) {
  return !isWholeProgram(Ctx) && M.getModuleFlag("openmp-device");
}

/// On AMDGPU OpenMP's host side has no buffer for ockl, so it must do all the
/// printing.
static bool isOpenMPs(const Service &S, const Module &M) {
  return is_contained({"printf", "malloc", "free", "__assert_fail"},
                      S.Call.Name) ||
         (getVendor(M) == Vendor::AMD && S.Needs != Service::Nothing);
}

/// Only a C library has these functions, and they take only its own blocks and
/// streams. A link would prefer our bodies to those in the library's archive.
static bool awaitsLibrary(Service::NeedKind Needs, const Module &M,
                          const PassContext &Ctx) {
  static constexpr StringLiteral OnBlocks[] = {"realloc", "reallocarray",
                                               "malloc_usable_size"};
  static constexpr StringLiteral OnStreams[] = {
      "fopen",    "fopen64",        "fdopen",  "freopen", "fopencookie",
      "fmemopen", "open_memstream", "tmpfile", "fclose",  "setvbuf",
      "setbuf",   "ferror",         "fileno"};
  auto IsNeeded = [&](StringRef Name) {
    const Function *F = M.getFunction(Name);
    return F && isNeeded(*F);
  };
  return !isWholeProgram(Ctx) &&
         ((Needs == Service::Heap && any_of(OnBlocks, IsNeeded)) ||
          ((Needs == Service::Console || Needs == Service::ConsoleIfAny) &&
           any_of(OnStreams, IsNeeded)));
}

namespace {
class ServiceLowering {
public:
  ServiceLowering(Module &M, const PassContext &Ctx) : M(M), Ctx(Ctx) {}

  bool forbidFolding();
  bool supply();
  void reportMissing();

private:
  /// The service that \p F is, unless another provider has it.
  const Service *findOurs(const Function &F) const;
  Refusal whyMissing(const Service &S);
  bool isDefinedByUser(StringRef Name) const;
  const Libcall *findRoutine(StringRef Name);
  bool wrapDriverFunction(Function &F);

  Module &M;
  const PassContext &Ctx;
  std::optional<Refusal> OcklProblem;
};
} // namespace

const Service *ServiceLowering::findOurs(const Function &F) const {
  const Service *S = isNeeded(F) ? findService(F.getName()) : nullptr;
  if (!S || isOpenCLPrintf(F) || isInDriver(F.getName(), M) ||
      awaitsLibrary(S->Needs, M, Ctx) ||
      (awaitsOpenMP(M, Ctx) && isOpenMPs(*S, M)))
    return nullptr;
  return S;
}

Refusal ServiceLowering::whyMissing(const Service &S) {
  // A header would break another module's free of the block, and a table of
  // sizes would go stale by it.
  if (S.Needs == Service::BlockSize)
    return "a GPU's heap does not tell a block's size; use malloc, memcpy and "
           "free in its place";
  if (getVendor(M) != Vendor::AMD ||
      (S.Needs != Service::Console && S.Needs != Service::Heap))
    return std::nullopt;
  if (!OcklProblem)
    OcklProblem = whyNoOckl(M, Ctx.Opts);
  return *OcklProblem;
}

bool ServiceLowering::isDefinedByUser(StringRef Name) const {
  const GlobalValue *Symbol = M.getNamedValue(Name);
  return Symbol && !Symbol->isDeclaration() &&
         Symbol->getLinkage() != GlobalValue::LinkOnceAnyLinkage;
}

const Libcall *ServiceLowering::findRoutine(StringRef Name) {
  static constexpr Libcall AlignedBySize = {"aligned_by_size", "p", "zz"};
  if (StringRef Own = Name; Own.consume_front(OwnPrefix))
    return &findService(Own.split('.').first)->Call;
  const Service *S = findOurs(*M.getFunction(Name));
  if (!S || S->isVariadic() || whyMissing(*S))
    return nullptr;
  // The user's free takes only blocks from the user's malloc.
  if (is_contained({"aligned_alloc", "memalign"}, Name) &&
      (isDefinedByUser("malloc") || awaitsLibrary(Service::Heap, M, Ctx)))
    return &AlignedBySize;
  return &S->Call;
}

/// A declaration like \p F, for our routine of that name.
static Function &declareOwn(Function &F) {
  Function *Own =
      Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage,
                       OwnPrefix + F.getName() + ".like", F.getParent());
  Own->copyAttributesFrom(&F);
  return *Own;
}

/// Undoes declareOwn where the signature did not fit the routine: that function
/// is the user's, and only has the library's name.
static void restoreNames(Module &M) {
  SmallVector<Function *, 2> Unfit;
  for (Function &F : M)
    if (F.isDeclaration() && F.getName().starts_with(OwnPrefix))
      Unfit.push_back(&F);
  for (Function &F : make_pointee_range(Unfit)) {
    StringRef Name = F.getName().drop_front(OwnPrefix.size());
    std::string Original = Name.split('.').first.str();
    GlobalValue *Symbol = M.getNamedValue(Original);
    if (Symbol && (!Symbol->isDeclaration() || !Symbol->use_empty())) {
      F.replaceAllUsesWith(Symbol);
      F.eraseFromParent();
      continue;
    }
    // The routine that did not fit may have left the library's declaration.
    if (Symbol)
      Symbol->eraseFromParent();
    F.setName(Original);
  }
}

/// ptxas takes the address of none of the driver's functions, and lets a call
/// pass operands of another size than they read.
bool ServiceLowering::wrapDriverFunction(Function &F) {
  const DataLayout &DL = M.getDataLayout();
  bool IsNarrow = any_of(F.args(), [&](Argument &Parameter) {
    return DL.getTypeSizeInBits(Parameter.getType()) !=
           DL.getPointerSizeInBits();
  });
  if (IsNarrow || F.isVarArg()) {
    F.replaceAllUsesWith(&declareOwn(F));
    F.eraseFromParent();
    return true;
  }
  if (!F.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false,
                         /*IgnoreAssumeLikeCalls=*/true,
                         /*IngoreLLVMUsed=*/true,
                         /*IgnoreARCAttachedCall=*/false,
                         /*IgnoreCastedDirectCall=*/true))
    return false;
  F.replaceUsesWithIf(&declareOwn(F), [](Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    return !Call || !Call->isCallee(&U);
  });
  return true;
}

/// Whether another file's body for \p F may take its operands otherwise. A
/// mangled name fixes the signature, and definePrintf always uses C's.
static bool hasManyForms(const Function &F) {
  const Service *S = findService(F.getName());
  return S && !S->isVariadic() && S->Call.Operands != "*" &&
         !F.getName().starts_with("_Z");
}

/// A realloc that reads a block's header needs every block to have one.
static void giveBlocksHeaders(Module &M) {
  if (none_of(M, [](Function &F) {
        return isNeeded(F) && F.getName().starts_with("gpufix.sized.realloc");
      }))
    return;
  for (Function &F : M)
    if (std::string Sized = ("gpufix.sized." + F.getName()).str();
        isNeeded(F) && findService(Sized))
      F.setName(Sized);
}

bool ServiceLowering::supply() {
  giveBlocksHeaders(M);
  bool Changed = defineServiceVariables(
      M, /*WithStreams=*/!awaitsLibrary(Service::Console, M, Ctx) &&
             !(awaitsOpenMP(M, Ctx) && getVendor(M) == Vendor::AMD));
  if (none_of(M, [](Function &F) {
        return isNeeded(F) && findService(F.getName());
      }))
    return Changed;
  SmallPtrSet<Function *, 32> Old;
  for (Function &F : M)
    if (!F.isDeclaration())
      Old.insert(&F);

  for (Function *F : SmallVector<Function *, 32>(make_pointer_range(M))) {
    if (isNeeded(*F) && isInDriver(F->getName(), M))
      Changed |= wrapDriverFunction(*F);
    else if (const Service *S = findOurs(*F);
             S && S->isVariadic() && !whyMissing(*S))
      Changed |= definePrintf(*F, *S, Ctx);
  }
  Changed |=
      supplyLibcalls(M, Ctx, [&](StringRef Name) { return findRoutine(Name); });
  restoreNames(M);

  SmallVector<Function *, 8> Weak;
  for (Function &F : M)
    if (F.hasLinkOnceLinkage() && !Old.contains(&F) && hasManyForms(F))
      Weak.push_back(&F);
  checkForms(Weak);

  SmallVector<Function *, 16> New;
  for (Function &F : M) {
    if (F.isDeclaration() || Old.contains(&F))
      continue;
    New.push_back(&F);
    if (StringRef Routine = F.getName(); Routine.consume_front(OwnPrefix)) {
      F.setLinkage(GlobalValue::InternalLinkage);
      F.setName("gpufix.libcall." + Routine.str());
    }
  }
  // Even a trap reads the queue's address, on gfx8.
  if (getVendor(M) == Vendor::AMD)
    allowAllInputs(New);
  return Changed;
}

bool ServiceLowering::forbidFolding() {
  bool Changed = false;
  for (Function &F : M) {
    const Service *S = findOurs(F);
    if (S && (S->isVariadic() || S->Needs == Service::Console) &&
        !F.hasFnAttribute(Attribute::NoBuiltin)) {
      F.addFnAttr(Attribute::NoBuiltin);
      Changed = true;
    }
  }
  return Changed;
}

void ServiceLowering::reportMissing() {
  for (Function &F : M) {
    const Service *S = findOurs(F);
    Refusal Why = S ? whyMissing(*S) : std::nullopt;
    if (!Why)
      continue;
    SmallVector<CallBase *, 8> Calls = getCallsTo(F);
    Place Where = Calls.empty() ? Place(M) : Place(*Calls[0]);
    if (isWholeProgram(Ctx))
      reportError(Where, "cannot supply " + describe(F) + ": " + *Why);
    else
      reportWarning(Where, "another module must define " + describe(F) +
                               ", since " + *Why);
  }
}

/// LLVM turns printf into puts, though another module may define it, and on
/// AMDGPU into calls that only OpenCL's library defines.
bool gpufix::prepareServices(Module &M, const PassContext &Ctx) {
  bool Changed = prepareFailures(M);
  return (getVendor(M) && ServiceLowering(M, Ctx).forbidFolding()) || Changed;
}

bool gpufix::lowerServices(Module &M, const PassContext &Ctx) {
  if (!getVendor(M))
    return false;
  bool Changed = lowerFailures(M, Ctx);
  // That link runs the plugin again, once it has searched its archives.
  if (Ctx.Opts.WholeProgram && Ctx.IsBeforeLink)
    return Changed;
  ServiceLowering Lowering(M, Ctx);
  Changed |= Lowering.supply();
  // ockl's code depends on the width of its caller's waves.
  Changed |= spreadSubgroupSizes(M, Ctx);
  if (getVendor(M) == Vendor::AMD)
    Changed |= linkOckl(M, Ctx);
  Lowering.reportMissing();
  return Changed;
}
