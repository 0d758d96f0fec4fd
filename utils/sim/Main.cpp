//===- Main.cpp - Run kernels on the CPU and compare the results ----------===//
//
// Each kernel runs four times in each module, and every run must leave the
// buffers as the first one did. A tolerance applies only between modules and to
// expected files, so it hides no race.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Results.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include <map>

using namespace llvm;
using namespace gpufix::sim;

namespace {
/// The exit status. Of several kernels' the greatest counts.
enum Verdict : uint8_t { Agreed, Failed, Refused };

struct Snapshot {
  /// The contents of each argument that is a buffer.
  std::vector<Bytes> Buffers;
  /// The variables that the host can read and the kernel has changed, but for
  /// the state of gpufix's own routines.
  std::map<StringRef, Bytes> Variables;
  Transcript Printed;
};

/// What running a module with each schedule showed.
struct Runs {
  Snapshot First;
  std::optional<Failure> Fault;
  std::optional<std::string> Difference, Overflow;
  bool AddsFloats = false;
};
} // namespace

/// A race with a copy shows only with the right timing and the right order.
static constexpr Schedule Schedules[] = {
    {Timing::Late, false, "in the late run"},
    {Timing::Early, true, "in the early run"},
    {Timing::Late, true, "in the late run with the other order"},
    {Timing::Early, false, "in the early run with the other order"}};

static Verdict report(Verdict Result, const Twine &Message) {
  outs().flush();
  errs() << "gpufix-sim: error: " << Message << '\n';
  return Result;
}

/// Two modules need not give an object the same address.
static bool holdsPointer(const Type *T) {
  return T->isPointerTy() || any_of(T->subtypes(), holdsPointer);
}

static Snapshot takeSnapshot(const Machine &M) {
  const Launch &L = M.launch();
  Snapshot Result;
  Result.Printed = M.Output.Printed;
  for (auto [Parameter, Given] : zip(L.Parameters, L.Opts.Arguments))
    Result.Buffers.push_back(Given.Kind == KernelArgument::Buffer
                                 ? Parameter.Storage->Data
                                 : Bytes());
  for (const GlobalVariable &G : L.Code.Source->globals()) {
    auto Found = L.Code.Units.find(&G);
    const Unit *U = Found == L.Code.Units.end() ? nullptr : Found->second.get();
    if (is_contained(L.Variables, U) && !G.hasLocalLinkage() &&
        !G.getName().starts_with("__gpufix_routines_") &&
        G.getAddressSpace() != SharedSpace && !holdsPointer(G.getValueType()) &&
        !U->Initial.empty() && U->Storage->Data != U->Initial)
      Result.Variables[G.getName()] = U->Storage->Data;
  }
  return Result;
}

static void print(const Transcript &Printed) {
  for (const std::string &Text : make_second_range(Printed))
    outs() << Text;
}

static void print(StringRef Kernel, const Snapshot &Result,
                  const Options &Opts) {
  print(Result.Printed);
  for (auto [Index, Data] : enumerate(Result.Buffers)) {
    const KernelArgument &Given = Opts.Arguments[Index];
    if (Given.Kind != KernelArgument::Buffer)
      continue;
    outs() << Kernel << ": argument " << Index << ':';
    for (size_t At = 0; At < Data.size(); At += Given.Element->Size)
      outs() << ' ' << Given.Element->format(&Data[At]);
    outs() << '\n';
  }
}

/// The line of a thread's text that holds the character at \p Position.
static std::string quoteLine(StringRef Text, size_t Position) {
  std::string Quoted;
  raw_string_ostream Out(Quoted);
  StringRef Rest = Text.substr(Text.rfind('\n', Position) + 1);
  Out << '"';
  Out.write_escaped(Rest.take_front(Rest.split('\n').first.size() + 1)) << '"';
  return Quoted;
}

