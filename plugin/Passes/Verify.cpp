//===- Verify.cpp - The rules that LLVM's verifier lacks ------------------===//
//
// Each of these would otherwise crash the back end, fail in ptxas or the linker
// with no word of the cause, or compile to wrong code.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/DirectLoads.h"
#include "Analysis/Kernels.h"
#include "Analysis/Markers.h"
#include "Analysis/OpenMPRegions.h"
#include "Analysis/Origins.h"
#include "Analysis/PointerUses.h"
#include "Analysis/SharedLayout.h"
#include "Analysis/TensorMaps.h"
#include "Analysis/UseSummaries.h"
#include "Passes/Passes.h"
#include "Passes/Steps.h"
#include "Support/Attributes.h"
#include "Support/Compat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace gpufix;

static void checkGridConstant(Argument &Arg) {
  Function &F = *Arg.getParent();
  std::string Subject = describe(Arg) + " is a grid_constant";
  if (!isKernel(F))
    reportError(F,
                Subject + ", which is valid only on a kernel; remove it here");
  // clang puts it on a number too, where it means nothing.
  else if (!Arg.hasAttribute(GPUTarget::get(F)->parameterForm().Kind) &&
           !Arg.getType()->isIntOrIntVectorTy() &&
           !Arg.getType()->isFPOrFPVectorTy())
    reportError(F, Subject +
                       " without byval; add byval, or state its layout "
                       "with the option by-value=" +
                       F.getName() + ":" + Twine(Arg.getArgNo()) +
                       ":SIZE:ALIGN");
  if (StringRef Text = getGridConstant(Arg).getValueAsString(); !Text.empty())
    reportError(F, Subject + " with the value \"" + Text +
                       "\"; the attribute takes none");
}

/// Before optimization, a write on a path that is never taken for this
/// parameter looks like any other; so only \p IsFinal reports unsure ones.
static void checkNotWritten(Argument &Arg, bool IsFinal,
                            UseSummaries &Summaries) {
  Function &F = *Arg.getParent();
  bool IsShared = isKernel(F) && Arg.hasByRefAttr() &&
                  GPUTarget::get(F)->parameterForm().Kind == Attribute::ByRef;
  if (F.isDeclaration() || !Arg.getType()->isPointerTy() ||
      (!IsShared && !isGridConstant(Arg)) || isGridConstantPointer(Arg) ||
      !(Summaries.get(Arg) & (UseSummaries::Writes | UseSummaries::Other)))
    return;
  std::string Subject =
      describe(Arg) + " of " + describe(F) +
      (isGridConstant(Arg) ? ", which is a grid_constant; write to a copy, or "
                             "remove the attribute"
                           : ", which is byref and constant; write to a copy");
  PointerUses Uses(Arg);
  Instruction *Sure = Uses.findSureWrite();
  const PointerAccess *Possible = IsFinal ? Uses.findWrite() : nullptr;
  if (!Sure && Possible && Possible->IsDirect)
    Sure = &Possible->instruction();
  if (!Sure)
    return;
  reportError(*Sure, describe(*Sure) + " writes to " + Subject);
  // Inlining would have the same write reported again, in another function.
  removeGridConstant(Arg);
  if (IsShared)
    Arg.removeAttr(Attribute::ByRef);
}

static void checkParameters(Function &Kernel) {
  Capabilities Caps = getCapabilities(Kernel);
  SmallVector<ParameterPlace, 8> Places = layOutParameters(Kernel);
  uint64_t Bytes = Places.empty() ? 0 : Places.back().end();
  for (Argument &Arg : Kernel.args())
    if (Error Why = Caps.checkParameterType(*Arg.getType()))
      reportError(Kernel, describe(Arg) + " " + toString(std::move(Why)));
  if (Error Limit = Caps.checkParameterBytes(Bytes))
    reportError(Kernel, "the kernel's parameters take " + Twine(Bytes) +
                            " bytes, but " + toString(std::move(Limit)));
}

static void checkInstruction(Instruction &I) {
  if (std::optional<DirectLoad> Load = DirectLoad::match(I))
    if (Load->Form != DirectLoad::Async && !getLaneStride(Load->Bytes))
      reportError(I,
                  describe(I) + " copies " + Twine(Load->Bytes) +
                      " bytes a lane, which no chip defines; the sizes are " +
                      listLaneWidths());
  if (auto *Slot = dyn_cast<AllocaInst>(&I))
    if (!is_contained<unsigned>({GenericSpace, PrivateSpace},
                                Slot->getAddressSpace()))
      reportError(I, describe(I) + " is in address space " +
                         Twine(Slot->getAddressSpace()) +
                         ", which is no stack; use a global variable");
}

