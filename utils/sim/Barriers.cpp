//===- Barriers.cpp - Workgroup barriers ----------------------------------===//
//
// Hardware lets a barrier pass when the missing threads have exited, and does
// not ask which barrier instruction each wave is at. Neither is allowed here,
// except that NVIDIA's counted and unaligned forms are meant to pair different
// instructions, and that OpenMP's generic mode counts on exits at its unaligned
// barriers.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gpufix::sim;

namespace {
/// The variants of NVIDIA's barriers.
enum BarrierForm : uint8_t {
  Aligned = 1,
  Counted = 2,
  ArriveOnly = 4,
  Count = 8,
  And = 16,
  Or = 32,
  Unnumbered = 64,
  Reduction = Count | And | Or
};
} // namespace

static bool vote(const Thread &T) { return T.arg(T.At->Operands.size() - 1); }

static void open(Barrier &B) {
  auto Reduces = [](const Thread *T) { return T->variant() & Reduction; };
  size_t Votes =
      count_if(B.Waiting, [&](Thread *T) { return Reduces(T) && vote(*T); });
  for (Thread *T : B.Waiting) {
    T->State = Thread::Yielded;
    if (Reduces(T))
      T->setResult(T->variant() & Count ? Votes
                   : T->variant() & And ? Votes == B.Waiting.size()
                                        : Votes != 0);
  }
  B.Waiting.clear();
  B.Arrived = 0;
  ++B.Phase;
}

static unsigned wholeWorkgroup(Machine &M) {
  return alignTo(M.threads().size(), M.chip().WaveSize);
}

static void arrive(Machine &M, Thread &T, Barrier &B, unsigned Expected) {
  if (B.Arrived && B.Expected != Expected)
    M.fault(T, formatv("the barrier is for {0} threads here, and for {1} in "
                       "another thread",
                       Expected, B.Expected));
  B.Expected = Expected;
  // A partial wave counts as a whole one.
  bool IsLast = T.Index + 1 == M.threads().size();
  B.Arrived += IsLast ? wholeWorkgroup(M) - T.Index : 1;
  if (B.Arrived >= Expected)
    open(B);
}

/// Trips are not compared: merging nested loops changes them, and not the
/// meaning.
static bool isSamePlace(const Thread &A, const Thread &B) {
  return equal(A.Path, B.Path,
               [](Progress X, Progress Y) { return X.Order == Y.Order; });
}

static void synchronize(Machine &M, Thread &T, Barrier &B, unsigned Expected,
                        bool SamePlace) {
  T.recordPosition();
  if (SamePlace && !B.Waiting.empty() && !isSamePlace(T, *B.Waiting.front())) {
    const Dim3 &Other = B.Waiting.front()->Id;
    M.fault(T, formatv("not all threads reach this barrier: thread "
                       "({0},{1},{2}) waits at another",
                       Other[0], Other[1], Other[2]));
  }
  T.State = Thread::AtBarrier;
  T.Route = 0;
  B.Waiting.push_back(&T);
  arrive(M, T, B, Expected);
  // The last to arrive stops too, so that the threads go on in their order.
  M.block(T, T.State);
}

static void bareBarrier(Machine &M, Thread &T) {
  synchronize(M, T, M.Group.Barriers[0], wholeWorkgroup(M), true);
}

static void markerBarrier(Machine &M, Thread &T) {
  releaseDirectLoads(M, T);
  bareBarrier(M, T);
}

static void namedBarrier(Machine &M, Thread &T) {
  unsigned Form = T.variant();
  uint64_t Number = Form & Unnumbered ? 0 : T.arg(0);
  if (Number >= M.Group.Barriers.size())
    M.fault(T, "there is no barrier " + Twine(Number));
  Barrier &B = M.Group.Barriers[Number];
  unsigned Expected = Form & Counted ? T.arg(1) : wholeWorkgroup(M);
  if (!Expected || Expected % M.chip().WaveSize)
    M.fault(T, "a barrier's count of " + Twine(Expected) +
                   " is not a number of whole warps");
  if (Form & ArriveOnly)
    arrive(M, T, B, Expected);
  else
    synchronize(M, T, B, Expected, (Form & (Aligned | Counted)) == Aligned);
}

