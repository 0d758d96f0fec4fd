//===- Lanes.cpp - Shuffles, votes and other exchanges in a wave ----------===//
//
// Where the hardware leaves a result undefined, as in reading an inactive lane,
// it is garbage that differs between the runs.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/IR/Instructions.h"
#include <cstring>

using namespace llvm;
using namespace gpufix::sim;

namespace {
/// The variant's flag for NVIDIA's .sync forms, whose first operand is a mask.
constexpr unsigned Sync = 8;
enum ShuffleMode : uint8_t { Up, Down, Butterfly, Indexed };
enum VoteMode : uint8_t { All, Any, Uniform, Ballot };
} // namespace

/// The lanes of \p Active for which \p Holds is true.
static uint64_t ballot(Thread &T, uint64_t Active,
                       function_ref<bool(Thread &)> Holds) {
  uint64_t Mask = 0;
  forEachLane(T, Active, [&](Thread &Lane) {
    Mask |= uint64_t(Holds(Lane)) << Lane.Lane;
  });
  return Mask;
}

static uint64_t convergeWarp(Machine &M, Thread &T) {
  if (M.chip().WaveSize != 32)
    M.unsupported(T, T.At->Op->Name + " in a wave of 64");
  return T.variant() & Sync ? M.converge(T, T.arg(0)) : M.converge(T);
}

static void synchronizeWarp(Machine &M, Thread &T) { convergeWarp(M, T); }

/// From sm_70 on, lanes that have parted need not meet before they synchronize.
static void readActiveMask(Machine &M, Thread &T) {
  uint64_t Active = convergeWarp(M, T);
  bool StayApart = M.keepsLanesApart() &&
                   (M.chip().Name.empty() || M.chip().Generation >= 70);
  forEachLane(T, Active, [&](Thread &To) {
    To.setResult(ballot(T, Active, [&](Thread &L) {
      return !StayApart || L.Route == To.Route;
    }));
  });
}

static void extendRoute(Machine &, Thread &T) {
  T.Route = hash_combine(T.Route, T.At->Order);
}

/// PTX's shfl. The last operand packs a segment mask and a clamp.
static void shuffleWarp(Machine &M, Thread &T) {
  uint64_t Active = convergeWarp(M, T);
  unsigned Value = T.variant() & Sync ? 1 : 0;
  unsigned Mode = T.variant() & ~Sync;
  forEachLane(T, Active, [&](Thread &To) {
    int Lane = To.Lane;
    int Operand = To.arg(Value + 1) & 31;
    int Segment = To.arg(Value + 2) >> 8 & 31;
    int Limit = (Lane & Segment) | (To.arg(Value + 2) & 31 & ~Segment);
    int From = Mode == Up          ? Lane - Operand
               : Mode == Down      ? Lane + Operand
               : Mode == Butterfly ? Lane ^ Operand
                                   : (Lane & Segment) | (Operand & ~Segment);
    bool InRange = Mode == Up ? From >= Limit : From <= Limit;
    if (!InRange)
      From = Lane;
    uint32_t Read = hasLane(Active, From) ? T.Home->Lanes[From].arg(Value)
                                          : M.Garbage.next();
    // The forms that end in 'p' return both.
    To.setResult(Read | uint64_t(InRange) << 32);
  });
}

static void voteInWarp(Machine &M, Thread &T) {
  uint64_t Active = convergeWarp(M, T);
  unsigned Predicate = T.variant() & Sync ? 1 : 0;
  uint64_t Yes = ballot(T, Active, [&](Thread &L) { return L.arg(Predicate); });
  const uint64_t ByMode[] = {Yes == Active, Yes != 0, Yes == Active || !Yes,
                             Yes};
  setResults(T, Active, ByMode[T.variant() & ~Sync]);
}

static void matchInWarp(Machine &M, Thread &T) {
  uint64_t Active = convergeWarp(M, T);
  forEachLane(T, Active, [&](Thread &To) {
    uint64_t Same =
        ballot(T, Active, [&](Thread &L) { return L.arg(1) == To.arg(1); });
    if (T.variant() == (Any | Sync))
      To.setResult(Same);
    else
      To.setResult(Same == Active ? Active | uint64_t(1) << 32 : 0);
  });
}

static void synchronizeWave(Machine &M, Thread &T) { M.converge(T); }

static void ballotInWave(Machine &M, Thread &T) {
  uint64_t Active = M.converge(T);
  setResults(T, Active, ballot(T, Active, [](Thread &L) { return L.arg(0); }));
}

static void compareInWave(Machine &M, Thread &T) {
  auto Predicate = CmpInst::Predicate(T.arg(2) & 63);
  unsigned Bits = T.At->Operands[0].Bits;
  if (!CmpInst::isIntPredicate(Predicate) || Bits > 64)
    M.unsupported(T, "this form of llvm.amdgcn.icmp");
  uint64_t Active = M.converge(T);
  setResults(T, Active, ballot(T, Active, [&](Thread &L) {
               return ICmpInst::compare(APInt(Bits, L.arg(0)),
                                        APInt(Bits, L.arg(1)), Predicate);
             }));
}

static void invertBallot(Machine &, Thread &T) {
  T.setResult(hasLane(T.arg(0), T.Lane));
}

/// A scalar operand, for which llc takes the first active lane's value.
static unsigned laneOperand(Machine &M, Thread &T, uint64_t Active) {
  return firstLane(T, Active).arg(1) % M.chip().WaveSize;
}

