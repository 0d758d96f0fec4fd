//===- Input.cpp - Reading a module and what it says of its kernels -------===//

#include "Input.h"
#include "Memory.h"
#include "Support/Annotations.h"
#include "Support/Compat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Transforms/Utils/Local.h"
#include <map>

using namespace llvm;
using namespace gpufix;
using namespace gpufix::sim;

static constexpr StringLiteral KernelAttribute = "gpufix.kernel";
static constexpr StringLiteral ShapeAttribute = "gpufix.workgroup-size";
static constexpr StringLiteral WidthAttribute = "gpufix.subgroup-size";
/// What the two vendors' layouts have in common.
static constexpr StringLiteral NeutralLayout =
    "e-i64:64-i128:128-v16:16-v32:32";

Vendor gpufix::sim::vendorOf(const Module &M) {
  if (getTriple(M).isAMDGCN())
    return Vendor::AMD;
  return getTriple(M).isNVPTX() ? Vendor::NVIDIA : Vendor::Neutral;
}

/// The readers' upgrade of debug info runs the verifier, and aborts the process
/// if that fails.
static void disableDebugInfoUpgrade() {
  constexpr StringLiteral Name = "disable-auto-upgrade-debug-info";
  cl::Option *Flag = cl::getRegisteredOptions().lookup(Name);
  if (Flag && !Flag->getNumOccurrences())
    Flag->addOccurrence(0, Name, "true");
}

/// Turns annotate("gpufix.workgroup-size=X,Y,Z") and its like into attributes.
static void applyAnnotations(Module &M) {
  GlobalVariable *List = M.getNamedGlobal("llvm.global.annotations");
  if (!List || !List->hasInitializer())
    return;
  for (Value *Operand : List->getInitializer()->operands()) {
    auto *Entry = dyn_cast<ConstantStruct>(Operand);
    if (!Entry || Entry->getNumOperands() < 2)
      continue;
    auto *F = dyn_cast<Function>(Entry->getOperand(0)->stripPointerCasts());
    StringRef Text;
    if (!F || !getConstantStringInfo(Entry->getOperand(1), Text))
      continue;
    auto [Name, Setting] = Text.split('=');
    if (Name == ShapeAttribute || Name == WidthAttribute)
      F->addFnAttr(Name, Setting);
  }
}

/// Nothing unwinds on a GPU, so an invoke is a call and a branch.
static void dropUnwindEdges(Module &M) {
  for (Function &F : M)
    for (BasicBlock &Block : F)
      if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
        changeToCall(Invoke);
}

/// Defines the C library's variables that the module only declares. Nothing
/// reads their values, since all streams go to one text.
static void defineLibraryVariables(Module &M) {
  for (StringRef Name :
       {"stdout", "stderr", "__stdoutp", "__stderrp", "_ZSt7nothrow"}) {
    GlobalVariable *G = M.getNamedGlobal(Name);
    if (G && G->isDeclaration() && G->getValueType()->isSized())
      G->setInitializer(Constant::getNullValue(G->getValueType()));
  }
}

/// Verifies without the targets' own rules, which forbid byval on an
/// amdgpu_kernel and generic allocas: such IR has a plain meaning.
static Error verifyAsNeutral(Module &M) {
  for (Function &F : M) {
    if (F.getCallingConv() == CallingConv::AMDGPU_KERNEL ||
        F.getCallingConv() == CallingConv::PTX_Kernel) {
      F.setCallingConv(CallingConv::C);
      F.addFnAttr(KernelAttribute);
    }
  }
  Triple Target = getTriple(M);
  setTriple(M, Triple());
  std::string Findings;
  raw_string_ostream Stream(Findings);
  bool BrokenDebugInfo = false;
  bool Broken = verifyModule(M, &Stream, &BrokenDebugInfo);
  setTriple(M, Target);
  if (Broken)
    return createStringError(M.getName() +
                             ": invalid IR: " + StringRef(Findings).rtrim());
  return Error::success();
}