bool gpufix::sim::excuseExitedThreads(Machine &M) {
  if (!M.program().Source->getModuleFlag("openmp-device"))
    return false;
  size_t Exited = count_if(
      M.threads(), [](const Thread &T) { return T.State == Thread::Done; });
  auto IsUnaligned = [](const Thread *T) {
    return T->At->Op->Run == namedBarrier && !T->variant();
  };
  for (Barrier &B : M.Group.Barriers) {
    if (!B.Waiting.empty() && all_of(B.Waiting, IsUnaligned) &&
        B.Waiting.size() + Exited == M.threads().size()) {
      open(B);
      return true;
    }
  }
  return false;
}

static Barrier &splitBarrier(Machine &M, Thread &T) {
  if (T.signedArg(0) != -1)
    M.unsupported(T, "the named barrier " + Twine(T.signedArg(0)));
  return M.Group.Barriers[0];
}

static void signalBarrier(Machine &M, Thread &T) {
  Barrier &B = splitBarrier(M, T);
  if (T.Signalled)
    M.fault(T, "the barrier is signalled twice without a wait");
  T.Signalled = B.Phase;
  arrive(M, T, B, wholeWorkgroup(M));
}

static void awaitBarrier(Machine &M, Thread &T) {
  Barrier &B = splitBarrier(M, T);
  if (!T.Signalled)
    M.fault(T, "the barrier is awaited without a signal");
  bool IsOpen = *std::exchange(T.Signalled, std::nullopt) != B.Phase;
  if (!IsOpen)
    B.Waiting.push_back(&T);
  M.block(T, IsOpen ? Thread::Yielded : Thread::AtBarrier);
}

#define NVVM_BARRIER(NAME, FORM)                                               \
  {"llvm.nvvm.barrier.cta." NAME ".all", namedBarrier, (FORM)}, {              \
    "llvm.nvvm.barrier.cta." NAME ".count", namedBarrier, (FORM) | Counted     \
  }

ArrayRef<Operation> gpufix::sim::barrierOperations() {
  static constexpr Operation Table[] = {
      {"__gpufix_barrier", markerBarrier},
      {"llvm.amdgcn.s.barrier", bareBarrier},
      {"llvm.amdgcn.s.barrier.signal", signalBarrier},
      {"llvm.amdgcn.s.barrier.wait", awaitBarrier},
      {"llvm.nvvm.barrier.cta.arrive.count", namedBarrier,
       ArriveOnly | Counted},
      {"llvm.nvvm.barrier.cta.arrive.aligned.count", namedBarrier,
       ArriveOnly | Counted},
      NVVM_BARRIER("sync", 0),
      NVVM_BARRIER("sync.aligned", Aligned),
      NVVM_BARRIER("red.popc", Count),
      NVVM_BARRIER("red.popc.aligned", Count | Aligned),
      NVVM_BARRIER("red.and", And),
      NVVM_BARRIER("red.and.aligned", And | Aligned),
      NVVM_BARRIER("red.or", Or),
      NVVM_BARRIER("red.or.aligned", Or | Aligned),
      // Their older names.
      {"llvm.nvvm.barrier0", namedBarrier, Unnumbered | Aligned},
      {"llvm.nvvm.barrier0.popc", namedBarrier, Unnumbered | Aligned | Count},
      {"llvm.nvvm.barrier0.and", namedBarrier, Unnumbered | Aligned | And},
      {"llvm.nvvm.barrier0.or", namedBarrier, Unnumbered | Aligned | Or},
      {"llvm.nvvm.bar.sync", namedBarrier, Aligned},
      {"llvm.nvvm.barrier.n", namedBarrier, Aligned},
      {"llvm.nvvm.barrier", namedBarrier, Aligned | Counted},
      {"llvm.nvvm.barrier.sync", namedBarrier},
      {"llvm.nvvm.barrier.sync.cnt", namedBarrier, Counted},
  };
  return Table;
}
