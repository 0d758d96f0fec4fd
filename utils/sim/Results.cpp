//===- Results.cpp - Comparing and saving buffers -------------------------===//

#include "Results.h"
#include "Npy.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Path.h"
#include <cmath>

using namespace llvm;
using namespace gpufix::sim;

/// The number of steps from one float to another.
static uint64_t ulpsApart(const ElementType &Element, const uint8_t *A,
                          const uint8_t *B) {
  uint64_t Sign = uint64_t(1) << (8 * Element.Size - 1);
  auto Rank = [&](uint64_t Bits) {
    return Bits & Sign ? Sign - (Bits ^ Sign) : Sign + Bits;
  };
  return AbsoluteDifference(Rank(Element.bits(A)), Rank(Element.bits(B)));
}

static bool isTolerated(const ElementType &Element, const uint8_t *Reference,
                        const uint8_t *Found, const Tolerance &Allowed) {
  if (!Element.isFloat() || !Allowed.isGiven())
    return false;
  double X = Element.read(Reference), Y = Element.read(Found);
  return std::isfinite(X) && std::isfinite(Y) &&
         (ulpsApart(Element, Reference, Found) <= Allowed.Ulps.value_or(0) ||
          std::abs(X - Y) <= Allowed.Absolute.value_or(0) +
                                 Allowed.Relative.value_or(0) * std::abs(X));
}

static std::string formatIndex(uint64_t Position, ArrayRef<uint64_t> Shape) {
  if (Shape.size() < 2)
    return std::to_string(Position);
  SmallVector<uint64_t> Index(Shape);
  for (uint64_t &Part : reverse(Index))
    Position /= std::exchange(Part, Position % Part);
  return formatTuple(Index);
}

std::optional<std::string>
gpufix::sim::compareBuffers(const Tensor &Form, const Bytes &Reference,
                            StringRef InReference, const Bytes &Found,
                            StringRef InFound, const Tolerance &Allowed) {
  if (Reference == Found)
    return std::nullopt;
  const ElementType &Element = *Form.Element;
  size_t First = 0, Count = 0;
  for (size_t At = 0; At < Found.size(); At += Element.Size)
    if (!Element.equal(&Reference[At], &Found[At]) &&
        !isTolerated(Element, &Reference[At], &Found[At], Allowed) && !Count++)
      First = At;
  if (!Count)
    return std::nullopt;

  const uint8_t *A = &Reference[First], *B = &Found[First];
  std::string Text;
  raw_string_ostream Out(Text);
  Out << formatv("element {0}: {1} {2}, but {3} {4} (",
                 formatIndex(First / Element.Size, Form.Shape),
                 Element.format(A), InReference, Element.format(B), InFound);
  double Gap = std::abs(Element.read(A) - Element.read(B));
  if (Element.isFloat() && std::isfinite(Gap))
    Out << format("error %.3g, relative %.3g, ", Gap,
                  Gap ? Gap / std::abs(Element.read(A)) : 0)
        << ulpsApart(Element, A, B) << " ulps; ";
  Out << Count << " of " << Form.count() << " elements differ)";
  return Text;
}

static Error loadExpected(BufferFile &File, const Tensor &Buffer) {
  Tensor &Array = File.Contents;
  if (Error E = readNpy(File.Path).moveInto(Array))
    return E;
  // A kernel sees no shape, so a flat array fits any of its size.
  if (Array.count() != Buffer.count() ||
      (Array.Shape.size() > 1 && Buffer.Shape.size() > 1 &&
       Array.Shape != Buffer.Shape))
    return createStringError("its shape is " + formatTuple(Array.Shape) +
                             ", but the buffer's is " +
                             formatTuple(Buffer.Shape));
  if (Array.Shape.size() < 2)
    Array.Shape = Buffer.Shape;
  return Array.convertTo(*Buffer.Element);
}

/// Makes \p File's path the real one, so that a link is written through.
static Error resolveOutput(BufferFile &File, const Options &Opts) {
  if (Opts.Kernels.size() > 1)
    return createStringError("it can hold the result of only one --kernel");
  SmallString<128> Real;
  if (sys::fs::real_path(File.Path, Real)) {
    StringRef Folder = sys::path::parent_path(File.Path);
    if (std::error_code Code =
            sys::fs::real_path(Folder.empty() ? "." : Folder, Real))
      return errorCodeToError(Code);
    sys::path::append(Real, sys::path::filename(File.Path));
  } else if (!sys::fs::is_regular_file(Real) || !sys::fs::can_write(Real)) {
    return createStringError("it is not a regular file that may be written");
  }
  File.Path = Real.str();

  std::vector<StringRef> Inputs = Opts.Files;
  for (const KernelArgument &Given : Opts.Arguments)
    Inputs.push_back(Given.Path);
  for (const BufferFile &Expected : Opts.Expects)
    Inputs.emplace_back(Expected.Path);
  for (StringRef Input : Inputs)
    if (sys::fs::equivalent(Input, Real))
      return createStringError("it would overwrite the input " + Input +
                               "; choose another name");
  for (const BufferFile &Other : Opts.Saves)
    if (&Other < &File && Other.Path == File.Path)
      return createStringError("another --save names the same file");
  return Error::success();
}

Error gpufix::sim::prepareResults(Options &Opts) {
  for (std::vector<BufferFile> *Files : {&Opts.Expects, &Opts.Saves}) {
    bool Saves = Files == &Opts.Saves;
    for (BufferFile &File : *Files) {
      std::string Option = formatv("--{0} {1}={2}: ", Saves ? "save" : "expect",
                                   File.Argument, File.Path);
      if (File.Argument >= Opts.Arguments.size() ||
          Opts.Arguments[File.Argument].Kind != KernelArgument::Buffer)
        return createStringError(
            Option + "that is no buffer; the first --arg is number 0");
      if (Error E = Saves ? resolveOutput(File, Opts)
                          : loadExpected(File, Opts.Arguments[File.Argument]))
        return createStringError(Option + toString(std::move(E)));
    }
  }
  return Error::success();
}

Error gpufix::sim::saveResults(const Options &Opts, ArrayRef<Bytes> Buffers) {
  std::vector<sys::fs::TempFile> Drafts;
  auto Draft = [&](const BufferFile &File) -> Error {
    auto Temporary = sys::fs::TempFile::create(File.Path + ".%%%%%%");
    if (!Temporary)
      return Temporary.takeError();
    raw_fd_ostream Out(Drafts.emplace_back(std::move(*Temporary)).FD,
                       /*shouldClose=*/false);
    const Tensor &Form = Opts.Arguments[File.Argument];
    writeNpy({Form.Element, Form.Shape, Form.Descr, Buffers[File.Argument]},
             Out);
    Out.flush();
    std::error_code Code = Out.error();
    Out.clear_error();
    return errorCodeToError(Code);
  };
  Error Problems = Error::success();
  for (const BufferFile &File : Opts.Saves)
    if (Error E = Draft(File))
      Problems = joinErrors(std::move(Problems),
                            createFileError(File.Path, std::move(E)));
  for (auto [Written, File] : zip(Drafts, Opts.Saves))
    if (Error E = Problems ? Written.discard() : Written.keep(File.Path))
      Problems = joinErrors(std::move(Problems),
                            createFileError(File.Path, std::move(E)));
  return Problems;
}
