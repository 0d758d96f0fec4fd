//===- Options.cpp - The command line -------------------------------------===//
//
// llvm::cl is not used: the shared LLVM has registered hundreds of options of
// its own there, which this tool should neither list nor accept.
//
//===----------------------------------------------------------------------===//

#include "Options.h"
#include "Npy.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

using namespace llvm;
using namespace gpufix::sim;

static constexpr uint64_t MaxArguments = 200;
static constexpr uint64_t MaxThreads = 1024;
static constexpr uint64_t MaxWorkgroups = 1 << 24;
static constexpr uint64_t MaxSharedBytes = 1 << 24;

StringRef gpufix::sim::usage() {
  return R"(usage: gpufix-sim A.ll [B.ll] --kernel NAME --grid X[,Y,Z] --block X[,Y,Z] [options]

Runs GPU kernels on the CPU with seeded data or yours, and compares their buffers.

  --kernel NAME            a kernel to run; repeatable
  --grid X[,Y,Z]           the number of workgroups
  --block X[,Y,Z]          the threads in a workgroup
  --arg TYPE=NUMBER        a scalar; TYPE is i8 to i64, u8 to u64, bool,
                           f16, bf16, f32 or f64
  --arg buffer=TYPE:COUNT  a pointer to seeded global memory
  --arg value=TYPE:COUNT   seeded bytes, passed by value
                           add :LIMIT to either for integers from 0 to LIMIT-1
                           or =NUMBER to fill it; COUNT may be a shape, as 4x8
  --arg buffer=[TYPE:]FILE the array in an .npy file; value= takes one too
  --arg buffer@OFFSET=...  a buffer whose address is in the value before it
  --save N=FILE            write argument N to an .npy file, if all is well
  --expect N=FILE          compare argument N with an .npy file
  --rtol X, --atol X       let floats differ by atol + rtol * |reference|
  --ulps N                 or by N units in the last place
  --shared BYTES           dynamic shared memory (0)
  --exact-shared           do not add the bytes that the kernel exports
  --seed N                 the seed for data and thread order (1)
  --wave 32|64             the wave size, for IR that states none
  --max-steps N            loop trips and calls for a workgroup (20000000)
  --print                  print the output and the buffers of the first run

Exit status: 0 agreed, 1 a difference or a fault, 2 unsupported or misused.
)";
}

std::optional<Dim3> gpufix::sim::parseShape(StringRef Text) {
  SmallVector<StringRef, 3> Parts;
  Text.split(Parts, ',');
  if (Parts.size() > 3)
    return std::nullopt;
  Dim3 Shape = {1, 1, 1};
  for (auto [Part, Size] : zip(Parts, Shape))
    if (Part.trim().getAsInteger(10, Size) || Size == 0)
      return std::nullopt;
  return Shape;
}

static Error loadArgument(StringRef Text, KernelArgument &Arg) {
  auto [Type, Path] = Text.split(':');
  const ElementType *Stated = ElementType::find(Type);
  Arg.Path = Stated ? Path : Text;
  Arg.IsTypeImplied = !Stated;
  if (Error E = readNpy(Arg.Path).moveInto(static_cast<Tensor &>(Arg)))
    return E;
  return Stated ? Arg.convertTo(*Stated) : Error::success();
}

static Error parseValue(StringRef Text, KernelArgument &Arg) {
  std::optional<Bytes> Value = Arg.Element->parse(Text);
  if (!Value)
    return createStringError("'" + Text + "' is not a value of type " +
                             Arg.Element->Name);
  for (uint64_t Left = Arg.count(); Left; --Left)
    append_range(Arg.Data, *Value);
  return Error::success();
}

/// Reads TYPE=NUMBER for a scalar, and TYPE:SHAPE[:LIMIT|=NUMBER] or
/// [TYPE:]FILE for the others.
static Error parseContents(StringRef Text, KernelArgument &Arg) {
  bool IsScalar = Arg.Kind == KernelArgument::Scalar;
  auto [Type, Rest] = Text.split(IsScalar ? '=' : ':');
  Arg.Element = ElementType::find(Type);
  if (!IsScalar && (Text.ends_with(".npy") || Text.ends_with(".npz") ||
                    Text.contains('/') || (!Arg.Element && Type == Text)))
    return loadArgument(Text, Arg);
  if (!Arg.Element)
    return createStringError("the type must be i8 to i64, u8 to u64, bool, "
                             "f16, bf16, f32 or f64");
  if (IsScalar)
    return parseValue(Rest, Arg);

  auto [Seeded, Value] = Rest.split('=');
  auto [Shape, Limit] = Seeded.split(':');
  if (Shape != Seeded && (Arg.Element->isFloat() ||
                          Limit.getAsInteger(10, Arg.Limit) || !Arg.Limit))
    return createStringError(
        "a LIMIT is a positive number, and only for integers");
  SmallVector<StringRef> Extents;
  Shape.split(Extents, 'x');
  for (StringRef Extent : Extents)
    if (Extent.getAsInteger(10, Arg.Shape.emplace_back()) || Arg.isTooLarge())
      return createStringError(
          "expected TYPE:COUNT, of at most 1 GiB, or an .npy file");
  return Seeded == Rest ? Error::success() : parseValue(Value, Arg);
}

