//===- Takeover.cpp - Go on in a tool that was set up for a CPU -----------===//
//
// opt, clang and flang choose their cost model, their list of library
// functions, their passes and their back end by the triple that a module comes
// with. Once device-code has changed it, x86's cost model aborts on
// "target-cpu"="sm_90", and the GPU's own passes are missing. So for such a
// module:
//
//  - The tool's function analyses are replaced with the GPU's.
//  - The tool's default pipeline sees an empty module. At its end the code
//    comes back, and goes through the GPU's pipeline of the same level.
//  - The GPU's back end writes the assembly or the object.
//
// Skipping the tool's passes would not do, since some cannot be skipped.
//
//===----------------------------------------------------------------------===//

#include "Passes/Takeover.h"
#include "Support/Annotations.h"
#include "Support/Compat.h"
#include "Support/Diagnostics.h"
#include "Support/Embedding.h"
#include "Target/BackEnd.h"
#include "Target/GPUTarget.h"
#include "Target/NVPTX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gpufix;

namespace {
/// The tool's own function analyses, which those that replace them keep alive.
/// A JIT goes on to other modules with the same managers.
struct SetAside {
  FunctionAnalysisManager &Place;
  FunctionAnalysisManager Original;
};

/// Lives as long as the tool's analyses, which is until the IR is written.
struct Takeover {
  Takeover(Module &M, Triple CPU, std::string Layout)
      : M(M), CPU(std::move(CPU)), Layout(std::move(Layout)) {}
  Takeover(const Takeover &) = delete;
  Takeover &operator=(const Takeover &) = delete;
  ~Takeover();

  /// Shows the errors, and leaves the tool an empty module for its CPU.
  void giveUp() const;

  Module &M;
  Triple CPU;
  std::string Layout;
  std::shared_ptr<TargetMachine> GPU;
  std::weak_ptr<SetAside> Replaced;
  std::unique_ptr<Module> Hidden;
  GPUPipeline StandIn = {};
  std::shared_ptr<bool> WroteIR = std::make_shared<bool>(false);
};

struct TakeoverAnalysis : public AnalysisInfoMixin<TakeoverAnalysis> {
  struct Result {
    std::unique_ptr<Takeover> State;
    static bool invalidate(Module &, const PreservedAnalyses &,
                           ModuleAnalysisManager::Invalidator &) {
      return false;
    }
  };
  static Result run(Module &, ModuleAnalysisManager &) { return {}; }
  static inline AnalysisKey Key;
};

/// Keeps -print-after, -opt-bisect-limit and optnone working.
struct ToolInstrumentation : public PassInstrumentationAnalysis {
  explicit ToolInstrumentation(PassInstrumentation Hooks) : Hooks(Hooks) {}
  Result run(Function &, FunctionAnalysisManager &) const { return Hooks; }
  PassInstrumentation Hooks;
};
} // namespace

static Takeover *findTakeover(Module &M, ModuleAnalysisManager &MAM) {
  MAM.registerPass([] { return TakeoverAnalysis(); });
  auto *Known = MAM.getCachedResult<TakeoverAnalysis>(M);
  return Known ? Known->State.get() : nullptr;
}

static void eraseSymbols(Module &M) {
  Module Discarded("", M.getContext());
  moveSymbols(M, Discarded);
}

void Takeover::giveUp() const {
  eraseSymbols(M);
  M.setModuleInlineAsm("");
  setTriple(M, CPU);
  M.setDataLayout(Layout);
  flushErrors(M);
}

Takeover::~Takeover() {
  if (std::shared_ptr<SetAside> Tools = Replaced.lock()) {
    Tools->Place.clear();
    Tools->Place = std::move(Tools->Original);
  }
  // Another tool may have freed the module by now, or may yet write it.
  if (!is_contained({"clang", "flang"}, getToolName().substr(0, 5)))
    return;
  if (!*WroteIR && !HasCodeGenHook && getVendor(M)) {
    reportError(M, "before LLVM 22, a compiler for a CPU cannot write a GPU's "
                   "code; add -emit-llvm, and give the result to llc");
    giveUp();
  }
  // clang insists on finding its own layout when it is done.
  M.setDataLayout(Layout);
}

/// What llc has to be told, since it does not read it from the functions.
static Processor getProcessor(const Module &M) {
  const Function *Named = findFunctionWithChip(M);
  if (!Named)
    return {};
  unsigned PTXVersion = 0;
  for (const Function &F : M)
    PTXVersion = std::max(PTXVersion, nvptx::getStatedPTXVersion(F));
  Processor For = withPTX(getChipName(*Named), PTXVersion);
  for (StringRef Feature :
       split(Named->getFnAttribute("target-features").getValueAsString(), ','))
    if (Feature.ends_with("xnack") || Feature.ends_with("sramecc"))
      For.Features += (Feature + ",").str();
  return For;
}

/// Null after an error.
static std::unique_ptr<TargetMachine> createMachine(Module &M,
                                                    CodeGenOptLevel Level) {
  Processor For = getProcessor(M);
  std::string Problem = "this LLVM does not know the chip " + For.Chip +
                        "; name one that it knows in arch=";
  const Target *BackEnd =
      TargetRegistry::lookupTarget(M.getTargetTriple(), Problem);
  if (!BackEnd || (!For.Chip.empty() && !BackEndTables(M).has(For.Chip))) {
    reportError(M, Problem);
    return nullptr;
  }
  TargetOptions Settings;
  Settings.MCOptions.AsmVerbose = true;
  return std::unique_ptr<TargetMachine>(BackEnd->createTargetMachine(
      M.getTargetTriple(), For.Chip, For.Features, Settings, std::nullopt,
      std::nullopt, Level));
}

