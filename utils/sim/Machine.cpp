//===- Machine.cpp - Threads, waves and their scheduler -------------------===//
//
// Lanes reconverge by position. When no lane of a wave can run, those that are
// furthest behind perform their operation together, and they alone are active
// in it. A lane that skipped a branch or left a loop is ahead, and so it waits
// for the others at its next operation.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"
#include <numeric>

using namespace llvm;
using namespace gpufix::sim;

// Streams of the seed; the arguments' data takes the low numbers.
static constexpr uint64_t OrderStream = 1000;
static constexpr uint64_t GarbageStream = 1001;

static Dim3 coordinates(uint64_t Index, Dim3 Shape) {
  return {uint32_t(Index % Shape[0]), uint32_t(Index / Shape[0] % Shape[1]),
          uint32_t(Index / Shape[0] / Shape[1])};
}

static std::string toString(Dim3 Id) {
  return formatv("({0},{1},{2})", Id[0], Id[1], Id[2]);
}

template <typename Range>
static void arrange(Range &Items, Random &Source, const Schedule &How) {
  llvm::shuffle(Items.begin(), Items.end(), [&] { return Source.next(); });
  if (How.IsReversed)
    std::reverse(Items.begin(), Items.end());
}

Machine::Machine(const Options &Opts)
    : Opts(Opts), Threads(volume(Opts.Block)) {
  for (auto [Index, T] : enumerate(Threads)) {
    T.Index = Index;
    T.Id = coordinates(Index, Opts.Block);
  }
}

void Machine::arrangeWaves() {
  Random Source(Opts.Seed, OrderStream);
  unsigned Width = chip().WaveSize;
  Waves.assign(divideCeil(Threads.size(), Width), Wave());
  for (auto [Index, W] : enumerate(Waves)) {
    W.Lanes = &Threads[Index * Width];
    W.Size = std::min<size_t>(Width, Threads.size() - Index * Width);
  }
  arrange(Waves, Source, *Plan);
  for (Wave &W : Waves) {
    for (unsigned Lane = 0; Lane < W.Size; ++Lane) {
      W.Lanes[Lane].Lane = Lane;
      W.Lanes[Lane].Home = &W;
      W.Order.push_back(&W.Lanes[Lane]);
    }
    arrange(W.Order, Source, *Plan);
  }
}

void Machine::resetVariables(bool Shared) {
  for (const Unit *U : L->Variables) {
    if ((U->Storage->Space == SharedSpace) != Shared)
      continue;
    // No hardware initializes shared memory, whatever the IR says.
    if (Shared || U->Initial.empty())
      Garbage.fill(U->Storage->Data);
    else
      U->Storage->Data = U->Initial;
  }
}

std::optional<Failure> Machine::run(Launch &ToRun, const Schedule &How) {
  Running = this;
  L = &ToRun;
  Plan = &How;
  Garbage = Random(Opts.Seed,
                   GarbageStream + unsigned(How.When) + 2 * How.IsReversed);
  Outcome.reset();
  Output = Console();
  Heap = Segment(Region::Heap);
  LiveHeapBytes = 0;
  arrangeWaves();
  resetVariables(/*Shared=*/false);
  if (Object *Dynamic = program().DynamicShared)
    Dynamic->Data.resize(L->DynamicSharedBytes);
  for (auto [Parameter, Given] : zip(L->Parameters, Opts.Arguments)) {
    ArrayRef<uint8_t> Initial =
        Given.Kind == KernelArgument::Buffer ? Given.Data : Parameter.Value;
    if (Object *O = Parameter.Storage)
      copy(Initial.take_front(O->Data.size()), O->Data.begin());
  }

  std::vector<uint32_t> Order(volume(Opts.Grid));
  std::iota(Order.begin(), Order.end(), 0);
  Random Source(Opts.Seed, OrderStream);
  arrange(Order, Source, How);
  IsLoading = !L->Constructors.empty();
  if (IsLoading)
    runWorkgroup(0);
  IsLoading = false;
  for (uint32_t Index : Order) {
    if (Outcome)
      break;
    runWorkgroup(Index);
  }
  return Outcome;
}