/// Moves what __gpufix_shared is given by name. Any other call of it stays, and
/// is reported as not modelled.
static void applySharedMarkers(Module &M) {
  Function *Marker = M.getFunction("__gpufix_shared");
  if (!Marker || !Marker->isDeclaration())
    return;
  for (User *U : make_early_inc_range(Marker->users())) {
    auto *Call = dyn_cast<CallInst>(U);
    Value *Old = Call && Call->arg_size() == 1
                     ? Call->getArgOperand(0)->stripPointerCasts()
                     : nullptr;
    if (!isa_and_nonnull<GlobalVariable, AllocaInst>(Old))
      continue;
    auto *Variable = dyn_cast<GlobalVariable>(Old);
    auto *Slot = dyn_cast<AllocaInst>(Old);
    if (Slot && Slot->isArrayAllocation())
      continue;
    Call->eraseFromParent();
    if (Old->getType()->getPointerAddressSpace() == SharedSpace)
      continue;
    Type *Ty = Slot ? Slot->getAllocatedType() : Variable->getValueType();
    auto *New = new GlobalVariable(
        M, Ty, /*isConstant=*/false, GlobalValue::ExternalLinkage,
        Slot || Variable->hasInitializer() ? UndefValue::get(Ty) : nullptr, "",
        nullptr, GlobalValue::NotThreadLocal, SharedSpace);
    New->takeName(Old);
    New->setAlignment(Old->getPointerAlignment(M.getDataLayout()));
    for (User *Other : make_early_inc_range(Old->users())) {
      if (isa<LifetimeIntrinsic>(Other))
        cast<Instruction>(Other)->eraseFromParent();
      else if (isa<AddrSpaceCastOperator>(Other))
        Other->replaceAllUsesWith(
            ConstantExpr::getPointerCast(New, Other->getType()));
    }
    Old->replaceAllUsesWith(ConstantExpr::getPointerCast(New, Old->getType()));
    if (Variable)
      Variable->eraseFromParent();
  }
}

Expected<std::unique_ptr<Module>>
gpufix::sim::readModule(StringRef File, LLVMContext &Context) {
  disableDebugInfoUpgrade();
  ParserCallbacks Callbacks(
      [](StringRef Name, StringRef Layout) -> std::optional<std::string> {
        Triple Target(Name);
        if (!Layout.empty() || !(Target.isAMDGCN() || Target.isNVPTX()))
          return std::nullopt;
        InitializeAllTargetInfos();
        InitializeAllTargets();
        InitializeAllTargetMCs();
        return getDefaultLayout(Target);
      });
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(File, Problem, Context, Callbacks);
  if (!M) {
    std::string Line =
        Problem.getLineNo() > 0 ? ":" + itostr(Problem.getLineNo()) : "";
    return createStringError(File + Line + ": " + Problem.getMessage());
  }

  const Triple &Target = getTriple(*M);
  if (vendorOf(*M) == Vendor::Neutral &&
      Target.getArch() != Triple::UnknownArch)
    return createStringError(File + ": unsupported target " + Target.str());
  if (M->getDataLayoutStr().empty())
    M->setDataLayout(NeutralLayout);
  const DataLayout &Layout = M->getDataLayout();
  if (Layout.isBigEndian() || Layout.getPointerSizeInBits() != 64)
    return createStringError(
        File + ": unsupported data layout: not 64-bit and little-endian");
  readAnnotations(*M);
  if (Error E = verifyAsNeutral(*M))
    return E;
  applyAnnotations(*M);
  dropUnwindEdges(*M);
  applySharedMarkers(*M);
  defineLibraryVariables(*M);
  return M;
}

static Error checkShape(const Function &Kernel, Dim3 Block) {
  auto Contradiction = [&](StringRef What, StringRef Stated) {
    return createStringError(
        formatv("--block {0},{1},{2} contradicts the kernel's {3} of {4}",
                Block[0], Block[1], Block[2], What, Stated));
  };
  auto Attribute = [&](StringRef Name) {
    return Kernel.getFnAttribute(Name).getValueAsString();
  };

  for (StringRef Name : {StringRef(ShapeAttribute), StringRef("nvvm.reqntid")})
    if (Kernel.hasFnAttribute(Name) && parseShape(Attribute(Name)) != Block)
      return Contradiction(Name, Attribute(Name));

  if (MDNode *Node = Kernel.getMetadata("reqd_work_group_size")) {
    SmallVector<std::string, 3> Sizes;
    for (const MDOperand &Operand : Node->operands())
      if (auto *Size = mdconst::dyn_extract_or_null<ConstantInt>(Operand))
        Sizes.push_back(utostr(Size->getLimitedValue()));
    if (parseShape(join(Sizes, ",")) != Block)
      return Contradiction("reqd_work_group_size", join(Sizes, ","));
  }

  StringRef Most = Attribute("nvvm.maxntid");
  if (auto Shape = parseShape(Most); Shape && volume(Block) > volume(*Shape))
    return Contradiction("nvvm.maxntid", Most);
  StringRef Flat = Attribute("amdgpu-flat-work-group-size");
  if (auto Range = parseShape(Flat);
      Range && (volume(Block) < (*Range)[0] || volume(Block) > (*Range)[1]))
    return Contradiction("amdgpu-flat-work-group-size", Flat);
  return Error::success();
}