static std::optional<std::string> findDifference(Transcript A, StringRef InA,
                                                 Transcript B, StringRef InB) {
  for (uint64_t Thread : make_first_range(B))
    A.try_emplace(Thread);
  for (const auto &[Thread, X] : A) {
    const std::string &Y = B[Thread];
    if (X == Y)
      continue;
    // NOLINTNEXTLINE(llvm-use-ranges): LLVM 19 has no llvm::mismatch.
    auto Ends = std::mismatch(X.begin(), X.end(), Y.begin(), Y.end());
    size_t At = Ends.first - X.begin();
    return formatv("the output of thread {0} of the grid: {1} {2}, but {3} {4}",
                   Thread, quoteLine(X, At), InA, quoteLine(Y, At), InB);
  }
  return std::nullopt;
}

/// Describes the first element that differs, if any does.
static std::optional<std::string>
findDifference(const Snapshot &A, StringRef InA, const Snapshot &B,
               StringRef InB, const Options &Opts,
               const Tolerance &Allowed = {}) {
  for (auto [Index, X, Y, Given] :
       enumerate(A.Buffers, B.Buffers, Opts.Arguments))
    if (auto Difference = compareBuffers(Given, X, InA, Y, InB, Allowed))
      return formatv("argument {0}, {1}", Index, *Difference);
  for (auto [One, Other] : {std::pair(&A, &B), std::pair(&B, &A)})
    for (const auto &Variable : One->Variables)
      if (!is_contained(Other->Variables, Variable))
        return ("the variable '" + Variable.first + "'").str();
  return findDifference(A.Printed, InA, B.Printed, InB);
}

/// Rounding excuses any two finite results, but no infinity or NaN beside one.
static std::optional<std::string> findOverflow(const Snapshot &First,
                                               const Snapshot &Other,
                                               StringRef InOther,
                                               const Options &Opts) {
  Tolerance AnyFinite;
  AnyFinite.Absolute = std::numeric_limits<double>::infinity();
  for (auto [Index, X, Y, Given] :
       enumerate(First.Buffers, Other.Buffers, Opts.Arguments))
    if (Given.Element->isFloat())
      if (auto Difference = compareBuffers(Given, X, Schedules[0].Name, Y,
                                           InOther, AnyFinite))
        return formatv("argument {0}, {1}", Index, *Difference);
  return std::nullopt;
}

static Runs runSchedules(Machine &M, Launch &L, bool WithExactSums) {
  Runs Result;
  for (const Schedule &How : Schedules) {
    M.Sums = FloatSums();
    M.Sums.AreExact = WithExactSums;
    Result.Fault = M.run(L, How);
    Result.AddsFloats |= M.Sums.AreUsed;
    if (&How == Schedules && Result.Fault)
      Result.First.Printed = M.Output.Printed;
    if (Result.Fault)
      break;
    Snapshot Now = takeSnapshot(M);
    if (&How == Schedules) {
      Result.First = std::move(Now);
      continue;
    }
    if (!Result.Difference)
      Result.Difference = findDifference(Result.First, Schedules[0].Name, Now,
                                         How.Name, M.Opts);
    if (Result.Difference && (WithExactSums || !Result.AddsFloats))
      break;
    if (Result.Difference && !Result.Overflow)
      Result.Overflow = findOverflow(Result.First, Now, How.Name, M.Opts);
  }
  return Result;
}

static std::optional<std::string> findUnexpected(const Snapshot &Result,
                                                 const Options &Opts) {
  for (const BufferFile &File : Opts.Expects) {
    const Tensor &Wanted = File.Contents;
    Tolerance Allowed = Opts.Allowed;
    if (!Allowed.Ulps) {
      Allowed.Relative = Allowed.Relative.value_or(Wanted.Element->Slack);
      Allowed.Absolute = Allowed.Absolute.value_or(1e-8);
      // Among denormals, one rounding is a large relative error.
      if (!Opts.Allowed.isGiven())
        Allowed.Ulps = 1;
    }
    if (auto Difference = compareBuffers(Wanted, Wanted.Data, "in " + File.Path,
                                         Result.Buffers[File.Argument],
                                         "in the run", Allowed))
      return formatv("argument {0}, {1}", File.Argument, *Difference);
  }
  return std::nullopt;
}

