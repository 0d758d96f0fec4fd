//===- Statements.cpp - What stops a kernel, and what no kernel can do ----===//
//
// STOP and the errors that Flang checks for itself become failures:
//
//   call void @_FortranAStopStatement(i32 3, i1 true, i1 false)
//     =>   call void @gpufix.fail(ptr @"ERROR STOP 3", ptr @file, i32 12)
//
// Output that a GPU cannot write is skipped if nothing but such a failure can
// follow it. Any other call that has no routine is reported in Fortran's terms.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Passes/Libcalls/Fortran/Fortran.h"
#include "Passes/Libcalls/Supply.h"
#include "Passes/Passes.h"
#include "Support/Diagnostics.h"
#include "Target/GPUTarget.h"
#include "Transforms/Calls.h"
#include "Transforms/Failure.h"
#include "Transforms/Reach.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace gpufix;

StringRef gpufix::getEntryName(const Function &F) {
  StringRef Name = F.getName();
  return Name.consume_front("_FortranA") && isNeeded(F) ? Name : "";
}

static ConstantInt *getNumber(const CallBase &Call, unsigned Index) {
  return Index < Call.arg_size()
             ? dyn_cast<ConstantInt>(Call.getArgOperand(Index))
             : nullptr;
}

/// Flang names a literal after its text, so any other module's is the same.
static StringRef getText(const CallBase &Call, unsigned Index) {
  auto *Literal = Index < Call.arg_size()
                      ? dyn_cast<GlobalVariable>(
                            Call.getArgOperand(Index)->stripPointerCasts())
                      : nullptr;
  auto *Bytes = Literal && Literal->isConstant() && Literal->hasInitializer()
                    ? dyn_cast<ConstantDataArray>(Literal->getInitializer())
                    : nullptr;
  return Bytes && Bytes->isString() ? Bytes->getAsString().split('\0').first
                                    : "";
}

static std::string describeStop(const CallBase &Call, bool HasText) {
  ConstantInt *IsError = getNumber(Call, HasText + 1);
  std::string Message = IsError && IsError->isOne() ? "ERROR STOP" : "STOP";
  ConstantInt *Number = getNumber(Call, HasText);
  if (!Number || Number->isZero() || (HasText && getText(Call, 0).empty()))
    return Message;
  return Message + " " +
         (HasText ? getText(Call, 0).take_front(Number->getZExtValue()).str()
                  : itostr(Number->getSExtValue()));
}

static bool cutFailure(CallBase &Call, StringRef Name) {
  if (Name == "ReportFatalUserError" && Call.arg_size() == 3)
    replaceWithFailure(Call, Call.getArgOperand(0), Call.getArgOperand(1),
                       Call.getArgOperand(2));
  else if (Name.starts_with("StopStatement"))
    replaceWithFailure(Call, describeStop(Call, Name.ends_with("Text")));
  else if (Name == "Abort" || Name == "Exit")
    replaceWithFailure(Call, Name.upper());
  else if (Name == "FailImageStatement")
    replaceWithFailure(Call, "FAIL IMAGE");
  else
    return false;
  return true;
}

/// The failure that comes straight after the statement that \p Begin starts.
static CallBase *findFailureAfter(CallBase &Begin) {
  const auto End = find_if(Begin.users(), [](User *U) {
    auto *Call = dyn_cast<CallBase>(U);
    return Call && Call->getCalledOperand()->getName().ends_with("IoStatement");
  });
  if (End == Begin.user_end())
    return nullptr;
  SmallPtrSet<BasicBlock *, 4> Seen;
  for (BasicBlock *Block = cast<Instruction>(*End)->getParent();
       Block && Seen.insert(Block).second; Block = Block->getUniqueSuccessor())
    if (auto *Last =
            dyn_cast_or_null<CallBase>(Block->getTerminator()->getPrevNode());
        Last && Last->getCalledOperand()->getName() == FailureName &&
        all_of(Last->args(), IsaPred<Constant>))
      return Last;
  return nullptr;
}

