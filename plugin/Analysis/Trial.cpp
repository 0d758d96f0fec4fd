//===- Trial.cpp - Ask the back end whether it can compile something ------===//
//
// What a chip has is spread over the back end's patterns and its C++, and
// depends on types, immediate operands, the PTX version and the wave size. The
// one way to read all that is to run the back end. It aborts on what it cannot
// select, so a trial runs in a child process, on the child's copy of the IR.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Trial.h"
#include "Analysis/ControlFlow.h"
#include "Support/Embedding.h"
#include "Target/ChipChecks.h"
#include "Target/GPUTarget.h"
#include "Target/Intrinsics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Target/TargetMachine.h"
#include <mutex>

using namespace llvm;
using namespace gpufix;

// Processor time after which the back end counts as hung.
static constexpr unsigned SecondsAlone = 5, SecondsInPlace = 30;

namespace {
struct FailOnError final : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() == DS_Error)
      endIsolated(Outcome::Failed);
    return true;
  }
};
} // namespace

/// Makes llc fail where it would pass a call on, unless it finds the call dead.
static void exposeWronglyAccepted(Module &M) {
  for (Function &F : M) {
    if (!F.isIntrinsic() || !isWronglyAccepted(F, getCapabilities(F)))
      continue;
    for (CallBase *Call : getCallsTo(F)) {
      IRBuilder<> B(Call);
      FunctionCallee Failure =
          M.getOrInsertFunction("gpufix_trial_failed", B.getVoidTy());
      cast<Function>(Failure.getCallee())->addFnAttr("dontcall-error");
      B.CreateCall(Failure);
    }
  }
}

/// As `llc -O2` does, which accepts the most because it drops dead code.
[[noreturn]] static void compile(Module &M, const Processor &For) {
  M.getContext().setDiagnosticHandler(std::make_unique<FailOnError>());
  M.getContext().setYieldCallback(nullptr, nullptr);
  for (Function &F : M) {
    F.addFnAttr("target-cpu", For.Chip);
    F.addFnAttr("target-features", For.Features);
  }
  exposeWronglyAccepted(M);
  std::string Problem;
  const Target *BackEnd =
      TargetRegistry::lookupTarget(M.getTargetTriple(), Problem);
  if (!BackEnd)
    endIsolated(Outcome::Unknown);
  std::unique_ptr<TargetMachine> TM(BackEnd->createTargetMachine(
      M.getTargetTriple(), For.Chip, For.Features, {}, std::nullopt));
  M.setDataLayout(TM->createDataLayout());
  // Some of AMDGPU's instructions turn out to be missing only when encoded.
  CodeGenFileType Kind = getVendor(M) == Vendor::AMD
                             ? CodeGenFileType::ObjectFile
                             : CodeGenFileType::AssemblyFile;
  SmallString<0> Code;
  raw_svector_ostream Out(Code);
  legacy::PassManager Passes;
  // llc also fails if its own passes make invalid IR. A copy that is tried
  // alone may be invalid from the start.
  if (TM->addPassesToEmitFile(Passes, Out, nullptr, Kind,
                              /*DisableVerify=*/verifyModule(M)))
    endIsolated(Outcome::Unknown);
  StringSet<> Known;
  for (Function &F : M)
    Known.insert(F.getName());
  Passes.run(M);
  // Some intrinsics become calls of a CPU's runtime, such as Objective-C's.
  endIsolated(any_of(M,
                     [&](Function &F) {
                       return F.isDeclaration() && !F.isIntrinsic() &&
                              !F.use_empty() && !Known.contains(F.getName());
                     })
                  ? Outcome::Failed
                  : Outcome::Passed);
}

bool gpufix::canTryAlone(const Instruction &I) {
  return !I.isTerminator() && !I.isEHPad() && !isa<PHINode>(I) &&
         all_of(I.operands(), [](const Value *Operand) {
           return Operand->getType()->isSized() ||
                  isa<MetadataAsValue, ConstantData>(Operand);
         });
}

static void addCopy(IRBuilderBase &B, const Instruction &Sample,
                    uint64_t &Address) {
  auto GetAddress = [&](unsigned Space) {
    return B.CreateIntToPtr(B.getInt64(Address += 4096), B.getPtrTy(Space));
  };
  Instruction *Copy = Sample.clone();
  Copy->dropUnknownNonDebugMetadata();
  Copy->setDebugLoc({});
  auto *Call = dyn_cast<CallInst>(Copy);
  if (Call)
    Call->setTailCall(false);
  for (Use &Operand : Copy->operands()) {
    auto *Callee = dyn_cast<Function>(Operand);
    if (Callee && Callee->isIntrinsic())
      Operand = B.GetInsertBlock()
                    ->getModule()
                    ->getOrInsertFunction(Callee->getName(),
                                          Callee->getFunctionType())
                    .getCallee();
    // Such a load may differ among lanes, so llc folds no lane operation away.
    else if (!isa<MetadataAsValue, ConstantData>(Operand))
      Operand = B.CreateLoad(Operand->getType(), GetAddress(GenericSpace));
  }
  B.Insert(Copy);
  if (Copy->getType()->isSized())
    B.CreateStore(Copy, GetAddress(GlobalSpace), /*isVolatile=*/true);
}

