//===- Machine.h - Threads, waves and their scheduler ---------------------===//
//
// Workgroups run one after another. Each thread is a fiber that runs until it
// must wait, and each wave runs as far ahead of the others as it can. So what a
// kernel does not order happens in one order in one run, and in the opposite
// order in another.
//
// A fault drops the fibers without unwinding them: code that runs on a fiber
// must not own heap memory in a local variable.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "Console.h"
#include "Fiber.h"
#include "FloatSums.h"
#include "Launch.h"

namespace gpufix::sim {

/// When asynchronous copies land.
enum class Timing : uint8_t { Late, Early };

struct Schedule {
  Timing When;
  /// Workgroups, waves and lanes go in the opposite of their seeded order.
  bool IsReversed;
  llvm::StringLiteral Name;
};

/// Copies that have been issued and have not landed, oldest first.
struct CopyQueue {
  struct Copy {
    const Object *Into;
    uint8_t *To;
    const uint8_t *From;
    /// The bytes that are read; zeros follow, up to Size.
    uint32_t Read;
    uint32_t Size;
    uint64_t Group;
  };
  std::vector<Copy> Pending;
  /// The number of closed groups.
  uint64_t Groups = 0;
};

/// One level of a thread's position: a trip of a loop, a call or an operation.
struct Progress {
  uint32_t Order = 0;
  uint32_t Trip = 0;

  bool operator==(Progress Other) const {
    return Order == Other.Order && Trip == Other.Trip;
  }
  bool operator<(Progress Other) const {
    return std::tie(Order, Trip) < std::tie(Other.Order, Other.Trip);
  }
};

struct Wave {
  Thread *Lanes = nullptr;
  unsigned Size = 0;
  /// The lanes in the order in which they run.
  llvm::SmallVector<Thread *, 0> Order;
  /// Its lanes are stand-ins for whole-wave mode, and always all active.
  bool IsWhole = false;
  CopyQueue DirectLoads;
  CopyQueue AsyncLoads;
};

struct Thread {
  enum Status : uint8_t {
    Ready,
    /// Ready once all other waves have had a turn.
    Yielded,
    /// Waits for whichever lanes come to the same position.
    AtWaveOperation,
    /// Waits for the lanes in Mask.
    AtMaskedOperation,
    AtBarrier,
    Done
  };
  struct Frame {
    size_t PathBase;
    size_t Slots;
  };

  // The operation in hand.
  uint64_t *words(unsigned Index) const {
    return Words + At->Operands[Index].Word;
  }
  uint64_t arg(unsigned Index) const { return *words(Index); }
  int64_t signedArg(unsigned Index) const {
    return llvm::SignExtend64(arg(Index), At->Operands[Index].Bits);
  }
  uint64_t address(unsigned Index) const {
    return toGeneric(arg(Index), At->Operands[Index].Space);
  }
  unsigned variant() const { return At->Op->Variant; }
  uint64_t *result() const { return Words + At->ResultWord; }
  void setResult(uint64_t Value) const { *result() = Value; }

  /// Ends Path with the site that the thread is at.
  void recordPosition() {
    Path.resize(PathBase + At->Depth);
    Path.push_back({At->Order, 0});
  }

  Status State = Done;
  const Site *At = nullptr;
  uint64_t *Words = nullptr;
  Fiber Context;

  Dim3 Id = {};
  unsigned Index = 0;
  unsigned Lane = 0;
  Wave *Home = nullptr;

  /// The loops and calls that the thread is in, outermost first. Of two lanes,
  /// the one with the lesser path is behind.
  llvm::SmallVector<Progress, 8> Path;
  /// Where the current function's part of Path begins.
  size_t PathBase = 0;
  llvm::SmallVector<Frame, 4> Frames;
  /// The lanes that it waits for, and then what Machine::converge returns.
  uint64_t Mask = 0;
  /// A hash of the blocks that it has run since it last synchronized. Only a
  /// module that reads activemask keeps it.
  uint64_t Route = 0;
  /// Whether it has used an atomic or volatile access since the last trip.
  bool Polled = false;

  /// The phase of the split barrier that it has signalled and not waited for.
  std::optional<uint64_t> Signalled;
  CopyQueue Copies;
  size_t TilesCopied = 0;
  Segment Slots{Region::Private};
  std::vector<uint64_t> Arguments;
};

/// Visits the lanes of \p T's wave that are in \p Mask, lowest first.
template <typename Visitor>
void forEachLane(Thread &T, uint64_t Mask, Visitor Visit) {
  for (; Mask; Mask &= Mask - 1)
    Visit(T.Home->Lanes[llvm::countr_zero(Mask)]);
}

inline bool hasLane(uint64_t Mask, unsigned Lane) { return Mask >> Lane & 1; }

inline Thread &firstLane(Thread &T, uint64_t Active) {
  return T.Home->Lanes[llvm::countr_zero(Active)];
}

inline void setResults(Thread &T, uint64_t Active, uint64_t Value) {
  forEachLane(T, Active, [&](Thread &Lane) { Lane.setResult(Value); });
}

struct Barrier {
  unsigned Arrived = 0;
  unsigned Expected = 0;
  uint64_t Phase = 0;
  std::vector<Thread *> Waiting;
};

/// What the threads of one workgroup share, besides memory.
struct Workgroup {
  /// A call of __gpufix_copy_tile, as the first thread to make it did.
  struct Tile {
    std::array<uint64_t, 7> Operands;
    Thread *First;
    const Site *At;
  };

