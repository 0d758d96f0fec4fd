//===- Stage.cpp - What one run of opt or llc does ------------------------===//

#include "Stage.h"
#include "Guard.h"
#include "Support/Compat.h"
#include "llvm-c/Target.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gpufix;

namespace llvm {
/// NVPTX's, from a header that is not installed.
[[gnu::weak]] void clearAnnotationCache(const Module *);
} // namespace llvm

/// Each stage may find the same again.
static void addOnce(std::string &Log, StringRef Message) {
  std::string Lines = Message.rtrim().str() + "\n";
  if (!StringRef(Log).contains(Lines))
    Log += Lines;
}

namespace {
struct LoggingHandler final : DiagnosticHandler {
  explicit LoggingHandler(std::string &Log) : Log(Log) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Remark)
      return true;
    std::string Text;
    raw_string_ostream OS(Text);
    OS << LLVMContext::getDiagnosticMessagePrefix(Info.getSeverity()) << ": ";
    DiagnosticPrinterRawOStream Printer(OS);
    Info.print(Printer);
    addOnce(Log, Text);
    return true;
  }

  std::string &Log;
};
} // namespace

static bool setUpLLVM() {
  // The others are left out; see CMakeLists.txt.
  LLVMInitializeAllTargetInfos();
  LLVMInitializeAllTargets();
  LLVMInitializeAllTargetMCs();
  LLVMInitializeAllAsmPrinters();
  LLVMInitializeAllAsmParsers();
  static codegen::RegisterCodeGenFlags DefaultsOfTheTools;
  // The upgrade takes an invalid module for a fatal error.
  const char *Words[] = {"gpufix", "-disable-auto-upgrade-debug-info"};
  return cl::ParseCommandLineOptions(std::size(Words), Words);
}

Stage::Stage(std::string &Log) : Log(Log) {
  [[maybe_unused]] static const bool IsSetUp = setUpLLVM();
  Context.setDiagnosticHandler(std::make_unique<LoggingHandler>(Log));
  Context.enableDebugTypeODRUniquing();
}

// NVPTX remembers annotations by address, and only its printer forgets them.
// A later module at this one's address would get its kernels and their bounds.
Stage::~Stage() {
  if (M && clearAnnotationCache)
    clearAnnotationCache(M.get());
}

bool Stage::fail(const Twine &Message) {
  addOnce(Log, ("error: gpufix: " + Message).str());
  return false;
}

bool Stage::hasErrors() const { return Context.getDiagHandlerPtr()->HasErrors; }

bool Stage::read(const std::string &IR) {
  ParserCallbacks Callbacks([](StringRef Name, StringRef Layout) {
    Triple TT(Name);
    return Layout.empty() && TT.getArch() != Triple::UnknownArch
               ? getDefaultLayout(TT)
               : std::nullopt;
  });
  SMDiagnostic Problem;
  M = parseIR(MemoryBufferRef(IR, "<stdin>"), Problem, Context, Callbacks);
  if (M)
    return !hasErrors();
  std::string Where;
  if (Problem.getLineNo() > 0)
    raw_string_ostream(Where) << " at line " << Problem.getLineNo()
                              << ", column " << Problem.getColumnNo() + 1;
  return fail("cannot read the IR" + Where + ": " + Problem.getMessage());
}

/// Verifies \p M with no triple and none of AMDGPU's kernels.
static bool isBrokenAnywhere(Module &M, raw_ostream &Report,
                             bool &HasBrokenDebugInfo) {
  SmallVector<Function *, 8> Kernels;
  SmallVector<CallBase *, 8> Calls;
  for (Function &F : M) {
    if (F.getCallingConv() == CallingConv::AMDGPU_KERNEL)
      Kernels.push_back(&F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCallingConv() == CallingConv::AMDGPU_KERNEL)
        Calls.push_back(Call);
  }
  auto Set = [&](const Triple &TT, CallingConv::ID Convention) {
    setTriple(M, TT);
    for (Function *Kernel : Kernels)
      Kernel->setCallingConv(Convention);
    for (CallBase *Call : Calls)
      Call->setCallingConv(Convention);
  };
  Triple Own(M.getTargetTriple());
  Set(Triple(), CallingConv::C);
  HasBrokenDebugInfo = false;
  bool IsBroken = verifyModule(M, &Report, &HasBrokenDebugInfo);
  Set(Own, CallingConv::AMDGPU_KERNEL);
  return IsBroken;
}