static Error parseArgument(StringRef Text, Options &Opts) {
  auto Bad = [&](const Twine &Why) {
    return createStringError("--arg " + Text + ": " + Why);
  };
  KernelArgument Arg;
  Arg.Spelling = Text;
  auto [Type, Contents] = Text.split('=');
  if (Type.consume_front("buffer@")) {
    if (Type.getAsInteger(10, Arg.Field.emplace()))
      return Bad("an OFFSET is a number of bytes");
    Type = "buffer";
  }
  if (Type == "buffer" || Type == "value")
    Arg.Kind =
        Type == "buffer" ? KernelArgument::Buffer : KernelArgument::Aggregate;
  if (Error E = parseContents(
          Arg.Kind == KernelArgument::Scalar ? Text : Contents, Arg))
    return Bad(toString(std::move(E)));
  if (Opts.Arguments.size() == MaxArguments)
    return Bad("there may be at most " + Twine(MaxArguments) + " arguments");
  Opts.Arguments.push_back(std::move(Arg));
  return Error::success();
}

static Error parseOption(StringRef Name, StringRef Text, Options &Opts) {
  auto Expect = [&](bool Good, const Twine &What) -> Error {
    if (Good)
      return Error::success();
    return createStringError(Name + " needs " + What + ", not '" + Text + "'");
  };
  auto Shape = [&](Dim3 &Result, uint64_t Limit) {
    Result = parseShape(Text).value_or(Dim3());
    bool Good = Result[0] && uint64_t(Result[0]) * Result[1] <= Limit &&
                volume(Result) <= Limit;
    return Expect(Good, "X[,Y,Z] with a product from 1 to " + Twine(Limit));
  };
  auto Number = [&](uint64_t &Result) {
    return !Text.getAsInteger(10, Result);
  };

  if (Name == "--arg")
    return parseArgument(Text, Opts);
  if (Name == "--save" || Name == "--expect") {
    BufferFile &File =
        (Name == "--save" ? Opts.Saves : Opts.Expects).emplace_back();
    auto [Index, Path] = Text.split('=');
    File.Path = Path;
    return Expect(!Index.getAsInteger(10, File.Argument) && !Path.empty(),
                  "N=FILE, where N numbers an --arg from 0");
  }
  if (Name == "--rtol" || Name == "--atol") {
    double &Bound =
        (Name == "--rtol" ? Opts.Allowed.Relative : Opts.Allowed.Absolute)
            .emplace();
    return Expect(!Text.empty() && to_float(Text, Bound) && Bound >= 0 &&
                      std::isfinite(Bound),
                  "a number that is not negative");
  }
  if (Name == "--ulps")
    return Expect(Number(Opts.Allowed.Ulps.emplace()), "a number");
  if (Name == "--kernel")
    return Expect(!Opts.Kernels.emplace_back(Text).empty(), "a name");
  if (Name == "--grid")
    return Shape(Opts.Grid, MaxWorkgroups);
  if (Name == "--block")
    return Shape(Opts.Block, MaxThreads);
  if (Name == "--shared")
    return Expect(Number(Opts.SharedBytes) &&
                      Opts.SharedBytes <= MaxSharedBytes,
                  "a byte count of at most 16 MiB");
  if (Name == "--seed")
    return Expect(Number(Opts.Seed), "a number");
  if (Name == "--max-steps")
    return Expect(Number(Opts.MaxSteps), "a number");
  if (Name == "--wave")
    return Expect(Number(Opts.Wave) && (Opts.Wave == 32 || Opts.Wave == 64),
                  "32 or 64");
  return createStringError("unknown option '" + Name + "'; see --help");
}

Expected<Options> gpufix::sim::parseOptions(ArrayRef<const char *> Words) {
  Options Opts;
  auto TakeWord = [&] {
    return std::exchange(Words, Words.drop_front()).front();
  };
  while (!Words.empty()) {
    StringRef Word = TakeWord();
    if (Word == "--help" || Word == "-h") {
      Opts.Help = true;
      return Opts;
    }
    if (Word == "--print") {
      Opts.Print = true;
    } else if (Word == "--exact-shared") {
      Opts.ExactShared = true;
    } else if (Word == "-" || !Word.starts_with("-")) {
      Opts.Files.push_back(Word);
    } else {
      auto [Name, Text] = Word.split('=');
      if (Name == Word && !Words.empty())
        Text = TakeWord();
      if (Error E = parseOption(Name, Text, Opts))
        return E;
    }
  }
  if (Opts.Files.empty() || Opts.Files.size() > 2)
    return createStringError("expected one or two modules; see --help");
  if (Opts.Kernels.empty() || !Opts.Grid[0] || !Opts.Block[0])
    return createStringError("--kernel, --grid and --block are required");

  for (auto [Index, Arg] : enumerate(Opts.Arguments))
    if (Arg.Data.empty())
      Arg.Data = Arg.Element->generate(Arg.count(), Arg.Limit,
                                       Random(Opts.Seed, Index));
  return Opts;
}
