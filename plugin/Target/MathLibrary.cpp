//===- MathLibrary.cpp - Where libdevice and ocml are, and their terms ----===//

#include "Target/MathLibrary.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace gpufix;

namespace {
/// Each list is separated by spaces.
struct Layout {
  StringLiteral File;
  StringLiteral Variables;
  /// A program in the installation's bin folder.
  StringLiteral Tool;
  StringLiteral Roots;
  /// Where the file may be, from a root.
  StringLiteral Folders;
};
} // namespace

static constexpr Layout Libdevice = {
    "libdevice.10.bc", "CUDA_PATH CUDA_HOME CONDA_PREFIX", "ptxas",
    "/usr/local/cuda /opt/cuda /usr/lib/nvidia-cuda-toolkit",
    // conda's CUDA_PATH is targets/ARCH, two below its nvvm.
    ". nvvm/libdevice libdevice ../../nvvm/libdevice"};

static constexpr Layout Ocml = {
    "ocml.bc", "ROCM_PATH HIP_DEVICE_LIB_PATH CONDA_PREFIX", "hipcc",
    "/opt/rocm /usr",
    ". amdgcn/bitcode lib/amdgcn/bitcode lib/" GPUFIX_MULTIARCH
    "/amdgcn/bitcode"};

static SmallVector<std::string, 8> getUsualRoots(const Layout &Usual) {
  SmallVector<std::string, 8> Roots;
  for (StringRef Variable : split(Usual.Variables, ' '))
    if (std::string Root = sys::Process::GetEnv(Variable).value_or("");
        !Root.empty())
      Roots.push_back(Root);
  if (ErrorOr<std::string> Tool = sys::findProgramByName(Usual.Tool))
    Roots.emplace_back(sys::path::parent_path(sys::path::parent_path(*Tool)));
  for (StringRef Root : split(Usual.Roots, ' '))
    if (!is_contained(Roots, Root))
      Roots.emplace_back(Root);
  return Roots;
}

Expected<std::string> MathLibrary::find(ArrayRef<std::string> Places) const {
  bool IsNVIDIA = Maker == Vendor::NVIDIA;
  const Layout &Usual = IsNVIDIA ? Libdevice : Ocml;
  SmallVector<std::string, 8> Roots(reverse(Places));
  if (Places.empty())
    Roots = getUsualRoots(Usual);
  for (const std::string &Root : Roots) {
    // The user may name a file for each vendor.
    if (sys::fs::is_regular_file(Root) &&
        sys::path::filename(Root) != (IsNVIDIA ? Ocml : Libdevice).File)
      return Root;
    for (StringRef Folder : split(Usual.Folders, ' ')) {
      SmallString<128> Path(Root);
      sys::path::append(Path, Folder, Usual.File);
      if (sys::fs::is_regular_file(Path))
        return Path.str().str();
    }
  }
  std::string Remedy = "correct the option device-libs=";
  if (Places.empty())
    Remedy = ("set " + Usual.Variables.split(' ').first +
              ", or give its place with the option device-libs=PATH")
                 .str();
  return createStringError(Usual.File + " is not under " + join(Roots, ", ") +
                           "; " + Remedy);
}

bool MathLibrary::owns(StringRef Symbol) const {
  return Symbol.starts_with(Maker == Vendor::NVIDIA ? "__nv_" : "__ocml_");
}

bool MathLibrary::isLibrarySymbol(StringRef Symbol) {
  return Symbol.starts_with("__nv_") || Symbol.starts_with("__ocml") ||
         Symbol.starts_with("__ockl");
}

std::string MathLibrary::getSymbol(const MathFunction &Row, Type &Ty,
                                   bool IsApproximate) const {
  StringRef Name = Row.name();

  if (Maker == Vendor::AMD)
    return ("__ocml_" + (Name == "powi" ? "pown" : Name) + "_f" +
            Twine(Ty.getScalarSizeInBits()))
        .str();

  bool IsFast = IsApproximate && Ty.isFloatTy() &&
                Row.Method == MathFunction::FastLibrary;
  return ((IsFast ? "__nv_fast_" : "__nv_") + Name +
          (Ty.isFloatTy() ? "f" : ""))
      .str();
}

static bool flushesDenormals(const Function &User) {
  auto *Flag = mdconst::extract_or_null<ConstantInt>(
      User.getParent()->getModuleFlag("nvvm-reflect-ftz"));
  return (Flag && !Flag->isZero()) ||
         User.getDenormalMode(APFloat::IEEEsingle()) ==
             DenormalMode::getPreserveSign();
}

unsigned MathLibrary::getSetting(StringRef Name, const Function &User) {
  std::unique_ptr<GPUTarget> Target = GPUTarget::get(User);
  // For an unknown chip the libraries take paths that work on every chip.
  StringRef Model = Target->chip().Name;
  AMDGPU::IsaVersion ISA = AMDGPU::getIsaVersion(Model);
  unsigned SM = 0;
  if (Model.consume_front("sm_"))
    to_integer(Model.take_while(isDigit), SM, 10);
  bool Flushes = flushesDenormals(User);
  return StringSwitch<unsigned>(Name)
      .Case("__CUDA_ARCH", SM * 10)
      .Case("__CUDA_FTZ", Flushes)
      .Case("__CUDA_PREC_SQRT", 1)
      .Case("__oclc_ISA_version",
            std::max(ISA.Major, 8U) * 1000 + ISA.Minor * 100 + ISA.Stepping)
      .Case("__oclc_correctly_rounded_sqrt32", 1)
      .Case("__oclc_daz_opt", Flushes)
      .Case("__oclc_wavefrontsize64", Target->waveSize() == 64)
      .Default(0);
}
