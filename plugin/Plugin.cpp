//===- Plugin.cpp - Registration and pipeline order -----------------------===//

#include "Passes/Passes.h"
#include "Passes/Steps.h"
#include "Support/Compat.h"
#include "Target/GPUTarget.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gpufix;

static constexpr Step Steps[] = {
    // Everything else asks what the target is.
    {PassID::Interface, Phase::Early, assignTarget},
    // Before anything repairs a call that does not fit its callee.
    {PassID::Libcalls, Phase::Early, completeOpenMPRuntime},
    // Before anything asks what a call may do.
    {PassID::Libcalls, Phase::Early, markRoutines},
    // While the regions are as flang outlined them.
    {PassID::Libcalls, Phase::Early, limitOpenMPTeams},
    {PassID::Libcalls, Phase::Early, cutFortranFailures},
    {PassID::Libcalls, Phase::Early, multiplyComplexPowers},
    {PassID::Libcalls, Phase::Early, hideFortranTypes},
    {PassID::Libcalls, Phase::Early, alignFortranOverlays},
    // Before anything asks how wide a wave is.
    {PassID::Interface, Phase::Early, selectSubgroupSizes},
    {PassID::Interface, Phase::Early, lowerLaneMarkers},
    // Before anything asks which values differ among threads.
    {PassID::Legalize, Phase::Early, translateIntrinsics},
    // Before LLVM takes a call in a foreign convention for undefined behaviour.
    {PassID::Legalize, Phase::Early, prepareCalls},
    {PassID::Legalize, Phase::Early, prepareGlobals},
    {PassID::Legalize, Phase::Early, prepareTypes},
    {PassID::Legalize, Phase::Early, prepareCoroutines},
    {PassID::Legalize, Phase::Early, dropSlotHints},
    // While the atomics are as clang wrote them.
    {PassID::Legalize, Phase::Early, prepareAtomics},
    {PassID::Legalize, Phase::Early, markCudaAtomics},
    {PassID::Interface, Phase::Early, lowerInterface},
    {PassID::Interface, Phase::Early, pinSubgroupLoops},
    // Before anything copies a block.
    {PassID::Legalize, Phase::Early, markCollectives},
    {PassID::Launch, Phase::Early, lowerLaunches},
    // A registration needs its slot's count repaired, but not yet rounded up.
    {PassID::Alloca, Phase::Early, repairSlotCounts},
    {PassID::DescriptorSize, Phase::Early, sizeRegistrations},
    {PassID::SharedMemory, Phase::Early, lowerSharedSlots},
    {PassID::Alloca, Phase::Early, placeSlots},
    {PassID::Interface, Phase::Early, dissolveDescriptors},
    {PassID::GlobalToLDS, Phase::Early, prepareCopies},
    {PassID::KernelArgs, Phase::Early, legalizeKernelArgs},
    // Again, for the functions that the last step has added.
    {PassID::Legalize, Phase::Early, markCollectives},
    {PassID::PointerAttrs, Phase::Early, checkPointerAttrs},
    // Before inlining hides which function a sine came from.
    {PassID::Math, Phase::Early, keepNativeMath},
    // A constructor may fill constant memory, which nothing else may write.
    {PassID::Legalize, Phase::Early, runConstructors},
    // Before LLVM takes another file's function for the C library's.
    {PassID::Libcalls, Phase::Early, prepareServices},
    {PassID::Libcalls, Phase::Early, prepareLibcalls},
    {PassID::Math, Phase::Early, defineMathFallbacks},
    // After the repairs, and before the optimizer can delete a faulty store.
    {PassID::Legalize, Phase::Early, checkConstantWrites},
    {PassID::Verify, Phase::Early, verifyInput},
    // LLVM folds constants into the arithmetic, and shares its parts.
    {PassID::Registers, Phase::Early, expandVideoInstructions},

    {PassID::GlobalToLDS, Phase::Inlining, inlineCopyHelpers},

    // First, since it inlines.
    {PassID::Interface, Phase::Late, mergeBarriers},
    {PassID::AddressSpaces, Phase::Late, sinkCapturedSlots},
    // It does away with slots, and makes others.
    {PassID::Libcalls, Phase::Late, supplyFortran},
    {PassID::Alloca, Phase::Late, makeDeviceSlotsStatic},
    // A slot may hold a parameter's address, so slots go before parameters.
    {PassID::Alloca, Phase::Late, freeSlots},
    {PassID::GlobalToLDS, Phase::Late, lowerCopies},
    {PassID::KernelArgs, Phase::Late, removeParameterCopies},
    // A struct's pointers are in sight once its copies are gone.
    {PassID::PointerAttrs, Phase::Late, inferPointerAttrs},
    {PassID::Memcpy, Phase::Late, promoteCopiedSlots},
    // With the promises about the source in place.
    {PassID::GlobalToLDS, Phase::Late, formCopies},
    // Once LLVM has folded what it can, and again for what it has formed since.
    {PassID::Math, Phase::Late, lowerMath},

    // At -O0 only this phase follows the splitting of coroutines.
    {PassID::Legalize, Phase::Last, repairCoroutineSlots},
    {PassID::Interface, Phase::Last, lowerSubgroups},
    // Each of these may leave work for those after it.
    {PassID::Legalize, Phase::Last, emulateIntrinsics},
    {PassID::Legalize, Phase::Last, expandOperations},
    {PassID::Libcalls, Phase::Last, lowerServices},
    {PassID::Libcalls, Phase::Last, defineLibcalls},
    {PassID::Math, Phase::Last, lowerMath},
    {PassID::Interface, Phase::Last, spreadSubgroupSizes},
    {PassID::Legalize, Phase::Last, legalizeCalls},
    // For the library's code, which came in after the early steps.
    {PassID::Legalize, Phase::Last, markCollectives},
    {PassID::Verify, Phase::Last, verifyAddedCode},
    // LLVM would form the copies again. Their loads need the promises anew.
    {PassID::Memcpy, Phase::Last, widenCopies},
    {PassID::PointerAttrs, Phase::Last, reapplyPromises},
    // LLVM makes good use of an initializer, and drops what is never read.
    {PassID::Legalize, Phase::Last, storeSharedValues},
    // LLVM optimizes best while each buffer is a variable of its own.
    {PassID::SharedMemory, Phase::Last, reuseSharedMemory},
    {PassID::SharedMemory, Phase::Last, makeSharedDynamic},
    {PassID::KernelArgs, Phase::Last, exposeAddressUses},
    {PassID::Interface, Phase::Last, eraseDeadHelpers},
    // After the steps that read bounds from comparisons.
    {PassID::Registers, Phase::Last, reduceLiveValues},
    // These hide what they rewrite from LLVM, or judge only code that is left.
    {PassID::Legalize, Phase::Last, legalizeLaneMasks},
    {PassID::Legalize, Phase::Last, checkConstantWrites},
    {PassID::Legalize, Phase::Last, legalizeGlobals},
    {PassID::Legalize, Phase::Last, legalizeThreadLocals},
    {PassID::Legalize, Phase::Last, legalizeConstantPointers},
    {PassID::Legalize, Phase::Last, legalizeInitializers},
    {PassID::PointerAttrs, Phase::Last, markUnwrittenLoads},
    // With the variables in their final spaces. An atomic's form depends on it.
    {PassID::AddressSpaces, Phase::Last, proveAddressSpaces},
    {PassID::Legalize, Phase::Last, legalizeAtomics},
    {PassID::Legalize, Phase::Last, legalizeInvariantLoads},
    {PassID::Legalize, Phase::Last, legalizeTypes},
    {PassID::Legalize, Phase::Last, dropSlotHints},
    {PassID::Interface, Phase::Last, checkContracts},
    // After every step that adds a trap.
    {PassID::Legalize, Phase::Last, legalizeTraps},
    {PassID::Libcalls, Phase::Last, checkSymbols},
    {PassID::Legalize, Phase::Last, checkSelection},
    // Messages up to here have the user's names and lines.
    {PassID::Legalize, Phase::Last, legalizeDebugInfo},
    {PassID::Legalize, Phase::Last, legalizeNames},
    {PassID::Interface, Phase::Last, recordParameters},
    {PassID::Verify, Phase::Last, verifyOutput},
    {PassID::Registers, Phase::Last, sinkConstantLoads},
    // No analysis can follow a loop after this.
    {PassID::Registers, Phase::Last, hideLoopCounters},
    {PassID::Manifest, Phase::Last, writeManifest},
};

