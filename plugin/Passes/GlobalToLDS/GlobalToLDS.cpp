//===- GlobalToLDS.cpp - Lower the copy markers ---------------------------===//
//
// Copies are planned in PlanCopy.cpp and written out in ExpandCopy.cpp. A copy
// that is done by loads and stores is complete at once, which any wait allows.
//
//===----------------------------------------------------------------------===//

#include "Passes/GlobalToLDS/GlobalToLDS.h"
#include "Analysis/ControlFlow.h"
#include "Analysis/Origins.h"
#include "Passes/Passes.h"
#include "Support/Diagnostics.h"
#include "Transforms/Cleanup.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace gpufix;

/// How many helpers deep inlineCopyHelpers looks for a copy's operands.
static constexpr unsigned MaxInlineDepth = 4;
/// And the largest helper that it inlines, in instructions.
static constexpr unsigned MaxInlineSize = 200;

static bool isCopy(Marker Kind) {
  return Kind == Marker::CopyAsync || Kind == Marker::CopyTile;
}

/// What must happen before the optimizer has changed the input.
bool gpufix::prepareCopies(Module &M, const PassContext &) {
  if (!getVendor(M))
    return false;
  for (const MarkerCall &Marked : getMarkerCalls(M, PassID::GlobalToLDS)) {
    CallBase &Call = *Marked.Call;
    if (Refusal Why = isCopy(Marked.Kind) ? whyMisused(Marked) : std::nullopt)
      reportError(Call, "cannot lower " + describe(Call) + ": " + *Why);
    if (Marked.Kind != Marker::CopyWait)
      continue;
    if (auto *Pending = dyn_cast<ConstantInt>(Call.getArgOperand(0));
        Pending && Pending->isNegative())
      reportError(Call, describe(Call) + " leaves " +
                            Twine(Pending->getSExtValue()) +
                            " groups pending; give 0 or more");
  }
  return protectDirectLoads(M);
}

static bool inlineEverywhere(Function &Helper, const PassContext &Ctx) {
  if (Helper.hasFnAttribute(Attribute::NoInline) ||
      Helper.getInstructionCount() > MaxInlineSize || isRecursive(Helper) ||
      !isInlineViable(Helper).isSuccess())
    return false;
  bool Changed = false;
  for (CallBase *Call : getCallsTo(Helper)) {
    Function &Caller = *Call->getFunction();
    InlineFunctionInfo Info;
    if (getVisibleCallee(*Call) && !Call->isNoInline() && Ctx.tunes(Caller) &&
        AttributeFuncs::areInlineCompatible(Caller, Helper))
      Changed |=
          InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess();
  }
  if (Changed && Helper.hasLocalLinkage() && Helper.use_empty())
    Helper.eraseFromParent();
  return Changed;
}

/// A marker in a small helper gets its sizes and its alignment from the caller.
bool gpufix::inlineCopyHelpers(Module &M, const PassContext &Ctx) {
  if (!getVendor(M))
    return false;
  bool Changed = false;
  for (unsigned Depth = 0;; ++Depth) {
    FunctionSet Copiers;
    for (auto [Call, Kind] : getMarkerCalls(M, PassID::GlobalToLDS))
      if (Kind != Marker::CopyCommit && Ctx.tunes(*Call->getFunction()))
        Copiers.insert(Call->getFunction());
    for (Function *F : Copiers)
      promoteSlots(*F);
    Changed |= !Copiers.empty();

    bool Inlined = false;
    if (Depth != MaxInlineDepth)
      for (Function *F : Copiers)
        Inlined |= inlineEverywhere(*F, Ctx);
    if (!Inlined)
      return Changed;
  }
}

static void lowerWait(CallBase &Call, const GPUTarget &Target) {
  IRBuilder<> B(&Call);
  std::optional<int64_t> Pending =
      getConstant(*Call.getArgOperand(0), Call.getDataLayout());
  Target.emitCopyWait(B, Pending >= 0 ? Pending : std::nullopt);
  replaceCall(Call);
}

static bool lowerMarkers(Module &M) {
  SmallVector<MarkerCall, 0> Calls = getMarkerCalls(M, PassID::GlobalToLDS);
  FunctionSet Users;
  SmallVector<CopyPlan, 0> Plans;
  {
    // Expansion would outdate the analyses.
    Analyses AM;
    for (const MarkerCall &Marked : Calls) {
      Function &F = *Marked.Call->getFunction();
      Users.insert(&F);
      if (isCopy(Marked.Kind))
        Plans.push_back(planCopy(Marked, *GPUTarget::get(F), AM));
    }
  }
  for (Function *F : Users)
    gatherStaticSlots(*F);

  for (auto [Call, Kind] : Calls) {
    if (isCopy(Kind))
      continue;
    std::unique_ptr<GPUTarget> Target = GPUTarget::get(*Call->getFunction());
    if (Kind == Marker::CopyWait) {
      lowerWait(*Call, *Target);
      continue;
    }
    IRBuilder<> B(Call);
    Target->emitCopyCommit(B);
    replaceCall(*Call);
  }
  for (const CopyPlan &Plan : Plans)
    expandCopy(Plan, *GPUTarget::get(*Plan.Call->getFunction()));

  markConvergent(Users.getArrayRef());
  allowIdReads(Users.getArrayRef());
  return !Calls.empty();
}

bool gpufix::lowerCopies(Module &M, const PassContext &) {
  if (!getVendor(M))
    return false;
  // The input's own intrinsics first: what the markers become is legal already.
  bool Changed = legalizeDirectLoads(M);
  Changed |= legalizeCpAsync(M);
  Changed |= lowerMarkers(M);
  return Changed;
}