static std::unique_ptr<Module> makeTrial(ArrayRef<Instruction *> Samples,
                                         const Function &Like) {
  auto M = std::make_unique<Module>("trial", Like.getContext());
  M->setTargetTriple(Like.getParent()->getTargetTriple());
  M->setDataLayout(Like.getDataLayout());
  IRBuilder<> B(M->getContext());
  Function *F = Function::Create(FunctionType::get(B.getVoidTy(), false),
                                 GlobalValue::ExternalLinkage, "trial", *M);
  F->setCallingConv(Like.getCallingConv());
  if (Like.hasOptNone()) {
    F->addFnAttr(Attribute::OptimizeNone);
    F->addFnAttr(Attribute::NoInline);
  }
  B.SetInsertPoint(BasicBlock::Create(M->getContext(), "", F));
  uint64_t Address = 0;
  for (Instruction *Sample : Samples)
    addCopy(B, *Sample, Address);
  B.CreateRetVoid();
  return M;
}

namespace {
/// The trials that have passed in this process, by their text.
class PassedTrials {
public:
  bool hasAll(ArrayRef<std::string> Trials) {
    std::scoped_lock Locked(Lock);
    return all_of(Trials, [&](StringRef T) { return Known.contains(T); });
  }
  void add(ArrayRef<std::string> Trials) {
    constexpr unsigned MostKept = 2048;
    std::scoped_lock Locked(Lock);
    if (Known.size() > MostKept)
      Known.clear();
    Known.insert(Trials.begin(), Trials.end());
  }

private:
  std::mutex Lock;
  StringSet<> Known;
};
} // namespace

Outcome gpufix::tryAlone(ArrayRef<Instruction *> Samples, const Function &Like,
                         const Processor &For) {
  // A JIT asks the same for module after module, and is costly to fork.
  static PassedTrials Passed;
  SmallVector<std::string, 0> Texts;
  if (Embedding::Current)
    for (Instruction *Sample : Samples)
      raw_string_ostream(Texts.emplace_back())
          << For.Chip << ' ' << For.Features << *makeTrial(Sample, Like);
  if (!Texts.empty() && Passed.hasAll(Texts))
    return Outcome::Passed;

  TimeTraceScope Scope("gpufix: trial", For.Chip);
  auto Work = [&]() -> Outcome { compile(*makeTrial(Samples, Like), For); };
  Outcome Result = runIsolated(Work, SecondsAlone);
  if (Result == Outcome::Passed)
    Passed.add(Texts);
  return Result;
}

/// Steps that come after a trial repair these.
static void dropNamesAndDebugInfo(Module &M) {
  StripDebugInfo(M);
  for (GlobalValue &Symbol : M.global_values())
    if (!Symbol.getName().starts_with("llvm.") &&
        any_of(Symbol.getName(),
               [](char C) { return !isAlnum(C) && C != '_'; }))
      Symbol.setName("renamed" + Twine(reinterpret_cast<uintptr_t>(&Symbol)));
}

Outcome gpufix::tryInPlace(ArrayRef<Instruction *> Places,
                           const Processor &For) {
  TimeTraceScope Scope("gpufix: trial", For.Chip);
  auto Work = [&]() -> Outcome {
    Module &M = *Places.front()->getModule();
    SmallPtrSet<Function *, 8> Kept;
    for (Instruction *I : Places)
      Kept.insert(I->getFunction());
    for (Function &F : M) {
      if (F.isDeclaration())
        continue;
      // LLVM 19 crashes on an internal function that has lost its callers.
      F.setLinkage(GlobalValue::ExternalLinkage);
      F.removeFnAttr(Attribute::AlwaysInline);
      if (Kept.contains(&F))
        continue;
      F.dropAllReferences();
      IRBuilder<> B(BasicBlock::Create(M.getContext(), "", &F));
      Type *Result = F.getReturnType();
      B.CreateRet(Result->isVoidTy() ? nullptr : PoisonValue::get(Result));
    }
    dropNamesAndDebugInfo(M);
    // A check may be for other functions, with another wave size.
    M.setModuleInlineAsm(getOwnAssembly(M));
    compile(M, For);
  };
  return runIsolated(Work, SecondsInPlace);
}