static StepList select(function_ref<bool(const Step &)> IsWanted) {
  return StepList(make_filter_range(Steps, IsWanted));
}

static StepList selectPhases(std::initializer_list<Phase> Phases) {
  return select([&](const Step &S) { return is_contained(Phases, S.When); });
}

static bool parsePass(StringRef Text, ModulePassManager &MPM,
                      ArrayRef<PassBuilder::PipelineElement>) {
  auto [Name, Parameters] = Text.split('<');
  if ((Name != Text && !Parameters.consume_back(">")) ||
      (Name != "gpufix" && !is_contained(PassNames, Name)))
    return false;
  // A pass needs the target too.
  StepList Own = select([Name = Name](const Step &S) {
    return Name == "gpufix" || S.Run == assignTarget ||
           (getPassName(S.Pass) == Name && S.When != Phase::Inlining);
  });
  addNamedPass(MPM, Name, Own, {Parameters.str(), /*Level=*/2},
               /*OnCopy=*/Name == getPassName(PassID::Verify));
  return true;
}

[[maybe_unused]] static bool isBeforeLink(ThinOrFullLTOPhase LTO) {
  return LTO == ThinOrFullLTOPhase::ThinLTOPreLink ||
         LTO == ThinOrFullLTOPhase::FullLTOPreLink;
}