static Verdict checkKernel(StringRef Name,
                           ArrayRef<std::unique_ptr<Program>> Programs,
                           Machine &M) {
  const Options &Opts = M.Opts;
  auto Report = [&](Verdict Result, StringRef File, const Twine &Message) {
    return report(Result, File + ": kernel '" + Name + "': " + Message);
  };
  SmallVector<Launch, 2> Launches;
  for (auto [File, P] : zip(Opts.Files, Programs)) {
    Expected<Launch> L = Launch::prepare(*P, Name, Opts);
    if (!L)
      return Report(Refused, File, toString(L.takeError()));
    Launches.push_back(std::move(*L));
  }

  Launches.front().IsReference = Launches.size() == 2;
  if (Launches.size() == 2)
    if (Error E = matchWidths(Launches.front(), Launches.back()))
      return Report(Failed, Opts.Files.back(), toString(std::move(E)));

  SmallVector<Snapshot, 2> Results;
  bool DependsOnOrder = false;
  for (auto [File, L] : zip(Opts.Files, Launches)) {
    Runs Seen = runSchedules(M, L, /*WithExactSums=*/false);
    Results.push_back(std::move(Seen.First));
    if (Opts.Print && Results.size() == 1)
      print(Name, Results.back(), Opts);
    std::optional<std::string> Overflow = Seen.Overflow;
    if (!Seen.Fault && Seen.Difference && Seen.AddsFloats) {
      DependsOnOrder = true;
      Seen = runSchedules(M, L, /*WithExactSums=*/true);
    }
    if (const std::optional<Failure> &F = Seen.Fault)
      return Report(F->IsUnsupported ? Refused : Failed, File, F->Message);
    if (Seen.Difference)
      return Report(
          Failed, File,
          "the runs differ at " + *Seen.Difference +
              "\n  a wait or barrier is missing, or an undefined "
              "value is used" +
              (Seen.AddsFloats ? ", or the value that an atomic returns" : "") +
              (L.Code.readsActiveMask()
                   ? ", or activemask is trusted after divergence"
                   : ""));
    if (Overflow)
      return Report(Failed, File,
                    "the runs differ at " + *Overflow +
                        "\n  the order of atomic float adds decides whether "
                        "this is finite");
    if (auto Difference = findUnexpected(Results.back(), Opts))
      return Report(Failed, File, "unexpected result at " + *Difference);
  }

  auto Compare = [&](const Snapshot &A, const Snapshot &B) {
    return findDifference(A, ("in " + Opts.Files.front()).str(), B,
                          ("in " + Opts.Files.back()).str(), Opts,
                          Opts.Allowed);
  };
  auto Difference = Compare(Results.front(), Results.back());
  // Two modules need not add in one order, as when their waves differ in size.
  if (Difference && DependsOnOrder) {
    Runs A = runSchedules(M, Launches.front(), /*WithExactSums=*/true);
    Runs B = runSchedules(M, Launches.back(), /*WithExactSums=*/true);
    if (!A.Fault && !B.Fault)
      Difference = Compare(A.First, B.First);
  }
  if (Difference)
    return report(Failed, "kernel '" + Name + "': the modules differ at " +
                              *Difference +
                              explainWidths(Launches.front(), Launches.back()));
  if (Error E = saveResults(Opts, Results.front().Buffers))
    return report(Refused, "cannot save " + toString(std::move(E)));
  return Agreed;
}

int main(int Count, const char **Words) {
  // LLVM gives up this way on what the host's back end cannot compile.
  install_fatal_error_handler([](void *, const char *Reason, bool) {
    std::_Exit(report(Refused, Twine("unsupported: ") + Reason));
  });
  Expected<Options> Opts = parseOptions({Words + 1, Words + Count});
  if (!Opts)
    return report(Refused, toString(Opts.takeError()));
  if (Opts->Help) {
    outs() << usage();
    return Agreed;
  }
  if (Error E = prepareResults(*Opts))
    return report(Refused, toString(std::move(E)));

  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  SmallVector<std::unique_ptr<Program>, 2> Programs;
  for (StringRef File : Opts->Files)
    if (Error E = Program::load(File, *Opts).moveInto(Programs.emplace_back()))
      return report(Refused, toString(std::move(E)));

  Machine M(*Opts);
  Verdict Worst = Agreed;
  for (StringRef Name : Opts->Kernels)
    Worst = std::max(Worst, checkKernel(Name, Programs, M));
  return Worst;
}