static bool cutLastWords(CallBase &Begin, StringRef Name) {
  if (!Name.starts_with("ioBegin") || !Name.ends_with("Output") ||
      Name == "ioBeginExternalListOutput")
    return false;
  CallBase *Failure = findFailureAfter(Begin);
  if (Failure)
    replaceWithFailure(Begin, Failure->getArgOperand(0),
                       Failure->getArgOperand(1), Failure->getArgOperand(2));
  return Failure;
}

bool gpufix::cutFortranFailures(Module &M, const PassContext &) {
  if (!getVendor(M))
    return false;
  SmallVector<std::pair<WeakVH, StringRef>, 16> Calls;
  for (Function &F : M)
    if (StringRef Name = getEntryName(F); !Name.empty())
      for (CallBase *Call : getCallsTo(F))
        Calls.emplace_back(Call, Name);
  FunctionSet Changed;
  for (auto *Cut : {cutFailure, cutLastWords}) {
    for (auto &[Handle, Name] : Calls) {
      auto *Call = cast_or_null<CallBase>(Handle);
      if (Function *F = Call ? Call->getFunction() : nullptr;
          F && Cut(*Call, Name))
        Changed.insert(F);
    }
  }
  for (Function *F : Changed)
    removeUnreachableBlocks(*F);
  if (Changed.empty())
    return false;
  dropFailureFeeders(M);
  for (Function &F : make_early_inc_range(M))
    if (F.isDeclaration() && F.use_empty() &&
        F.getName().starts_with("_FortranA"))
      F.eraseFromParent();
  return true;
}

/// The first row whose start fits has the name.
// clang-format off
static constexpr std::pair<StringLiteral, StringLiteral> Spellings[] = {
  {"ioBeginExternalFormattedOutput", "PRINT or WRITE with a format"},
  {"ioBeginUnformattedOutput", "unformatted WRITE"},
  {"ioBeginExternalListOutput", "WRITE to a file"},
  {"ioBeginInternal", "READ or WRITE on a character variable"},
  {"ioBeginExternal", "READ"}, {"ioBeginUnformatted", "READ"},
  {"ioBeginOpen", "OPEN"}, {"ioBeginInquire", "INQUIRE"},
  {"ioBeginWait", "WAIT"}, {"ioOutputNamelist", "output of a namelist"},
  {"ioOutputDerivedType", "output of a whole derived type"},
  {"ioOutput", "output of this type"}, {"ioSet", "this specifier of WRITE"},
  {"Pause", "PAUSE"}, {"SystemClock", "SYSTEM_CLOCK"},
  {"RandomSeed", "RANDOM_SEED"}, {"ArgumentCount", "COMMAND_ARGUMENT_COUNT"},
  {"GetEnvVariable", "GET_ENVIRONMENT_VARIABLE"}, {"RRSpacing", "RRSPACING for this type"},
  {"BesselJn", "BESSEL_JN for this type"}, {"BesselYn", "BESSEL_YN for this type"},
  {"Reduce", "REDUCE"}, {"CppReduce", "REDUCE"}, {"Norm2", "NORM2 for this type"},
  {"FPow", "** for this type"}, {"UPow", "** for this type"}, {"cqpow", "** for this type"},
  {"IAll", "IALL for this type"}, {"IAny", "IANY for this type"},
  {"IParity", "IPARITY for this type"}, {"GetCwd", "GETCWD"}, {"GetPID", "GETPID"},
  {"GetUID", "GETUID"}, {"GetGID", "GETGID"}, {"PutEnv", "PUTENV"},
  {"fe", "access to IEEE flags and modes"},
  {"GetUnderflow", "access to IEEE flags and modes"},
  {"SetUnderflow", "access to IEEE flags and modes"}};
// clang-format on

/// "CppSumComplex16" is "SUM for this type", and "CpuTime" is "CPU_TIME".
static std::string spell(StringRef Name) {
  for (auto [Start, Spelling] : Spellings)
    if (Name.starts_with(Start))
      return Spelling.str();
  Name.consume_front("ioBegin");
  Name.consume_front("Cpp");
  size_t End = Name.find_first_of("0123456789");
  if (Name.consume_back("Dim") || Name == "Findloc")
    End = Name.size();
  for (StringRef Type :
       {"Integer", "Unsigned", "Real", "Complex", "Logical", "Character"})
    End = std::min(End, Name.find(Type, 1));
  return StringRef(convertToSnakeFromCamelCase(Name.take_front(End))).upper() +
         (End == StringRef::npos ? "" : " for this type");
}

