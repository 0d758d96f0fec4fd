//===- Compile.cpp - The C API, and the order of the stages ---------------===//
//
// The stages are those of `gpufix compile`, and the IR goes from one to the
// next as text, as it does there. LLVM's output depends on the order of each
// value's uses, which reading resets, so only this gives the same code.
//
//===----------------------------------------------------------------------===//

#include "gpufix/compile.h"
#include "Analysis/Kernels.h"
#include "Guard.h"
#include "Link.h"
#include "Stage.h"
#include "Support/Annotations.h"
#include "Support/Compat.h"
#include "Support/Embedding.h"
#include "Support/Options.h"
#include "Target/Chips.h"
#include "Target/GPUTarget.h"
#include "Target/NVPTX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace gpufix;

// NOLINTNEXTLINE(readability-identifier-naming)
struct gpufix_compilation {
  std::optional<std::string> Code;
  std::string Manifest;
  std::string Log;
};

namespace {
class Job {
public:
  Job(unsigned Level, gpufix_output Form, std::string &Log)
      : Level(Level), Form(Form), Log(Log) {}

  bool run(StringRef IR, StringRef ArchText, StringRef OptionText);
  bool needsLink() const { return isAMD() && Form == GPUFIX_OUTPUT_LOADABLE; }

  /// The latest stage's output.
  std::string Code;
  Embedding Plugin;

private:
  bool isAMD() const { return StringRef(Arch.Chip).starts_with("gfx"); }
  Triple triple() const {
    return Triple(isAMD() ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda");
  }
  bool setOptions(Stage &S, StringRef ArchText, StringRef OptionText);
  bool checkChip(Stage &S);
  bool checkFit(Stage &S);
  bool optimize(StringRef Pipeline);
  bool emit();
  std::string getFeatures(const Module &M) const;

  unsigned Level;
  gpufix_output Form;
  std::string &Log;
  ArchOption Arch;
};
} // namespace

bool Job::setOptions(Stage &S, StringRef ArchText, StringRef OptionText) {
  if (Level > 3)
    return S.fail("the level is from 0 to 3");
  if (ArchText.contains(';') || ArchText.trim().empty())
    return S.fail("'" + ArchText + "' is not a chip such as sm_90 or gfx942");
  Plugin.Options = (OptionText + ";arch=" + ArchText + ";device-code").str();
  // No other device code can join what the driver loads.
  if (Form == GPUFIX_OUTPUT_LOADABLE)
    Plugin.Options += ";whole-program";
  Expected<Options> Parsed = readOptions("");
  if (!Parsed) {
    handleAllErrors(Parsed.takeError(), [&](const ErrorInfoBase &Problem) {
      S.fail(Problem.message());
    });
    return false;
  }
  if (!Parsed->Manifest.empty())
    return S.fail("the library writes no file; leave out manifest=, and call "
                  "gpufix_compilation_manifest");
  Arch = Parsed->Arch.value_or(ArchOption());
  return true;
}

bool Job::checkChip(Stage &S) {
  Module Empty("", S.module().getContext());
  setTriple(Empty, triple());
  BackEndTables Known(Empty);
  if (!Known.has(Arch.Chip))
    return S.fail("LLVM " + Twine(LLVM_VERSION_MAJOR) + " does not know " +
                  Arch.Chip + "; its chips are " + join(Known.Chips, ", "));
  if (Arch.PTXVersion && !is_contained(Known.PTXVersions, Arch.PTXVersion))
    return S.fail("LLVM " + Twine(LLVM_VERSION_MAJOR) + " does not know PTX " +
                  nvptx::formatPTXVersion(Arch.PTXVersion) +
                  "; its newest is " +
                  nvptx::formatPTXVersion(Known.PTXVersions.back()));
  unsigned Has = AMDGPU::getArchAttrAMDGCN(AMDGPU::parseArchAMDGCN(Arch.Chip));
  for (StringRef Mode : Arch.Features)
    if (!(Has & (Mode.ends_with("xnack") ? AMDGPU::FEATURE_XNACK
                                         : AMDGPU::FEATURE_SRAMECC)))
      return S.fail(Arch.Chip + " has no " + Mode.drop_front() +
                    " setting; leave it out of the architecture");
  return true;
}

static bool isForGPU(const Module &M) {
  return getTriple(M).isNVPTX() || getTriple(M).isAMDGPU();
}

bool Job::checkFit(Stage &S) {
  Module &M = S.module();
  if (isForGPU(M) &&
      !(isAMD() ? getTriple(M).isAMDGCN() : getTriple(M).isNVPTX()))
    return S.fail("the IR is for " + getTriple(M).str() + ", but " + Arch.Chip +
                  " needs " + triple().str() +
                  "; give device IR, and a chip of its vendor");
  // Before LLVM 22 only a CPU's back end knows it, and there is none here.
  if (getTriple(M).getArch() != Triple::UnknownArch &&
      M.getDataLayoutStr().empty())
    return S.fail("the IR for " + getTriple(M).str() +
                  " has no data layout; state it");
  for (const Function &F : M) {
    StringRef Chip = F.getFnAttribute("target-cpu").getValueAsString();
    // PTX for one chip also compiles for the later ones.
    bool IsOlder = !isAMD() && getComputeCapability(Chip) <=
                                   getComputeCapability(Arch.Chip);
    if (Chip.starts_with("sm_") ? !IsOlder
                                : Chip.starts_with("gfx") && Chip != Arch.Chip)
      return S.fail("the IR is for " + Chip + ", not " + Arch.Chip +
                    "; compile it for " + Chip);
  }
  return true;
}

bool Job::optimize(StringRef Pipeline) {
  Stage S(Log);
  // The plugin brings the GPU's pipeline to a CPU's module by itself.
  if (!S.read(Code) ||
      !S.optimize(Pipeline, isForGPU(S.module()) ? Arch.Chip : ""))
    return false;
  Code = S.print();
  return true;
}

/// With the PTX version and the modes that the IR asks for, which the back end
/// does not read from the functions.
std::string Job::getFeatures(const Module &M) const {
  unsigned Stated =
      StringRef(Log).contains("address, which needs PTX 7.1") ? 71 : 0;
  SmallVector<StringRef, 16> OfFunctions;
  for (const Function &F : M) {
    Stated = std::max(Stated, nvptx::getStatedPTXVersion(F));
    F.getFnAttribute("target-features")
        .getValueAsString()
        .split(OfFunctions, ',');
  }
  if (!isAMD())
    return withPTX(Arch.Chip, Stated > lookupChip(Arch.Chip).MinPTXVersion
                                  ? Stated
                                  : Arch.PTXVersion)
        .Features;
  SmallVector<std::string, 2> Modes;
  for (std::string Name : {"sramecc", "xnack"}) {
    std::string On = "+" + Name, Off = "-" + Name;
    auto Choose = [&](const auto &Features) {
      bool IsOn = is_contained(Features, On);
      if (IsOn == is_contained(Features, Off))
        return false;
      Modes.push_back(IsOn ? On : Off);
      return true;
    };
    if (!Choose(Arch.Features))
      Choose(OfFunctions);
  }
  return join(Modes, ",");
}

static bool hasEntryPoint(Module &M) {
  bool Found = false;
  withKernelAttributes(M, [&] {
    Found = any_of(M, [](const Function &F) {
      return !F.isDeclaration() &&
             (isKernel(F) || F.getCallingConv() == CallingConv::AMDGPU_CS);
    });
    return false;
  });
  return Found;
}

bool Job::emit() {
  Stage S(Log);
  if (!S.read(Code))
    return false;
  Module &M = S.module();
  if (!isForGPU(M))
    return S.fail("the IR has not become a GPU's; leave out disable=interface");
  if (Plugin.Manifest.empty())
    return S.fail("there is no manifest; leave out disable=manifest");
  if (Form == GPUFIX_OUTPUT_LOADABLE && !hasEntryPoint(M))
    return S.fail("there is no kernel, so a driver could launch nothing; name "
                  "one with the option kernel=NAME");
  if (!isAMD() && Arch.PTXVersion != 0 && Arch.PTXVersion < 71 &&
      StringRef(Log).contains("address, which needs PTX 7.1"))
    return S.fail("the module needs PTX 7.1; name that in the architecture");
  return Form == GPUFIX_OUTPUT_IR ||
         S.emit({Arch.Chip, getFeatures(M)}, Level,
                needsLink() ? CodeGenFileType::ObjectFile
                            : CodeGenFileType::AssemblyFile,
                Code);
}

bool Job::run(StringRef IR, StringRef ArchText, StringRef OptionText) {
  Embedding::Current = &Plugin;
  bool IsNeutral;
  {
    setActivity("reading the IR, which may be damaged");
    Stage S(Log);
    IR.consume_front("\xEF\xBB\xBF");
    if (!setOptions(S, ArchText, OptionText) || !S.read(IR.str()) ||
        !checkChip(S) || !S.verify() || !checkFit(S))
      return false;
    IsNeutral = getTriple(S.module()).getArch() == Triple::UnknownArch;
    Code = S.print();
  }
  // A pipeline has its cost model before any pass can set the triple.
  return (!IsNeutral || optimize("gpufix-interface")) &&
         optimize("default<O" + utostr(Level) + ">,verify") && emit();
}

// NOLINTBEGIN(readability-identifier-naming): the names are the C header's.

gpufix_compilation *gpufix_compile(const void *ir, size_t bytes,
                                   const char *arch, int level,
                                   const char *options,
                                   gpufix_output output) try {
  auto Result = std::make_unique<gpufix_compilation>();
  std::string &Log = Result->Log;
  // C lets an enumeration have any value, and C++ does not.
  unsigned Form;
  std::memcpy(&Form, &output, sizeof Form);
  if (!ir || Form > GPUFIX_OUTPUT_IR) {
    Log = ir ? "error: gpufix: the output is not a gpufix_output\n"
             : "error: gpufix: the IR is a null pointer\n";
    return Result.release();
  }
  Job J(level, output, Log);
  StringRef IR(static_cast<const char *>(ir), bytes);
  if (runGuarded([&] { return J.run(IR, arch, options); }, Log) &&
      (!J.needsLink() || linkCodeObject(J.Code, Log))) {
    Result->Code = std::move(J.Code);
    Result->Manifest = std::move(J.Plugin.Manifest);
  }
  return Result.release();
} catch (const std::exception &) {
  return nullptr;
}

const void *gpufix_compilation_code(const gpufix_compilation *compilation,
                                    size_t *bytes) {
  const std::string *Code =
      compilation && compilation->Code ? &*compilation->Code : nullptr;
  if (bytes)
    *bytes = Code ? Code->size() : 0;
  return Code ? Code->c_str() : nullptr;
}

const char *gpufix_compilation_manifest(const gpufix_compilation *compilation) {
  return compilation && compilation->Code ? compilation->Manifest.c_str()
                                          : nullptr;
}

const char *
gpufix_compilation_diagnostics(const gpufix_compilation *compilation) {
  return compilation ? compilation->Log.c_str()
                     : "error: gpufix: there is no memory left\n";
}

void gpufix_compilation_free(gpufix_compilation *compilation) {
  delete compilation;
}

// NOLINTEND(readability-identifier-naming)
