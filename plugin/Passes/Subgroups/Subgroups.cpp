//===- Subgroups.cpp - Lower ballots, shuffles and reductions -------------===//
//
//   %sum = call i32 @__gpufix_reduce_add_i32(i32 %x)
//     =>  %sum = call i32 @llvm.nvvm.redux.sync.add(i32 %x, i32 -1)
//
// Each marker works on the lanes that call it together. The less is proved
// about those, the more code it takes, so this runs after LLVM has inlined and
// unrolled. AMD's chips keep the set in a register. For NVIDIA's it is
// computed, and is from then on data that no later pass can change.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Analysis/OpenMPRegions.h"
#include "Passes/Passes.h"
#include "Passes/Steps.h"
#include "Passes/Subgroups/AMD.h"
#include "Passes/Subgroups/LaneFlow.h"
#include "Passes/Subgroups/Warps.h"
#include "Support/Diagnostics.h"
#include "Target/ChipChecks.h"
#include "Transforms/Calls.h"
#include "Transforms/Inline.h"
#include "Transforms/Slots.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace gpufix;

static std::optional<Marker> getCollectiveKind(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  const MarkerInfo *Info = Callee ? getMarkerInfo(*Callee) : nullptr;
  if (Info && isSubgroupCollective(Info->Kind) && Info->accepts(Call))
    return Info->Kind;
  return std::nullopt;
}

static FunctionSet findCollectiveHolders(Module &M) {
  FunctionSet Holders;
  for (auto [Call, Kind] : getMarkerCalls(M, PassID::Interface))
    if (isSubgroupCollective(Kind))
      Holders.insert(Call->getFunction());
  return Holders;
}

namespace {
/// The calls in one function that need to know their lanes.
struct LaneSites {
  /// A call of one of \p Masked counts too. Prepares \p F for LaneFlow.
  LaneSites(Function &F, const FunctionSet &Masked, Analyses &AM) {
    removeUnreachableBlocks(F);
    gatherStaticSlots(F);
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || (!getCollectiveKind(*Call) &&
                    !Masked.contains(Call->getCalledFunction())))
        continue;
      Call->setConvergent();
      Calls.push_back(Call);
      Blocks.push_back(Call->getParent());
    }
    prepareLoops(F, Blocks, AM);
  }

  SmallVector<CallBase *, 8> Calls;
  SmallVector<BasicBlock *, 8> Blocks;
};
} // namespace

static void finishCollective(CallBase &Call, Value *Result) {
  SmallVector<WeakTrackingVH, 2> Operands(Call.args());
  if (isa<Instruction>(Result))
    Result->takeName(&Call);
  replaceCall(Call, Result);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Operands);
}

/// In a workgroup of one thread, llc takes all values for uniform and drops the
/// reads of other lanes. So this answers without any.
static Value *emitForOneLane(IRBuilderBase &B, const Collective &C) {
  Value *V = C.Call.getArgOperand(0);
  if (C.Kind == Marker::Ballot)
    return B.CreateZExt(B.CreateIsNotNull(V), B.getInt64Ty());
  if (C.Kind != Marker::Shuffle)
    return V;
  Value *Lane = B.CreateAnd(C.Call.getArgOperand(1), C.Width - 1);
  return B.CreateSelect(B.CreateIsNull(Lane), V,
                        Constant::getNullValue(V->getType()));
}

