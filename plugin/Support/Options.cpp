//===- Options.cpp - The one option parser --------------------------------===//

#include "Support/Options.h"
#include "Support/Embedding.h"
#include "Support/SymbolNames.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gpufix;

static cl::opt<std::string>
    CommandLineOptions("gpufix-options",
                       cl::desc("Options for gpufix, separated by ';'"));

/// Parses what follows the chip in a target ID, such as ":sramecc+:xnack-".
static Error parseFeatures(StringRef Text, ArchOption &Arch) {
  SmallVector<StringRef, 2> Seen;
  for (StringRef Setting : drop_begin(split(Text, ':'))) {
    StringRef Name = Setting;
    if ((!Name.consume_back("+") && !Name.consume_back("-")) ||
        !is_contained({"sramecc", "xnack"}, Name) || is_contained(Seen, Name))
      return createStringError("a target ID sets sramecc and xnack at most "
                               "once each, as in gfx942:sramecc+:xnack-");
    Seen.push_back(Name);
    Arch.Features.push_back((Setting.take_back() + Name).str());
  }
  return Error::success();
}

static Error parseArch(StringRef Value, Options &Opts) {
  ArchOption Arch;
  // ROCm's tools print the triple, and a bundle's kind, before a target ID.
  Arch.IsForHSA =
      Regex("^(hip-|hipv4-|openmp-)?amdgcn-amd-amdhsa--?gfx").match(Value);
  if (Arch.IsForHSA)
    Value = Value.substr(Value.find("gfx"));
  StringRef Model = Value.substr(0, Value.find_first_of("+:"));
  StringRef Rest = Value.drop_front(Model.size());
  Arch.Chip = Model;
  bool IsNVIDIA = Model.consume_front("sm_");
  if ((!IsNVIDIA && !Model.consume_front("gfx")) || Model.empty() ||
      !all_of(Model, [](char C) { return isAlnum(C) || C == '-'; }))
    return createStringError("CHIP is a name such as sm_90 or gfx942");
  if (!IsNVIDIA && Rest.starts_with(":")) {
    if (Error Reason = parseFeatures(Rest, Arch))
      return Reason;
  } else if (!Rest.empty() &&
             (!IsNVIDIA || !Rest.consume_front("+ptx") ||
              Rest.getAsInteger(10, Arch.PTXVersion) || Arch.PTXVersion == 0)) {
    return createStringError("only a PTX version may follow an NVIDIA chip, as "
                             "in sm_90+ptx80, and only a target ID's features "
                             "an AMD chip, as in gfx90a:xnack+");
  }
  Opts.Arch = Arch;
  return Error::success();
}

static Error parseDisable(StringRef Value, Options &Opts) {
  auto ShortNames = map_range(PassNames, [](StringRef Name) {
    return Name.drop_front(PassPrefix.size());
  });
  auto Found = find(ShortNames, Value);
  if (Found == ShortNames.end())
    return createStringError("PASS is one of " + join(ShortNames, ", "));
  Opts.Disabled.set(Found - ShortNames.begin());
  return Error::success();
}

static Error parseByValue(StringRef Value, Options &Opts) {
  // The numbers are taken from the right, so the name may contain colons.
  ByValueOption New;
  unsigned Alignment = 0;
  for (unsigned *Field : {&Alignment, &New.Size, &New.ArgNo}) {
    auto [Rest, Number] = Value.rsplit(':');
    if (Rest.empty() || Number.getAsInteger(10, *Field))
      return createStringError("give a kernel name and three whole numbers");
    Value = Rest;
  }
  if (New.Size == 0)
    return createStringError("SIZE is at least 1");
  if (!isPowerOf2_32(Alignment))
    return createStringError("ALIGN is a power of two");
  New.Kernel = Value.str();
  New.Alignment = Align(Alignment);
  erase_if(Opts.ByValue, [&](const ByValueOption &Old) {
    return Old.Kernel == New.Kernel && Old.ArgNo == New.ArgNo;
  });
  Opts.ByValue.push_back(New);
  return Error::success();
}

static Error parseDeviceLibs(StringRef Value, Options &Opts) {
  if (Value.empty())
    return createStringError("PATH is a bitcode file, or a folder above one");
  Opts.DeviceLibs.emplace_back(Value);
  return Error::success();
}

static Error parseKernel(StringRef Value, Options &Opts) {
  if (Value.empty())
    return createStringError("NAME is a symbol, or its demangled name");
  Opts.Kernels.emplace_back(Value);
  return Error::success();
}

static Error parseNoAlias(StringRef Value, Options &Opts) {
  Opts.NoAlias.emplace_back(Value);
  return Error::success();
}

static Error parseAlign(StringRef Value, Options &Opts) {
  size_t Colon = Value.rfind(':');
  unsigned Bytes = 0;
  if (Value.substr(Colon + 1).getAsInteger(10, Bytes) || !isPowerOf2_32(Bytes))
    return createStringError("N is a power of two");
  Opts.Alignments.emplace_back(
      Colon == StringRef::npos ? "" : Value.take_front(Colon), Align(Bytes));
  return Error::success();
}