static void clear(CopyQueue &Queue) {
  Queue.Pending.clear();
  Queue.Groups = 0;
}

void Machine::runWorkgroup(uint64_t Index) {
  Group = Workgroup();
  Group.Id = coordinates(Index, Opts.Grid);
  resetVariables(/*Shared=*/true);
  for (Wave &W : Waves) {
    clear(W.DirectLoads);
    clear(W.AsyncLoads);
  }
  for (Thread &T : Threads) {
    T.State = Thread::Ready;
    T.At = nullptr;
    T.Path.clear();
    T.Frames.clear();
    T.PathBase = T.TilesCopied = T.Route = 0;
    T.Polled = false;
    T.Signalled.reset();
    clear(T.Copies);
    T.Slots.truncate(0);
    T.Context.restart(runThread);
  }

  for (bool Moved = true; Moved && !Outcome;) {
    Moved = false;
    for (Thread &T : Threads)
      if (T.State == Thread::Yielded)
        T.State = Thread::Ready;
    for (Wave &W : Waves)
      Moved |= !Outcome && runWave(W);
    Moved = Moved || excuseExitedThreads(*this);
  }
  if (!Outcome)
    checkCompletion();
}

// Compiled kernels lack the signature that -fsanitize=function looks for.
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
void Machine::runThread() {
  Machine &M = running();
  Thread &T = M.current();
  T.Arguments.clear();
  for (auto [P, Given] : zip(M.L->Parameters, M.Opts.Arguments)) {
    if (Given.Field)
      continue;
    T.Arguments.push_back(P.Word);
    if (!P.IsCopied)
      continue;
    Object &Copy = M.allocateSlot(T, P.Name, P.Size, P.Alignment);
    Copy.IsParameter = true;
    copy(ArrayRef(P.Value).take_front(P.Size), Copy.Data.begin());
    T.Arguments.back() = castPointer(Copy.Address, GenericSpace, P.Space);
  }
  if (!M.IsLoading)
    M.L->Entry(T.Arguments.data());
  else if (&T == M.Threads.data())
    for (Program::Entry Constructor : M.L->Constructors)
      Constructor(nullptr);
  M.block(T, Thread::Done);
}

static void release(Wave &W, uint64_t Lanes) {
  uint64_t ForFirst = Lanes;
  for (Thread *T : W.Order) {
    if (Lanes >> T->Lane & 1) {
      T->State = Thread::Ready;
      T->Mask = std::exchange(ForFirst, 0);
    }
  }
}

/// Releases the lanes of one operation whose whole mask has arrived.
static bool releaseMasked(Wave &W) {
  for (const Thread *T : W.Order) {
    if (T->State != Thread::AtMaskedOperation)
      continue;
    uint64_t Arrived = 0;
    bool Complete = all_of(W.Order, [&](const Thread *Other) {
      if (!(T->Mask >> Other->Lane & 1) || Other->State == Thread::Done)
        return true;
      Arrived |= uint64_t(1) << Other->Lane;
      return Other->State == Thread::AtMaskedOperation &&
             Other->At->Op == T->At->Op && Other->Mask == T->Mask;
    });
    if (Complete) {
      // Lanes that synchronize at one instruction go on together.
      uint64_t Meeting = hash_combine(T->Route, Arrived);
      forEachLane(*W.Lanes, Arrived, [&](Thread &Lane) {
        Lane.Route = hash_combine(Meeting, Lane.At->Order);
      });
      release(W, Arrived);
      return true;
    }
  }
  return false;
}

/// Releases the lanes that are furthest behind, unless others may yet join
/// them.
static bool releaseHindmost(Wave &W) {
  const Thread *Hindmost = nullptr;
  uint64_t Lanes = 0;
  for (const Thread *T : W.Order) {
    if (T->State == Thread::Yielded)
      return false;
    if (T->State != Thread::AtWaveOperation)
      continue;
    if (Hindmost && T->Path == Hindmost->Path) {
      Lanes |= uint64_t(1) << T->Lane;
    } else if (!Hindmost || T->Path < Hindmost->Path) {
      Hindmost = T;
      Lanes = uint64_t(1) << T->Lane;
    }
  }
  release(W, Lanes);
  return Lanes;
}