static std::string getDefaultPipeline(OptimizationLevel Level) {
  char Letter = "0123"[Level.getSpeedupLevel()];
  if (Level.isOptimizingForSize())
    Letter = Level == OptimizationLevel::Os ? 's' : 'z';
  return std::string("default<O") + Letter + ">";
}

// Before LLVM 20 a callback is not told the LTO phase, so `LTO` is empty.
template <bool HasTarget> static void addToPipelines(PassBuilder &PB) {
  auto Adding = [](auto... Phases) {
    return [=](ModulePassManager &MPM, OptimizationLevel Level, auto... LTO) {
      StepSettings Settings = {"", Level.getSpeedupLevel()};
      *Settings.IsBeforeLink = (isBeforeLink(LTO) || ...);
      // Only a link gets its first steps from here.
      Settings.StandIn = GPUPipeline();
      addSteps(MPM, selectPhases({Phases...}), Settings);
    };
  };
  // The start is not told the LTO phase, so the next point tells its steps.
  auto AtStart = std::make_shared<StepSettings>();
  PB.registerPipelineStartEPCallback([=](ModulePassManager &MPM,
                                         OptimizationLevel Level) {
    *AtStart = {"", Level.getSpeedupLevel()};
    AtStart->StandIn = {getDefaultPipeline(Level), addToPipelines<true>};
    StepList Early = select([](const Step &S) {
      return S.When == Phase::Early && (!HasTarget || S.Run != assignTarget);
    });
    addSteps(MPM, Early, *AtStart);
  });
  PB.registerPipelineEarlySimplificationEPCallback(
      [=](ModulePassManager &MPM, OptimizationLevel Level, auto... LTO) {
        if ((isBeforeLink(LTO) || ...))
          *AtStart->IsBeforeLink = true;
        // A ThinLTO link does not pass the pipeline's start.
        if (((LTO == ThinOrFullLTOPhase::ThinLTOPostLink) || ...))
          Adding(Phase::Early)(MPM, Level);
      });
  PB.registerOptimizerEarlyEPCallback(Adding(Phase::Late));
  PB.registerOptimizerLastEPCallback(Adding(Phase::Last));
  PB.registerFullLinkTimeOptimizationEarlyEPCallback(Adding(Phase::Early));
  PB.registerFullLinkTimeOptimizationLastEPCallback(
      Adding(Phase::Late, Phase::Last));
}

static void registerCallbacks(PassBuilder &PB) {
  // For OpenMP on AMDGPU, the driver names each plugin twice. The callback
  // keeps the record alive, so a later builder at the same address is not
  // mistaken.
  static thread_local std::weak_ptr<PassBuilder *> Latest;
  if (auto Known = Latest.lock(); Known && *Known == &PB)
    return;
  auto Record = std::make_shared<PassBuilder *>(&PB);
  Latest = Record;
  PB.registerAnalysisRegistrationCallback([Record](ModuleAnalysisManager &) {});

  PB.registerPipelineParsingCallback(parsePass);
  namePasses(PB);
  addToPipelines</*HasTarget=*/false>(PB);
}

/// For llc, which runs no pipeline, for code that was linked in after one, and
/// for a CPU's back end that has been given device code.
static bool beforeCodeGen(Module &M, TargetMachine &Host, CodeGenFileType Kind,
                          raw_pwrite_stream &Out) {
  auto Run = [&](ArrayRef<Step> Chosen) {
    runSteps(M, Chosen, {"", /*Level=*/0});
  };
  auto Finish = [&] {
    if (getVendor(M) && hasUnfinishedCode(M))
      Run(selectPhases({Phase::Early, Phase::Late, Phase::Last}));
  };
  if (Host.getTargetTriple().isNVPTX() || Host.getTargetTriple().isAMDGPU()) {
    Finish();
    return false;
  }
  if (!getVendor(M) && !M.getContext().getDiagHandlerPtr()->HasErrors)
    Run(select([](const Step &S) { return S.Run == assignTarget; }));
  if (!getVendor(M))
    return false;
  emitForGPU(M, Host, Kind, Out, Finish);
  return true;
}

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return makePluginInfo(GPUFIX_VERSION, registerCallbacks, beforeCodeGen);
}