template <bool Options::*Flag>
static Error parseFlag(StringRef Value, Options &Opts) {
  if (!Value.empty())
    return createStringError("there is no value to give");
  Opts.*Flag = true;
  return Error::success();
}

static Error parseDynamicShared(StringRef Value, Options &Opts) {
  if (!Value.empty() && Value != "all")
    return createStringError("the only value is 'all'");
  Opts.Dynamic =
      Value.empty() ? DynamicShared::OverTheLimit : DynamicShared::Always;
  return Error::success();
}

static Error parseFormCopies(StringRef Value, Options &Opts) {
  if (!is_contained({"auto", "always", "never"}, Value))
    return createStringError("give one of the three");
  Opts.Copies = Value == "auto"     ? FormCopies::Auto
                : Value == "always" ? FormCopies::Always
                                    : FormCopies::Never;
  return Error::success();
}

static Error parseManifest(StringRef Value, Options &Opts) {
  if (Value.empty())
    return createStringError("FILE is where the JSON goes");
  Opts.Manifest = Value;
  return Error::success();
}

bool Options::assumesNoAlias(StringRef Kernel) const {
  return any_of(NoAlias, [&](StringRef Given) {
    return Given.empty() || namesFunction(Given, Kernel);
  });
}

MaybeAlign Options::getAssumedAlign(StringRef Kernel) const {
  MaybeAlign ForAll, ForThis;
  for (const auto &[Given, Promised] : Alignments)
    if (Given.empty() || namesFunction(Given, Kernel))
      (Given.empty() ? ForAll : ForThis) = Promised;
  return ForThis ? ForThis : ForAll;
}

namespace {
struct OptionInfo {
  StringLiteral Usage;
  Error (*Parse)(StringRef Value, Options &Opts);
};
} // namespace

static constexpr OptionInfo KnownOptions[] = {
    {"arch=CHIP[+ptxNN]", parseArch},
    {"assume-align=[KERNEL:]N", parseAlign},
    {"assume-byte-counts", parseFlag<&Options::AssumeByteCounts>},
    {"assume-noalias[=KERNEL]", parseNoAlias},
    {"by-value=KERNEL:ARG:SIZE:ALIGN", parseByValue},
    {"device-code", parseFlag<&Options::DeviceCode>},
    {"device-libs=PATH", parseDeviceLibs},
    {"disable=PASS", parseDisable},
    {"dynamic-shared[=all]", parseDynamicShared},
    {"form-copies=auto|always|never", parseFormCopies},
    {"kernel=NAME", parseKernel},
    {"manifest=FILE", parseManifest},
    {"whole-program", parseFlag<&Options::WholeProgram>},
};

static Error parseOption(StringRef Text, StringRef Source, Options &Opts) {
  auto [Name, Value] = Text.split('=');
  for (const OptionInfo &Info : KnownOptions) {
    if (Info.Usage.substr(0, Info.Usage.find_first_of("[=")) != Name.trim())
      continue;
    // With an empty name from a script, a promise must not spread to all.
    if (Error Reason = Text.ends_with("=")
                           ? createStringError("a value must follow the '='")
                           : Info.Parse(Value.trim(), Opts))
      return createStringError("bad option '" + Text + "' in " + Source +
                               "; in " + Info.Usage + ", " +
                               toString(std::move(Reason)));
    return Error::success();
  }
  auto Usages = map_range(
      KnownOptions, [](const OptionInfo &Info) { return Info.Usage.str(); });
  return createStringError("unknown option '" + Text + "' in " + Source +
                           "; the options are " + join(Usages, ", "));
}

Expected<Options> gpufix::readOptions(StringRef PassParameters) {
  const Embedding *Library = Embedding::Current;
  std::string Environment =
      Library ? Library->Options
              : sys::Process::GetEnv("GPUFIX_OPTIONS").value_or("");
  // Every step asks, and mostly there are none.
  if (Environment.empty() && CommandLineOptions.empty() &&
      PassParameters.empty())
    return Options();
  const std::pair<StringRef, StringRef> Sources[] = {
      {Library ? "the call" : "GPUFIX_OPTIONS", Environment},
      {"-gpufix-options", CommandLineOptions},
      {"the pass parameters", PassParameters}};

  Options Opts;
  Error Errors = Error::success();
  for (auto [Source, List] : Sources)
    for (StringRef Text : split(List, ';'))
      if (!Text.trim().empty())
        Errors = joinErrors(std::move(Errors),
                            parseOption(Text.trim(), Source, Opts));
  if (Errors)
    return Errors;
  if (Opts.DeviceCode && !Opts.Arch)
    return createStringError("the option device-code needs a chip; add "
                             "arch=CHIP, as in 'device-code;arch=sm_90'");
  return Opts;
}
