//===- Manifest.cpp - Write each kernel's launch contract -----------------===//
//
// docs/manifest.md has the format. Readers of an older version must be able to
// read a newer file: add fields freely, and raise the version for anything
// else.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Analysis/SharedLayout.h"
#include "Analysis/SourceParameters.h"
#include "Passes/Passes.h"
#include "Support/Compat.h"
#include "Support/Embedding.h"
#include "Support/SymbolNames.h"
#include "Target/NVPTX.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace gpufix;

static constexpr unsigned FormatVersion = 1;

static StringRef getKind(const Argument &Arg) {
  if (isPassedByValue(Arg) || Arg.getType()->isAggregateType())
    return "aggregate";
  return Arg.getType()->isPointerTy() ? "pointer" : "scalar";
}

/// Adds where the parameter's bytes are among the source's arguments, and moves
/// \p Offset past them.
static void addSource(json::Object &Fields, const SourceParameter &Source,
                      const ParameterPlace &Place, uint64_t &Offset) {
  Fields["form"] = getFormName(Source.Form);
  Fields["source_offset"] = Offset;
  if (!Source.Type.empty())
    Fields["type"] = json::fixUTF8(Source.Type);
  if (Source.CopyBytes)
    Fields["copy_size"] = Source.CopyBytes;
  Offset += alignTo(Place.Bytes, ArgumentWordBytes);
}

static void writeKernel(json::OStream &Out, Function &Kernel,
                        SharedLayout &Layout) {
  std::string Name = getSourceName(Kernel.getName());
  Out.attribute("name", json::fixUTF8(Name));
  if (StringRef Symbol = GlobalValue::dropLLVMManglingEscape(Kernel.getName());
      Symbol != Name)
    Out.attribute("symbol", json::fixUTF8(Symbol));
  SmallVector<ParameterPlace, 8> Places = layOutParameters(Kernel);
  std::optional<SourceParameters> Sources = getSourceParameters(Kernel);
  Out.attributeArray("parameters", [&] {
    uint64_t SourceOffset = 0;
    for (auto [Arg, Place] : zip(Kernel.args(), Places)) {
      json::Object Fields{{"offset", Place.Offset},
                          {"size", Place.Bytes},
                          {"align", Place.Alignment.value()},
                          {"kind", getKind(Arg)}};
      if (Sources)
        addSource(Fields, (*Sources)[Arg.getArgNo()], Place, SourceOffset);
      Out.value(std::move(Fields));
    }
  });
  Out.attribute("parameter_bytes", Places.empty() ? 0 : Places.back().end());
  Out.attributeArray("bindings", [&] {
    for (Argument &Arg : Kernel.args())
      if (std::optional<unsigned> Number = getBinding(Arg))
        Out.value(json::Object{{"binding", *Number},
                               {"parameter", Arg.getArgNo()},
                               {"read_only", Arg.onlyReadsMemory()}});
  });
  Out.attributeArray("constants", [&] {
    for (Argument &Arg : Kernel.args())
      if (std::optional<unsigned> Number = getConstantOrdinal(Arg))
        Out.value(
            json::Object{{"ordinal", *Number}, {"parameter", Arg.getArgNo()}});
  });
  std::optional<WorkgroupShape> Shape = getWorkgroupShape(Kernel);
  Out.attribute("workgroup_size", Shape ? json::Value(json::Array(Shape->Size))
                                        : json::Value(nullptr));
  unsigned Lanes = GPUTarget::get(Kernel)->waveSize();
  Out.attribute("subgroup_size",
                Lanes ? json::Value(Lanes) : json::Value(nullptr));
  SharedBuffers Used(Kernel);
  Out.attribute("static_shared_bytes", Layout.getBytes(Used, Used.getStatic()));
  Out.attribute("dynamic_shared_bytes", getOwnDynamicBytes(Kernel).value_or(0));
}

static std::string expandPath(StringRef Pattern, StringRef Source,
                              StringRef Chip) {
  std::string Path;
  while (!Pattern.empty()) {
    if (Pattern.consume_front("%s")) {
      Path += sys::path::filename(Source);
    } else if (Pattern.consume_front("%a")) {
      Path += Chip;
    } else {
      Path += Pattern.front();
      Pattern = Pattern.drop_front(Pattern.starts_with("%%") ? 2 : 1);
    }
  }
  return Path;
}

/// A module that defines no function has its chip from elsewhere, if at all.
static StringRef findManifestChip(const Module &M, const Options &Opts) {
  if (const Function *Named = findFunctionWithChip(M))
    return getChipName(*Named);
  if (Opts.Arch && getVendorOfChip(Opts.Arch->Chip) == getVendor(M))
    return Opts.Arch->Chip;
  for (const Function &F : M)
    if (!getChipName(F).empty())
      return getChipName(F);
  return "";
}

bool gpufix::writeManifest(Module &M, const PassContext &Ctx) {
  // A host compilation with the same options must not overwrite the device's.
  if ((Ctx.Opts.Manifest.empty() && !Embedding::Current) || !getVendor(M) ||
      hasErrors(M))
    return false;
  StringRef Chip = findManifestChip(M, Ctx.Opts);
  if (Chip.empty() && getVendor(M) == Vendor::NVIDIA && any_of(M, isKernel)) {
    Chip = nvptx::DefaultChip;
    reportWarning(M, "the manifest is for llc's default, " + Chip +
                         ", because nothing names the chip; add the option "
                         "arch=, as in arch=sm_90");
  }
  if (Chip.empty()) {
    StringRef Problem = "cannot write the manifest, because nothing names the "
                        "chip; add the option arch=CHIP";
    // clang tells the chip only on functions, and a file may have none.
    if (none_of(M, isKernel))
      reportWarning(M, Problem);
    else
      reportError(M, Problem);
    return hasErrors(M);
  }
  SharedLayout Layout(M);
  auto Write = [&](raw_ostream &OS) {
    json::OStream Out(OS, /*IndentSize=*/2);
    Out.object([&] {
      Out.attribute("version", FormatVersion);
      Out.attribute("source", json::fixUTF8(M.getSourceFileName()));
      Out.attribute("triple", getTriple(M).str());
      Out.attribute("chip", Chip);
      Out.attributeArray("kernels", [&] {
        for (Function *Kernel : getKernels(M))
          if (!Kernel->isDeclaration())
            Out.object([&] { writeKernel(Out, *Kernel, Layout); });
      });
    });
    OS << '\n';
    return Error::success();
  };
  if (Embedding::Current) {
    raw_string_ostream OS(Embedding::Current->Manifest);
    cantFail(Write(OS));
    return false;
  }
  std::string Path = expandPath(Ctx.Opts.Manifest, M.getSourceFileName(), Chip);
  if (Error Problem = writeToOutput(Path, Write))
    reportError(M,
                "cannot write the manifest: " + toString(std::move(Problem)));
  return hasErrors(M);
}
