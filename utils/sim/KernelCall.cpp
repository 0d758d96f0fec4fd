//===- KernelCall.cpp - One launch, on another program's memory -----------===//

#include "KernelCall.h"
#include "Machine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/TargetSelect.h"
#include <cstdio>
#include <mutex>

using namespace llvm;
using namespace gpufix::sim;

/// The running machine and the running fiber are global.
static std::mutex OneAtATime;

struct KernelCall::State {
  std::string Kernel;
  Options Opts;
  std::unique_ptr<Program> Code;

  std::string describe(const Twine &Cause) const {
    return ("kernel '" + Kernel + "': " + Cause).str();
  }
};

KernelCall::KernelCall(std::string Kernel, Dim3 Grid, Dim3 Block,
                       uint64_t SharedBytes, unsigned Wave)
    : S(std::make_unique<State>()) {
  S->Kernel = std::move(Kernel);
  S->Opts.Grid = Grid;
  S->Opts.Block = Block;
  S->Opts.SharedBytes = SharedBytes;
  S->Opts.Wave = Wave;
  S->Opts.ExactShared = true;
}

KernelCall::~KernelCall() = default;

/// Undoes gpufix's renaming of a kernel, from "a.b" to "a$2Eb$gpufix".
static std::string nameInSource(StringRef Symbol) {
  if (!Symbol.consume_back("$gpufix"))
    return Symbol.str();
  std::string Name;
  while (!Symbol.empty()) {
    auto [Plain, Rest] = Symbol.split('$');
    std::string Byte;
    tryGetFromHex(Rest.take_front(2), Byte);
    Name += Plain.str() + Byte;
    Symbol = Rest.substr(2);
  }
  return Name;
}

static SmallVector<uint64_t> argumentSizes(const Program &Code,
                                           const Function &Kernel) {
  if (!Kernel.arg_empty())
    return to_vector(map_range(Kernel.args(), passedBytes));
  MarkerArguments Asked(Code, Kernel);
  SmallVector<uint64_t> Sizes(Asked.Bindings.size(), sizeof(uint64_t));
  Sizes.append(Asked.Constants, sizeof(uint32_t));
  return Sizes;
}

std::optional<std::string> KernelCall::prepare(const char *File,
                                               void *const *Arguments) {
  std::scoped_lock Lock(OneAtATime);
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  // The IR may be from before gpufix, or from after it.
  for (const std::string &Name : {S->Kernel, nameInSource(S->Kernel)}) {
    S->Kernel = Name;
    S->Opts.Kernels = {S->Kernel};
    if (Error E = Program::load(File, S->Opts).moveInto(S->Code))
      return S->describe(toString(std::move(E)));
    if (S->Code->Source->getNamedValue(Name))
      break;
  }
  auto Kernel = findKernel(*S->Code->Source, S->Kernel, S->Opts.Block);
  if (!Kernel)
    return S->describe(toString(Kernel.takeError()));
  for (auto [Index, Size] : enumerate(argumentSizes(*S->Code, **Kernel))) {
    auto *Start =
        static_cast<const uint8_t *>(Arguments ? Arguments[Index] : nullptr);
    if (!Start)
      return S->describe("argument " + Twine(Index) + " is absent");
    KernelArgument &Given = S->Opts.Arguments.emplace_back();
    Given.Kind = KernelArgument::Raw;
    Given.Data.assign(Start, Start + Size);
  }
  return std::nullopt;
}

static void shareVariable(Program &Code, const Mapping &Bytes) {
  auto Found = Code.Units.find(Code.Source->getNamedGlobal(Bytes.Variable));
  if (Found == Code.Units.end())
    return;
  const Unit &U = *Found->second;
  if (U.Storage && U.Uses.empty() && U.Storage->Data.size() == Bytes.Size)
    U.Storage->Host = Bytes.Host;
}

std::optional<std::string> KernelCall::run(const std::vector<Mapping> &Memory) {
  static constexpr Schedule How = {Timing::Late, false, "in the only run"};
  std::scoped_lock Lock(OneAtATime);
  Expected<Launch> L = Launch::prepare(*S->Code, S->Kernel, S->Opts);
  if (!L)
    return S->describe(toString(L.takeError()));
  L->Mappings = Memory;
  for (const Mapping &Bytes : Memory)
    if (Bytes.Variable)
      shareVariable(*S->Code, Bytes);
  Machine M(S->Opts);
  std::optional<Failure> F = M.run(*L, How);
  for (const std::string &Text : make_second_range(M.Output.Printed))
    std::fwrite(Text.data(), 1, Text.size(), stdout);
  if (F)
    return S->describe(F->Message);
  return std::nullopt;
}