static void checkMarkerUses(Function &F, const MarkerInfo &Info) {
  Module &M = *F.getParent();
  F.removeDeadConstantUsers();
  for (Use &U : F.uses()) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    auto *I = dyn_cast<Instruction>(U.getUser());
    if (!Call || !Call->isCallee(&U))
      reportError(
          I ? Place(*I) : Place(M),
          "the address of " + describe(F) +
              " is taken, but a marker can only be called; wrap it in a "
              "function");
    else if (!Info.accepts(*Call))
      reportError(*Call, describe(F) + " is declared as '" +
                             describe(*Call->getFunctionType()) +
                             "'; declare it as '" + Info.Signature + "'");
    else if (!Info.OnDevice && getVendor(M))
      reportError(*Call,
                  describe(F) + " is for host code; call it before the launch");
  }
}

/// What to do about \p Name, an intrinsic of the other vendor's.
static std::string adviseOnIntrinsic(StringRef Name) {
  // The first row with a part of the name counts.
  static constexpr std::pair<StringLiteral, StringLiteral> Advice[] = {
      {".shfl. .readlane .readfirstlane .ds.bpermute .ds.permute .ds.swizzle "
       ".dpp .permlane",
       "__gpufix_shuffle_i32 (or _i64, _f32, _f64)"},
      {".vote. .activemask .ballot .amdgcn.icmp .amdgcn.fcmp",
       "__gpufix_ballot"},
      {".redux. .wave.reduce.",
       "__gpufix_reduce_add_i32 (or _min, _max and the other types)"},
      {".laneid .lanemask. .mbcnt.", "__gpufix_lane_id"},
      {".warpsize .wavefrontsize", "__gpufix_subgroup_size"},
      {".nvvm.barrier.cta. .nvvm.barrier0 .nvvm.bar.sync .s.barrier",
       "__gpufix_barrier"},
      {".cp.async. .load.lds .load.to.lds .load.async.", "__gpufix_copy_async"},
  };
  for (auto [Parts, Marker] : Advice)
    if (any_of(split(Parts, ' '),
               [&](StringRef Part) { return Name.contains(Part); }))
      return ("use " + Marker + ", or that vendor's chip").str();
  return "compile it for that vendor's chip";
}

bool gpufix::verifyInput(Module &M, const PassContext &) {
  std::optional<Vendor> Own = getVendor(M);
  UseSummaries Summaries;
  for (Function &F : M) {
    if (const MarkerInfo *Info = getMarkerInfo(F))
      checkMarkerUses(F, *Info);
    else if (hasMarkerName(F))
      for (CallBase *Call : getCallsTo(F))
        reportError(*Call, describe(F) + " is no marker that gpufix knows; "
                                         "check its spelling");
    if (!Own)
      continue;

    if (std::optional<Vendor> Other = getVendorOfIntrinsic(F);
        Other && Other != Own)
      for (CallBase *Call : getCallsTo(F))
        reportError(*Call, describe(F) + " does not exist on " +
                               getTriple(M).str() + "; " +
                               adviseOnIntrinsic(F.getName()));
    for (Argument &Arg : F.args()) {
      if (isGridConstant(Arg) && !isGridConstantPointer(Arg))
        checkGridConstant(Arg);
      checkNotWritten(Arg, /*IsFinal=*/false, Summaries);
    }
    if (isKernel(F))
      checkParameters(F);
    for (Instruction &I : instructions(F))
      checkInstruction(I);
  }
  return hasErrors(M);
}

/// A library's code has come in since verifyInput. After an error, inlining
/// would have that reported again in other functions.
bool gpufix::verifyAddedCode(Module &M, const PassContext &Ctx) {
  return getVendor(M) && !hasErrors(M) && verifyInput(M, Ctx);
}

static void checkTensorMap(Argument &Arg, const PointerUses &Uses,
                           const GPUTarget &Target) {
  Function &Kernel = *Arg.getParent();
  Align Known = Target.getParameterAlign(Arg);
  for (const PointerAccess &Access : Uses.accesses()) {
    if (Access.Kind != PointerAccess::TensorMap ||
        !Access.Operand->get()->getType()->isPointerTy())
      continue;
    auto [Base, Offset] =
        splitOffset(*Access.Operand->get(), Kernel.getDataLayout());
    if (Base == &Arg)
      Known = commonAlignment(Known, Offset);
  }
  if (Known < TensorMapAlignment)
    reportWarning(Kernel,
                  describe(Arg) + " holds a tensor map that is aligned to " +
                      Twine(Known.value()) + " bytes, and the hardware needs " +
                      Twine(TensorMapAlignment) +
                      "; raise its alignment, on the host too");
  if (!isGridConstant(Arg))
    reportWarning(Kernel,
                  describe(Arg) +
                      " holds a tensor map, which does not work "
                      "from a copy, but " +
                      Uses.whyWritten().value_or("it is not used in place") +
                      "; declare it grid_constant");
}

static void checkSlots(Function &F, UseSummaries &Summaries) {
  for (Instruction &I : F.getEntryBlock()) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    std::optional<TypeSize> Bytes =
        Slot ? Slot->getAllocationSize(F.getDataLayout()) : std::nullopt;
    if (Bytes && Bytes->getKnownMinValue() >= TensorMapBytes &&
        (Summaries.get(*Slot) & UseSummaries::Other) &&
        PointerUses(*Slot).isUsedAsTensorMap())
      reportWarning(
          I, describe(I) +
                 " holds a tensor map, which does not work from the stack; "
                 "pass the address of the kernel's parameter instead of "
                 "copying it");
  }
}