/// readfirstlane, or readlane if there is a second operand.
static void readLane(Machine &M, Thread &T) {
  uint64_t Active = M.converge(T);
  if (!Active)
    return;
  unsigned From = T.At->Operands.size() == 1 ? countr_zero(Active)
                                             : laneOperand(M, T, Active);
  size_t Size = T.At->ResultBytes;
  if (hasLane(Active, From))
    std::memcpy(T.result(), T.Home->Lanes[From].words(0), Size);
  else
    M.Garbage.fill({reinterpret_cast<uint8_t *>(T.result()), Size});
  forEachLane(T, Active,
              [&](Thread &To) { std::memmove(To.result(), T.result(), Size); });
}

static void writeLane(Machine &M, Thread &T) {
  uint64_t Active = M.converge(T);
  forEachLane(T, Active, [&](Thread &To) {
    bool Chosen = To.Lane == laneOperand(M, T, Active);
    std::memcpy(To.result(),
                Chosen ? firstLane(T, Active).words(0) : To.words(2),
                T.At->ResultBytes);
  });
}

/// The lane that a byte address names. On gfx10 and gfx11, each half of a wave
/// of 64 permutes on its own.
static unsigned permutedLane(Machine &M, const Thread &T) {
  bool ByHalves = is_contained({10u, 11u}, M.chip().Generation);
  unsigned Reach = ByHalves ? 32 : M.chip().WaveSize;
  return alignDown(T.Lane, Reach) + T.arg(0) / 4 % Reach;
}

static void gather(Machine &M, Thread &T) {
  uint64_t Active = M.converge(T);
  forEachLane(T, Active, [&](Thread &To) {
    unsigned From = permutedLane(M, To);
    To.setResult(hasLane(Active, From) ? T.Home->Lanes[From].arg(1) : 0);
  });
}

static void scatter(Machine &M, Thread &T) {
  uint64_t Active = M.converge(T);
  setResults(T, Active, 0);
  forEachLane(T, Active, [&](Thread &From) {
    if (unsigned To = permutedLane(M, From); hasLane(Active, To))
      T.Home->Lanes[To].setResult(From.arg(1));
  });
}

static void swizzle(Machine &M, Thread &T) {
  unsigned Pattern = T.arg(1) & 0xffff;
  if (Pattern >= 0xc000)
    M.unsupported(T, "the rotate and FFT modes of llvm.amdgcn.ds.swizzle");
  uint64_t Active = M.converge(T);
  forEachLane(T, Active, [&](Thread &To) {
    unsigned L = To.Lane;
    // A permutation of each four lanes, or else masks for and, or and xor.
    unsigned From =
        Pattern & 0x8000
            ? (L & ~3) | (Pattern >> 2 * (L & 3) & 3)
            : (L & 32) |
                  ((((L & Pattern) | Pattern >> 5) ^ Pattern >> 10) & 31);
    To.setResult(hasLane(Active, From) ? T.Home->Lanes[From].arg(0) : 0);
  });
}

#define NVVM_SHUFFLE_OF(MODE, TYPE, VARIANT)                                   \
  {"llvm.nvvm.shfl." MODE TYPE, shuffleWarp, (VARIANT)}, {                     \
    "llvm.nvvm.shfl.sync." MODE TYPE, shuffleWarp, (VARIANT) | Sync            \
  }
#define NVVM_SHUFFLE(MODE, VARIANT)                                            \
  NVVM_SHUFFLE_OF(MODE, ".i32", VARIANT),                                      \
      NVVM_SHUFFLE_OF(MODE, ".f32", VARIANT),                                  \
      NVVM_SHUFFLE_OF(MODE, ".i32p", VARIANT),                                 \
      NVVM_SHUFFLE_OF(MODE, ".f32p", VARIANT)

ArrayRef<Operation> gpufix::sim::laneOperations() {
  static constexpr Operation Table[] = {
      NVVM_SHUFFLE("up", Up),
      NVVM_SHUFFLE("down", Down),
      NVVM_SHUFFLE("bfly", Butterfly),
      NVVM_SHUFFLE("idx", Indexed),
      {"llvm.nvvm.vote.all", voteInWarp, All},
      {"llvm.nvvm.vote.any", voteInWarp, Any},
      {"llvm.nvvm.vote.uni", voteInWarp, Uniform},
      {"llvm.nvvm.vote.ballot", voteInWarp, Ballot},
      {"llvm.nvvm.vote.all.sync", voteInWarp, All | Sync},
      {"llvm.nvvm.vote.any.sync", voteInWarp, Any | Sync},
      {"llvm.nvvm.vote.uni.sync", voteInWarp, Uniform | Sync},
      {"llvm.nvvm.vote.ballot.sync", voteInWarp, Ballot | Sync},
      {"llvm.nvvm.match.any.sync.i32", matchInWarp, Any | Sync},
      {"llvm.nvvm.match.any.sync.i64", matchInWarp, Any | Sync},
      {"llvm.nvvm.match.all.sync.i32p", matchInWarp, All | Sync},
      {"llvm.nvvm.match.all.sync.i64p", matchInWarp, All | Sync},
      {"ir.route", extendRoute},
      {"llvm.nvvm.activemask", readActiveMask},
      {"llvm.nvvm.bar.warp.sync", synchronizeWarp, Sync},
      {"llvm.amdgcn.wave.barrier", synchronizeWave},
      {"__gpufix_ballot", ballotInWave},
      {"llvm.amdgcn.ballot", ballotInWave},
      {"llvm.amdgcn.icmp", compareInWave},
      {"llvm.amdgcn.inverse.ballot", invertBallot},
      {"llvm.amdgcn.readfirstlane", readLane},
      {"llvm.amdgcn.readlane", readLane},
      {"llvm.amdgcn.writelane", writeLane},
      {"llvm.amdgcn.ds.bpermute", gather},
      {"llvm.amdgcn.ds.permute", scatter},
      {"llvm.amdgcn.ds.swizzle", swizzle},
  };
  return Table;
}