/// NVPTX crashes on a bad one while it holds a lock that every compile needs.
static bool isBrokenAnnotation(const MDNode *Entry) {
  auto IsNumber = [](const MDOperand &Value) {
    return mdconst::dyn_extract_or_null<ConstantInt>(Value) != nullptr;
  };
  if (Entry->getNumOperands() % 2 == 0)
    return true;
  for (unsigned I = 1; I != Entry->getNumOperands(); I += 2) {
    auto *Key = dyn_cast_or_null<MDString>(Entry->getOperand(I));
    auto *List = dyn_cast_or_null<MDNode>(Entry->getOperand(I + 1));
    if (!Key || !(List && Key->getString() == "grid_constant"
                      ? all_of(List->operands(), IsNumber)
                      : IsNumber(Entry->getOperand(I + 1))))
      return true;
  }
  return false;
}

bool Stage::verify() {
  if (NamedMDNode *Annotations = M->getNamedMetadata("nvvm.annotations");
      Annotations && any_of(Annotations->operands(), isBrokenAnnotation))
    return fail("the IR is invalid: each entry of !nvvm.annotations must be a "
                "symbol, and then pairs of a name and an integer");
  unsigned Version = getDebugMetadataVersionFromModule(*M);
  if (Version != DEBUG_METADATA_VERSION && StripDebugInfo(*M))
    Context.diagnose(DiagnosticInfoDebugMetadataVersion(*M, Version));
  std::string Report;
  raw_string_ostream OS(Report);
  bool HasBrokenDebugInfo = false;
  if (verifyModule(*M, nullptr, &HasBrokenDebugInfo) &&
      isBrokenAnywhere(*M, OS, HasBrokenDebugInfo))
    return fail("the IR is invalid: " + Report);
  if (HasBrokenDebugInfo) {
    Context.diagnose(DiagnosticInfoIgnoringInvalidDebugMetadata(*M));
    StripDebugInfo(*M);
  }
  return true;
}

/// For a module whose triple is a GPU's.
static std::unique_ptr<TargetMachine>
setUpMachine(Module &M, const Processor &For, CodeGenOptLevel Level) {
  codegen::setFunctionAttributes(For.Chip, For.Features, M);
  TargetOptions Settings =
      codegen::InitTargetOptionsFromCodeGenFlags(getTriple(M));
  Settings.MCOptions.AsmVerbose = true;
  Settings.MCOptions.PreserveAsmComments = true;
  Settings.MCOptions.MCUseDwarfDirectory =
      MCTargetOptions::DefaultDwarfDirectory;
  std::string Problem;
  const Target *BackEnd =
      TargetRegistry::lookupTarget(M.getTargetTriple(), Problem);
  return std::unique_ptr<TargetMachine>(BackEnd->createTargetMachine(
      M.getTargetTriple(), For.Chip, For.Features, Settings, std::nullopt,
      M.getCodeModel(), Level));
}

bool Stage::optimize(StringRef Pipeline, StringRef Chip) {
  setActivity("optimizing");
  std::unique_ptr<TargetMachine> Machine;
  if (!Chip.empty())
    Machine = setUpMachine(*M, {Chip.str(), ""}, CodeGenOptLevel::None);
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation SkipOptNone(/*DebugLogging=*/false);
  SkipOptNone.registerCallbacks(Callbacks);
  PassBuilder Builder(Machine.get(), {}, std::nullopt, &Callbacks);
  llvmGetPassPluginInfo().RegisterPassBuilderCallbacks(Builder);

  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  Builder.registerModuleAnalyses(MAM);
  Builder.registerCGSCCAnalyses(CGAM);
  Builder.registerFunctionAnalyses(FAM);
  Builder.registerLoopAnalyses(LAM);
  Builder.crossRegisterProxies(LAM, FAM, CGAM, MAM);
  ModulePassManager Passes;
  cantFail(Builder.parsePassPipeline(Passes, Pipeline));
  Passes.run(*M, MAM);
  return !hasErrors();
}

bool Stage::emit(const Processor &For, unsigned Level, CodeGenFileType Kind,
                 std::string &Code) {
  setActivity("generating code");
  std::unique_ptr<TargetMachine> Machine =
      setUpMachine(*M, For, static_cast<CodeGenOptLevel>(Level));
  M->setDataLayout(Machine->createDataLayout());
  SmallString<0> Bytes;
  raw_svector_ostream Out(Bytes);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(getTriple(*M)));
  if (Machine->addPassesToEmitFile(Passes, Out, nullptr, Kind,
                                   /*DisableVerify=*/false))
    return fail("the back end cannot write this kind of output");
  Passes.run(*M);
  Code = Bytes.str();
  return !hasErrors();
}

std::string Stage::print() const {
  std::string Text;
  raw_string_ostream(Text) << *M;
  return Text;
}