static void checkCopies(Function &Kernel, UseSummaries &Summaries) {
  std::unique_ptr<GPUTarget> Target = GPUTarget::get(Kernel);
  for (Argument &Arg : Kernel.args()) {
    if (!Arg.hasByValAttr())
      continue;
    // A tensor map is among the other uses, and any call is more than a load.
    PointerUses Uses(Arg, Summaries.get(Arg) & UseSummaries::Other
                              ? PointerUses::Scope::Callees
                              : PointerUses::Scope::Function);
    if (Uses.isUsedAsTensorMap())
      checkTensorMap(Arg, Uses, *Target);
    if (!isGridConstant(Arg) || Uses.isOnlyLoaded())
      continue;
    if (Error TooOld = Target->capabilities().checkParameterAddress())
      reportWarning(Kernel, "every thread copies " + describe(Arg) +
                                " to its stack, only because " +
                                toString(std::move(TooOld)));
  }
}

static std::string listBuffers(SmallVector<GlobalVariable *, 8> Buffers,
                               uint64_t Static) {
  constexpr size_t MaxListed = 8;
  sort(Buffers, [](GlobalVariable *A, GlobalVariable *B) {
    return getBufferBytes(*A) > getBufferBytes(*B);
  });
  SmallVector<std::string, 8> Entries;
  for (GlobalVariable *Buffer : ArrayRef(Buffers).take_front(MaxListed))
    Entries.push_back(describe(*Buffer) + " " +
                      utostr(getBufferBytes(*Buffer)));
  if (Buffers.size() > MaxListed)
    Entries.push_back(utostr(Buffers.size() - MaxListed) + " more");
  for (GlobalVariable *Buffer : Buffers)
    Static -= std::min(Static, getBufferBytes(*Buffer));
  if (Static != 0)
    Entries.push_back("padding " + utostr(Static));
  return Entries.empty() ? "" : " (" + join(Entries, ", ") + ")";
}

static void checkSharedMemory(Function &Kernel, SharedLayout &Layout) {
  Capabilities Caps = getCapabilities(Kernel);
  uint64_t Dynamic = getOwnDynamicBytes(Kernel).value_or(0);
  uint64_t Most = Caps.sharedLimit();
  if (SaturatingAdd(Layout.getUpperBound(Kernel).Bytes, Dynamic) <=
      std::min(Most, Caps.staticSharedLimit()))
    return;
  SharedBuffers Used(Kernel);
  SmallVector<GlobalVariable *, 8> Buffers = getCertainBuffers(Used);
  uint64_t Static = Layout.getBytes(Used, Buffers);
  uint64_t Bytes = Static + Dynamic;
  std::string Limit;
  if (Bytes > Most) {
    Limit = "has " + utostr(Most) + "; use smaller buffers";
  } else if (Static > Caps.staticSharedLimit()) {
    BufferExposure Exposure;
    Refusal Why = Used.whyNotDynamic(Exposure);
    Limit = "allows " + utostr(Caps.staticSharedLimit()) + " statically; " +
            (Why ? "the option dynamic-shared cannot help, since " + *Why
                 : "use the option dynamic-shared");
  } else {
    return;
  }
  reportError(Kernel, "the kernel needs " + Twine(Bytes) +
                          " bytes of shared memory" +
                          listBuffers(Buffers, Static) + ", but " +
                          Caps.chipName() + " " + Limit);
}

/// Whether nothing earlier has had a reason to report \p Call.
static bool isUsable(const MarkerInfo &Info, CallBase &Call) {
  return Info.accepts(Call) &&
         Info.OnDevice == getVendor(*Call.getModule()).has_value();
}

bool gpufix::verifyOutput(Module &M, const PassContext &Ctx) {
  bool MayLowerLater =
      Ctx.IsBeforeLink || isRunAgainLater() || handsCodeToOpenMP(M);
  bool HadErrors = hasErrors(M);
  bool HasShared = SharedBuffers::hasAny(M);
  SharedLayout Layout(M);
  UseSummaries Summaries;
  for (Function &F : M) {
    if (const MarkerInfo *Info = getMarkerInfo(F);
        Info && !(MayLowerLater && isSubgroupCollective(Info->Kind)))
      for (CallBase *Call : getCallsTo(F))
        if (!HadErrors || isUsable(*Info, *Call))
          reportError(*Call, describe(*Call) + " is left over; run " +
                                 getPassName(Info->LoweredBy) +
                                 ", and do not disable it");
    if (!getVendor(M) || F.isDeclaration())
      continue;
    for (Argument &Arg : F.args())
      checkNotWritten(Arg, /*IsFinal=*/true, Summaries);
    if (HasShared && isKernel(F))
      checkSharedMemory(F, Layout);
    // After an error, copies are not removed, so they are nothing to warn of.
    if (HadErrors)
      continue;
    if (isKernel(F))
      checkCopies(F, Summaries);
    checkSlots(F, Summaries);
  }
  return false;
}