  Dim3 Id = {};
  std::array<Barrier, 16> Barriers;
  std::vector<Tile> Tiles;
  uint64_t Steps = 0;
  uint64_t CopiesInFlight = 0;
};

struct Failure {
  /// The kernel may be right, but the simulator cannot tell.
  bool IsUnsupported;
  std::string Message;
};

/// A request for device memory.
struct Access {
  uint64_t Address;
  /// The address space that the pointer is used in.
  unsigned Space;
  uint64_t Size;
  llvm::Align Alignment;
  bool Writes;
};

class Machine {
public:
  explicit Machine(const Options &Opts);

  /// Runs the whole grid on fresh memory.
  std::optional<Failure> run(Launch &ToRun, const Schedule &How);

  static Machine &running() { return *Running; }
  Thread &current() const { return *Current; }
  const Launch &launch() const { return *L; }
  const Program &program() const { return L->Code; }
  const Chip &chip() const { return L->Hardware; }
  Timing timing() const { return Plan->When; }
  /// Whether this is the run in which a warp does not reconverge unasked.
  bool keepsLanesApart() const {
    return Plan->When == Timing::Early && !Plan->IsReversed;
  }
  llvm::MutableArrayRef<Thread> threads() { return Threads; }

  // The rest is called on a fiber.

  [[noreturn]] void fault(const Thread &T, const llvm::Twine &Cause);
  [[noreturn]] void unsupported(const Thread &T, const llvm::Twine &What);
  /// Faults if the kernel names a chip, and that lacks \p What.
  void require(const Thread &T, bool ChipHasIt, const llvm::Twine &What);
  /// The hardware does not set up what a kernel says that it will not read.
  void checkProvided(const Thread &T, unsigned Input);
  /// Counts a loop trip or a call against the limit.
  void step(Thread &T);
  void block(Thread &T, Thread::Status State);

  /// Waits for the lanes that execute this operation together with \p T. The
  /// first of them to continue gets their mask, and acts for all; the others
  /// get 0.
  uint64_t converge(Thread &T);
  /// Likewise, but waits for exactly the live lanes in \p Mask.
  uint64_t converge(Thread &T, uint64_t Mask);

  /// The object that holds all of the access, which must be allowed.
  Object &check(Thread &T, const Access &A);
  /// Checks a thread's own load or store, and orders it after direct loads.
  uint8_t *access(Thread &T, const Access &A);
  Object &allocateSlot(Thread &T, llvm::StringRef Name, uint64_t Size,
                       llvm::Align Alignment);

  const Options &Opts;
  Workgroup Group;
  Console Output;
  FloatSums Sums;
  Segment Heap{Region::Heap};
  uint64_t LiveHeapBytes = 0;
  /// The source of every undefined byte. It differs between schedules.
  Random Garbage{0, 0};

private:
  static void runThread();
  void arrangeWaves();
  void resetVariables(bool Shared);
  void runWorkgroup(uint64_t Index);
  bool runWave(Wave &W);
  void checkCompletion();
  void fail(const Thread &T, bool IsUnsupported, const llvm::Twine &Cause);
  [[noreturn]] void refuse(Thread &T, const Access &A, const Object *O);

  static inline Machine *Running = nullptr;
  Launch *L = nullptr;
  const Schedule *Plan = nullptr;
  std::vector<Thread> Threads;
  std::vector<Wave> Waves;
  Thread *Current = nullptr;
  /// Whether the first thread runs the constructors, and the others nothing.
  bool IsLoading = false;
  std::optional<Failure> Outcome;
};

enum class Fold : uint8_t { Add, Min, Max, UMin, UMax, And, Or, Xor };
/// Combines the bits of two numbers of \p I's type.
uint64_t foldValues(Fold How, const llvm::Instruction &I, uint64_t A,
                    uint64_t B);

/// Lands the wave's direct loads, as llc's wait at a release fence does.
void releaseDirectLoads(Machine &M, Thread &T);
/// Lands those that llc waits for before the wave itself accesses \p O.
void awaitDirectLoads(Machine &M, Thread &T, const Object &O);
/// Opens a barrier of OpenMP's that lacks only threads that have exited.
bool excuseExitedThreads(Machine &M);

} // namespace gpufix::sim