/// An analysis cannot be registered twice, so the manager starts afresh.
static void replaceAnalyses(Takeover &State, ModuleAnalysisManager &MAM) {
  Module &M = State.M;
  auto Defined = find_if(M, [](Function &F) { return !F.isDeclaration(); });
  if (Defined == M.end())
    return;
  MAM.invalidate(M, PreservedAnalyses::none());
  auto &FAM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  auto &CGAM = MAM.getResult<CGSCCAnalysisManagerModuleProxy>(M).getManager();
  auto &LAM =
      FAM.getResult<LoopAnalysisManagerFunctionProxy>(*Defined).getManager();
  MAM.invalidate(M, PreservedAnalyses::none());

  auto Tools = std::make_shared<SetAside>(
      SetAside{FAM, std::exchange(FAM, FunctionAnalysisManager())});
  State.Replaced = Tools;
  FAM.registerPass([&] {
    return ToolInstrumentation(MAM.getResult<PassInstrumentationAnalysis>(M));
  });
  FAM.registerPass([&] {
    return TargetIRAnalysis([GPU = State.GPU, Tools](const Function &F) {
      if (getTriple(*F.getParent()) == GPU->getTargetTriple())
        return GPU->getTargetTransformInfo(F);
      TargetTransformInfo Costs =
          std::move(Tools->Original.getResult<TargetIRAnalysis>(
              const_cast<Function &>(F)));
      Tools->Original.clear();
      return Costs;
    });
  });
  PassBuilder Builder(State.GPU.get());
  Builder.registerFunctionAnalyses(FAM);
  Builder.crossRegisterProxies(LAM, FAM, CGAM, MAM);
}

static Takeover &beginTakeover(Module &M, ModuleAnalysisManager &MAM,
                               const Triple &CPU, StringRef Layout) {
  std::unique_ptr<Takeover> &State = MAM.getResult<TakeoverAnalysis>(M).State;
  State = std::make_unique<Takeover>(M, CPU, Layout.str());
  MAM.getResult<PassInstrumentationAnalysis>(M)
      .pushBeforeNonSkippedPassCallback(
          [WroteIR = State->WroteIR](StringRef Pass, const Any &) {
            *WroteIR |= Pass.ends_with("PrintModulePass") ||
                        Pass.ends_with("BitcodeWriterPass");
          });
  State->GPU = createMachine(M, CodeGenOptLevel::Default);
  if (State->GPU)
    replaceAnalyses(*State, MAM);
  return *State;
}

bool gpufix::takeOver(Module &M, ModuleAnalysisManager &MAM,
                      const std::optional<GPUPipeline> &StandIn,
                      function_ref<bool()> AssignTarget) {
  Triple Before = getTriple(M);
  std::string Layout = M.getDataLayoutStr();
  bool WasForCPU = Before.getArch() != Triple::UnknownArch && !getVendor(M);
  bool Changed = AssignTarget();
  Takeover *State = findTakeover(M, MAM);
  if (WasForCPU && getVendor(M))
    State = &beginTakeover(M, MAM, Before, Layout);
  // The state may be that of an earlier module at the same address.
  if (!State || !getVendor(M) ||
      (!WasForCPU && State->GPU &&
       State->GPU->getTargetCPU() != getProcessor(M).Chip))
    return Changed;

  // With no function left, later steps would not know the chip.
  if (!State->GPU || (hasErrors(M) && !findFunctionWithChip(M))) {
    State->giveUp();
  } else if (StandIn && StandIn->Text.empty()) {
    reportError(M, "an LTO link for a CPU cannot write a GPU's code; leave "
                   "device-code out of its options, and use gpufix compile");
    State->giveUp();
  } else if (StandIn) {
    State->StandIn = *StandIn;
    State->Hidden = std::make_unique<Module>("", M.getContext());
    moveSymbols(M, *State->Hidden);
  }
  return true;
}

bool gpufix::isHidden(Module &M, ModuleAnalysisManager &MAM) {
  const Takeover *State = findTakeover(M, MAM);
  return State && State->Hidden;
}

void gpufix::runStandIn(Module &M, ModuleAnalysisManager &MAM) {
  Takeover &State = *findTakeover(M, MAM);
  MAM.invalidate(M, PreservedAnalyses::none());
  // Such as the variables of a CPU's profiling runtime.
  eraseSymbols(M);
  moveSymbols(*std::exchange(State.Hidden, nullptr), M);

  PassBuilder Builder(State.GPU.get());
  State.StandIn.AddSteps(Builder);
  ModulePassManager Passes;
  cantFail(Builder.parsePassPipeline(Passes, State.StandIn.Text));
  Passes.run(M, MAM);
}

void gpufix::emitForGPU(Module &M, const TargetMachine &Host,
                        CodeGenFileType Kind, raw_pwrite_stream &Out,
                        function_ref<void()> Finish) {
  const bool &HasFailed = M.getContext().getDiagHandlerPtr()->HasErrors;
  std::unique_ptr<TargetMachine> GPU = createMachine(M, Host.getOptLevel());
  if (getVendor(M) == Vendor::NVIDIA && Kind == CodeGenFileType::ObjectFile)
    reportError(M, "only ptxas makes machine code for an NVIDIA GPU; ask for "
                   "PTX with -S, or use gpufix compile for a cubin");
  if (!flushErrors(M) && !HasFailed) {
    M.setDataLayout(GPU->createDataLayout());
    Finish();
    legacy::PassManager Passes;
    Passes.add(new TargetLibraryInfoWrapperPass(getTriple(M)));
    if (!HasFailed && !GPU->addPassesToEmitFile(Passes, Out, nullptr, Kind))
      Passes.run(M);
  }
  M.setDataLayout(Host.createDataLayout());
}