static void lowerInWaves(Function &F, Analyses &AM) {
  LaneSites Sites(F, {}, AM);
  std::unique_ptr<GPUTarget> Target = GPUTarget::get(F);
  if (!Target->chip().isKnown()) {
    for (CallBase *Call : Sites.Calls) {
      reportError(*Call, describe(*Call) + " needs a chip that gpufix knows; "
                                           "name one with the option arch=");
      replaceCall(*Call);
    }
    return;
  }
  requireChipAndWaveSize(F);
  LaneFlow Flow(F, Sites.Blocks, Target->waveSize());
  SmallVector<Collective, 8> Shuffles;
  bool IsAlone = getMaxThreads(F, *Target) == 1;
  auto Lower = [&](const Collective &C) {
    IRBuilder<> B(&C.Call);
    finishCollective(C.Call, IsAlone ? emitForOneLane(B, C) : emitForAMD(B, C));
  };
  // The others go first, for LLVM to see that their results are uniform.
  for (CallBase *Call : Sites.Calls) {
    std::optional<Marker> Kind = getCollectiveKind(*Call);
    if (!Kind)
      continue;
    Collective C = {*Call, *Kind, Target->waveSize(),
                    Flow.getAttendance(*Call->getParent())};
    if (Kind == Marker::Shuffle)
      Shuffles.push_back(C);
    else
      Lower(C);
  }
  // Without a back end, LLVM takes every value for uniform.
  if (!Shuffles.empty() && AM.get<TargetIRAnalysis>(F).hasBranchDivergence()) {
    UniformityInfo &Uniformity = AM.get<UniformityInfoAnalysis>(F);
    for (Collective &C : Shuffles)
      C.HasUniformLane = !Uniformity.isDivergentUse(C.Call.getArgOperandUse(1));
  }
  for_each(Shuffles, Lower);
}

static bool mayEndThread(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  auto *Asm = Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  return Asm ? StringRef(Asm->getAsmString()).contains("exit")
             : Call && Call->getIntrinsicID() == Intrinsic::nvvm_exit;
}

/// With \p HasExits, a lane may end where the control flow does not show it.
static void lowerInWarps(Function &F, const FunctionSet &Masked, bool HasExits,
                         Analyses &AM) {
  LaneSites Sites(F, Masked, AM);
  DenseMap<BasicBlock *, MemberMask> Masks = emitMemberMasks(F, Sites.Blocks);
  DenseMap<BasicBlock *, Value *> ActiveLanes;
  for (auto [Call, BB] : zip_equal(Sites.Calls, Sites.Blocks)) {
    IRBuilder<> B(Call);
    MemberMask Mask = Masks[BB];
    if (HasExits)
      Mask = {Mask.Members};
    auto Active = [&, &Known = ActiveLanes[BB]] {
      if (!Known || HasExits)
        Known = emitActiveLanes(B, Mask);
      return Known;
    };
    if (std::optional<Marker> Kind = getCollectiveKind(*Call))
      finishCollective(*Call,
                       emitForNVIDIA(B, {*Call, *Kind, WarpSize, Mask.Lanes},
                                     Mask.Members, Active));
    else
      Call->setArgOperand(Call->getFunctionType()->getNumParams() - 1,
                          Active());
  }
}

static bool isExportedHelper(Function *F) {
  return !F->isDiscardableIfUnused();
}

bool gpufix::lowerSubgroups(Module &M, const PassContext &Ctx) {
  if (!getVendor(M) || isRunAgainLater() || findCollectiveHolders(M).empty())
    return false;
  if (Ctx.tunesAtLevel(1))
    inlineMarkerHelpers(M, PassID::Interface, isSubgroupCollective);
  FunctionSet Holders = findCollectiveHolders(M);
  if (getVendor(M) == Vendor::AMD) {
    for (Function *F : Holders)
      lowerInWaves(*F, Ctx.analyses());
    return true;
  }

  if (handsCodeToOpenMP(M))
    return true;
  FunctionSet Reaching = withCallers(Holders.getArrayRef());
  if (!Ctx.Opts.WholeProgram && getKernels(M).empty()) {
    // A link of IR will bring this library's callers.
    if (Ctx.IsBeforeLink)
      return true;
    for (Function *F : make_filter_range(Reaching, isExportedHelper))
      reportError(*F, "the function reaches a ballot, a shuffle or a "
                      "reduction, and on NVIDIA's chips a caller in another "
                      "module cannot tell it which lanes are active; define it "
                      "in the kernel's module, or link the two as IR first");
  }
  FunctionSet Masked = addMaskParameters(Holders.getArrayRef());
  bool HasExits = any_of(
      M, [](Function &F) { return any_of(instructions(F), mayEndThread); });
  for (Function *F : Masked)
    lowerInWarps(*F, Masked, HasExits, Ctx.analyses());
  return true;
}