std::vector<const Function *> gpufix::sim::findConstructors(const Module &M) {
  const GlobalVariable *List = M.getNamedGlobal("llvm.global_ctors");
  if (!List || !List->hasInitializer() || vendorOf(M) == Vendor::NVIDIA)
    return {};
  std::multimap<uint64_t, const Function *> ByPriority;
  for (const Value *Entry : List->getInitializer()->operands())
    if (const auto *Row = dyn_cast<ConstantStruct>(Entry))
      if (const auto *F = dyn_cast<Function>(
              Row->getOperand(1)->stripPointerCastsAndAliases());
          F && !F->isDeclaration() && F->arg_empty())
        ByPriority.emplace(
            Row->getOperand(0)->getUniqueInteger().getZExtValue(), F);
  auto Ordered = make_second_range(ByPriority);
  return {Ordered.begin(), Ordered.end()};
}

Expected<Function *> gpufix::sim::findKernel(Module &M, StringRef Name,
                                             Dim3 Block) {
  GlobalValue *Named = M.getNamedValue(Name);
  auto *Kernel =
      Named ? dyn_cast_or_null<Function>(Named->getAliaseeObject()) : nullptr;
  if (!Kernel || Kernel->isDeclaration())
    return createStringError("the module defines no such function");
  if (!Kernel->hasFnAttribute(KernelAttribute))
    return createStringError("the function is not a kernel");
  if (!Kernel->getReturnType()->isVoidTy())
    return createStringError("a kernel must return void");
  if (Error E = checkShape(*Kernel, Block))
    return E;
  return Kernel;
}

uint64_t gpufix::sim::dynamicSharedBytes(const Module &M, StringRef Kernel,
                                         const Options &Opts) {
  const GlobalVariable *Export =
      M.getNamedGlobal(("__gpufix_shared_bytes_" + Kernel).str());
  if (Opts.ExactShared || !Export || !Export->hasInitializer())
    return Opts.SharedBytes;
  auto *Own = dyn_cast<ConstantInt>(Export->getInitializer());
  return Opts.SharedBytes + (Own ? Own->getLimitedValue(UINT32_MAX) : 0);
}

static bool offersWaveSize(const Chip &C, unsigned Size) {
  if (C.Maker == Vendor::NVIDIA || C.Name.starts_with("gfx125"))
    return Size == 32;
  return Size == 64 || (Size == 32 && (C.Name.empty() || C.Generation >= 10));
}

Expected<Chip> gpufix::sim::chipOf(const Function &Kernel,
                                   const Options &Opts) {
  Chip Result;
  Result.Maker = vendorOf(*Kernel.getParent());
  StringRef Name = Kernel.getFnAttribute("target-cpu").getValueAsString();
  StringRef Digits = Name;
  if (Digits.consume_front("sm_")) {
    Digits.consumeInteger(10, Result.Generation);
  } else if (Digits.consume_front("gfx")) {
    // gfx9-4-generic, or else two characters follow the generation.
    Digits =
        Digits.contains('-') ? Digits : Digits.substr(0, Digits.size() - 2);
    Digits.consumeInteger(10, Result.Generation);
  }
  if (Result.Generation)
    Result.Name = Name;

  StringRef Features =
      Kernel.getFnAttribute("target-features").getValueAsString();
  if (Result.Maker == Vendor::NVIDIA || Features.contains("+wavefrontsize32"))
    Result.BuiltWaveSize = 32;
  else if (Features.contains("+wavefrontsize64"))
    Result.BuiltWaveSize = 64;
  else if (Result.Name.starts_with("gfx"))
    Result.BuiltWaveSize = Result.Generation >= 10 ? 32 : 64;

  Result.WaveSize = Result.BuiltWaveSize ? Result.BuiltWaveSize : Opts.Wave;
  if (Kernel.hasFnAttribute(WidthAttribute)) {
    StringRef Needed = Kernel.getFnAttribute(WidthAttribute).getValueAsString();
    if (Needed.getAsInteger(10, Result.WaveSize) ||
        !offersWaveSize(Result, Result.WaveSize))
      return createStringError("the target has no subgroups of the kernel's " +
                               WidthAttribute + " of " + Needed);
  }
  Result.IsWaveSizeOpen = !Result.WaveSize;
  if (Result.IsWaveSizeOpen)
    Result.WaveSize = Result.Maker == Vendor::AMD ? 64 : 32;
  return Result;
}

bool gpufix::sim::isHighHalf(const CallBase &Call, unsigned ArgNo) {
  return ArgNo != 0 && Call.isByValArgument(ArgNo - 1) &&
         Call.getAttributes().hasParamAttr(ArgNo, "gpufix.high-half");
}

FunctionType *gpufix::sim::getCalledType(const CallBase &Call) {
  SmallVector<Type *> Types;
  for (auto [ArgNo, Ty] : enumerate(Call.getFunctionType()->params())) {
    if (isHighHalf(Call, ArgNo))
      Types.back() = PointerType::get(Call.getContext(), 0);
    else
      Types.push_back(Ty);
  }
  return FunctionType::get(Call.getType(), Types,
                           Call.getFunctionType()->isVarArg());
}