/// Returns whether any lane ran.
bool Machine::runWave(Wave &W) {
  bool Moved = false;
  bool Polled = false;
  do {
    for (Thread *T : W.Order) {
      if (T->State != Thread::Ready)
        continue;
      Moved = true;
      Current = T;
      T->Context.resume();
      if (Outcome)
        return true;
      Polled |= T->State == Thread::Yielded;
    }
    // Lanes that spin must not keep the other waves from running.
  } while ((releaseMasked(W) || releaseHindmost(W)) && !Polled);
  return Moved;
}

void Machine::checkCompletion() {
  for (const Thread &T : Threads) {
    if (T.State == Thread::AtMaskedOperation)
      return fail(
          T, false,
          formatv("not all lanes of the mask {0:x} reach this operation",
                  T.Mask));
  }
  auto Waiting = find_if(
      Threads, [](const Thread &T) { return T.State == Thread::AtBarrier; });
  if (Waiting != Threads.end()) {
    auto Absent = find_if(Threads, [&](const Thread &T) {
      return T.State == Thread::Done || T.At != Waiting->At;
    });
    std::string Cause = "not all threads reach this barrier";
    if (Absent != Threads.end())
      Cause +=
          ": thread " + toString(Absent->Id) +
          (Absent->State == Thread::Done ? " has exited" : " waits at another");
    return fail(*Waiting, false, Cause);
  }
  for (Thread &T : Threads) {
    if (T.TilesCopied < Group.Tiles.size()) {
      T.At = Group.Tiles[T.TilesCopied].At;
      return fail(T, false, "the thread misses this __gpufix_copy_tile");
    }
  }
}

void Machine::fail(const Thread &T, bool IsUnsupported, const Twine &Cause) {
  std::string Message;
  raw_string_ostream Out(Message);
  Out << "workgroup " << toString(Group.Id) << ", thread " << toString(T.Id)
      << ": " << Cause;
  if (T.At && T.At->Source) {
    const Instruction &I = *T.At->Source;
    Out << "\n  in '" << I.getFunction()->getName() << "'";
    if (const DILocation *Where = I.getDebugLoc())
      Out << " at " << Where->getFilename() << ':' << Where->getLine();
    Out << ": " << StringRef(formatv("{0}", I).str()).ltrim();
  }
  Outcome = {IsUnsupported, std::move(Message)};
}

void Machine::fault(const Thread &T, const Twine &Cause) {
  fail(T, false, Cause);
  Current->Context.suspend();
  llvm_unreachable("a failed workgroup was resumed");
}

void Machine::unsupported(const Thread &T, const Twine &What) {
  fail(T, true, "unsupported: " + What);
  Current->Context.suspend();
  llvm_unreachable("a failed workgroup was resumed");
}

void Machine::require(const Thread &T, bool ChipHasIt, const Twine &What) {
  if (!ChipHasIt && !chip().Name.empty())
    fault(T, chip().Name + " does not have " + What);
}

void Machine::checkProvided(const Thread &T, unsigned Input) {
  if (!IsLoading && L->Withheld >> Input & 1)
    fault(T, "read of an input that the kernel's \"" +
                 attributeWithholding(Input) + "\" gives up");
}

void Machine::step(Thread &T) {
  if (++Group.Steps > Opts.MaxSteps)
    fault(T, "the workgroup has not ended after " + Twine(Opts.MaxSteps) +
                 " loop trips and calls; see --max-steps");
}

void Machine::block(Thread &T, Thread::Status State) {
  T.State = State;
  T.Context.suspend();
}

uint64_t Machine::converge(Thread &T) {
  if (T.Home->IsWhole)
    return T.Lane ? 0 : maskTrailingOnes<uint64_t>(chip().WaveSize);
  T.recordPosition();
  block(T, Thread::AtWaveOperation);
  return T.Mask;
}

uint64_t Machine::converge(Thread &T, uint64_t Mask) {
  if (!(Mask >> T.Lane & 1))
    fault(T, formatv("lane {0} is not in its own mask {1:x}", T.Lane, Mask));
  T.Mask = Mask;
  block(T, Thread::AtMaskedOperation);
  return T.Mask;
}