/// Flang gives most calls their file and line, whether or not it has -g.
static std::string describePlace(const CallBase &Call) {
  for (unsigned Index = Call.arg_size(); !Call.getDebugLoc() && Index--;)
    if (StringRef File = getText(Call, Index); !File.empty())
      if (ConstantInt *Line = getNumber(Call, Index + 1);
          Line && Line->getBitWidth() == 32)
        return (" (" + File + ":" + Twine(Line->getZExtValue()) + ")").str();
  return "";
}

/// The call that starts the I/O statement of \p Call, or else itself.
static CallBase &findStatement(CallBase &Call) {
  auto *Begin =
      Call.arg_empty() ? nullptr : dyn_cast<CallBase>(Call.getArgOperand(0));
  return Begin && Begin->getCalledOperand()->getName().contains("ioBegin")
             ? *Begin
             : Call;
}

/// A runtime that is built for a GPU has the terminal at most: no input, no
/// files, no clock and no process.
static bool needsHost(StringRef Name) {
  if (Name.consume_front("ioBegin"))
    return !Name.starts_with("Internal") && Name != "ExternalFormattedOutput";
  return any_of(ArrayRef<StringRef>{"Pause", "CpuTime", "SystemClock",
                                    "DateAndTime", "ArgumentCount",
                                    "GetCommand", "GetEnv", "ExecuteCommand"},
                [&](StringRef Start) { return Name.starts_with(Start); });
}

bool gpufix::isOpenMPLink(const Module &M) {
  return M.getModuleFlag("openmp-device") &&
         M.getModuleIdentifier() == "ld-temp.o";
}

/// The functions that no link can drop. A target region gives its parallel
/// parts to OpenMP's runtime by their addresses.
static FunctionSet findNeededFunctions(Module &M, bool IsOpenMP) {
  if (!IsOpenMP)
    return withCallees(getKernels(M));
  Reach Live(M);
  for (Function *Kernel : getKernels(M))
    Live.addRoot(*Kernel);
  FunctionSet Needed;
  for (GlobalValue *Symbol : make_first_range(Live.Links))
    if (auto *F = dyn_cast<Function>(Symbol))
      Needed.insert(F);
  return Needed;
}

void gpufix::reportMissingEntries(ArrayRef<CallBase *> Missing,
                                  const PassContext &Ctx) {
  if (Missing.empty())
    return;
  Module &M = *Missing[0]->getModule();
  // OpenMP's link adds no runtime for Fortran, but it folds this function, and
  // so drops what is meant for the host.
  bool IsOpenMP = M.getModuleFlag("openmp-device");
  Function *AsksForHost = M.getFunction("omp_is_initial_device");
  bool MayBeDropped =
      IsOpenMP && !isOpenMPLink(M) && AsksForHost && isNeeded(*AsksForHost);
  FunctionSet Needed = findNeededFunctions(M, IsOpenMP);
  MapVector<CallBase *, CallBase *> Causes;
  for (CallBase *Call : Missing)
    if (CallBase *Start = &findStatement(*Call);
        Start == Call || !Causes.count(Start))
      Causes[Start] = Call;
  for (auto [Start, Cause] : Causes) {
    StringRef Name = getEntryName(*cast<Function>(Cause->getCalledOperand()));
    // These only go with a statement that is reported.
    if (Start == Cause && Name.starts_with("io") &&
        !Name.starts_with("ioBegin") && Causes.size() > 1)
      continue;
    std::string Message =
        "Fortran's " + spell(Name) + describePlace(*Start) +
        " is not supported on a GPU; " +
        (Start == Cause && Name.contains("Output") ? "use `print *`, or "
                                                   : "") +
        "do it on the host";
    if (isWholeProgram(Ctx) ||
        ((IsOpenMP || needsHost(Name)) && !MayBeDropped &&
         Needed.contains(Start->getFunction())))
      reportError(*Start, Message);
    else if (!isOpenMPLink(M))
      reportWarning(*Start,
                    Message + (IsOpenMP ? ", if a target region reaches it"
                                        : ", or link a runtime that has it"));
  }
}
