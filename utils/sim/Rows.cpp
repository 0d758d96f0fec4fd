//===- Rows.cpp - AMD's DPP and permlane instructions ---------------------===//
//
// These see a wave as rows of 16 lanes, and a row as four banks of 4 lanes.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include <cstring>

using namespace llvm;
using namespace gpufix::sim;

namespace {
/// What a lane gets instead of another lane's value.
enum NoSource : int8_t { OldValue = -1, ZeroValue = -2, AnyValue = -3 };

/// A range of values of DPP's control field.
struct DPPControl {
  unsigned First, Last;
  /// The generations that have it.
  unsigned Oldest, Newest;
  /// The lane that lane L reads, given the control's low byte or nibble. It is
  /// OldValue past the end of a shift.
  int (*Source)(int L, int N);
};
} // namespace

static int inRowOf(int Lane, int Place) { return (Lane & ~15) | (Place & 15); }

static int shiftedInRow(int Lane, int By) {
  return inRowOf(Lane, Lane + By) == Lane + By ? Lane + By : OldValue;
}

static constexpr unsigned RowShare = 0x150;
static constexpr DPPControl DPPControls[] = {
    // quad_perm
    {0x000, 0x0ff, 8, 99,
     [](int L, int N) { return (L & ~3) | (N >> 2 * (L & 3) & 3); }},
    // row_shl, row_shr and row_ror
    {0x101, 0x10f, 8, 99, shiftedInRow},
    {0x111, 0x11f, 8, 99, [](int L, int N) { return shiftedInRow(L, -N); }},
    {0x121, 0x12f, 8, 99, [](int L, int N) { return inRowOf(L, L - N); }},
    // wave_shl, wave_rol, wave_shr and wave_ror
    {0x130, 0x130, 8, 9, [](int L, int) { return L < 63 ? L + 1 : OldValue; }},
    {0x134, 0x134, 8, 9, [](int L, int) { return (L + 1) & 63; }},
    {0x138, 0x138, 8, 9, [](int L, int) { return L > 0 ? L - 1 : OldValue; }},
    {0x13c, 0x13c, 8, 9, [](int L, int) { return (L - 1) & 63; }},
    // row_mirror and row_half_mirror
    {0x140, 0x140, 8, 99, [](int L, int) { return L ^ 15; }},
    {0x141, 0x141, 8, 99, [](int L, int) { return L ^ 7; }},
    // row_bcast:15 and row_bcast:31, which name no source for the first rows
    {0x142, 0x142, 8, 9,
     [](int L, int) { return L > 15 ? (L & ~15) - 1 : AnyValue; }},
    {0x143, 0x143, 8, 9, [](int L, int) { return L > 31 ? 31 : AnyValue; }},
    // row_share and row_xmask
    {RowShare, 0x15f, 10, 99, inRowOf},
    {0x160, 0x16f, 10, 99, [](int L, int N) { return L ^ N; }}};

/// Gives \p To operand \p Value of lane \p From, or else what a NoSource says.
/// The old value is the operand before; without one, it is undefined.
static void moveFromLane(Machine &M, Thread &To, int From, unsigned Value) {
  size_t Size = To.At->ResultBytes;
  if (From >= 0)
    std::memcpy(To.result(), To.Home->Lanes[From].words(Value), Size);
  else if (From == ZeroValue)
    std::memset(To.result(), 0, Size);
  else if (From == OldValue && Value)
    std::memcpy(To.result(), To.words(Value - 1), Size);
  else
    M.Garbage.fill({reinterpret_cast<uint8_t *>(To.result()), Size});
}

/// The variant is the position of the value, which the control, the masks of
/// rows and banks, and bound_ctrl follow.
static void moveWithDPP(Machine &M, Thread &T) {
  unsigned Value = T.variant();
  unsigned Control = T.arg(Value + 1);
  const DPPControl *Kind = find_if(DPPControls, [&](const DPPControl &C) {
    return C.First <= Control && Control <= C.Last;
  });
  if (Kind == std::end(DPPControls))
    M.fault(T, "no chip has DPP control 0x" + Twine::utohexstr(Control));
  const Chip &C = M.chip();
  // From gfx90a on, the CDNA chips have row_share under the name row_newbcast.
  bool IsNewBroadcast =
      Kind->First == RowShare && C.Generation == 9 &&
      (C.Name == "gfx90a" || C.Name.starts_with("gfx94") ||
       C.Name.starts_with("gfx95") || C.Name.starts_with("gfx9-4"));
  M.require(T,
            IsNewBroadcast ||
                (Kind->Oldest <= C.Generation && C.Generation <= Kind->Newest),
            "DPP control 0x" + Twine::utohexstr(Control));

  uint64_t Active = M.converge(T);
  forEachLane(T, Active, [&](Thread &To) {
    int From = Kind->Source(To.Lane, Control > 0xff ? Control & 15 : Control);
    if (!hasLane(T.arg(Value + 2), To.Lane / 16) ||
        !hasLane(T.arg(Value + 3), To.Lane / 4 % 4))
      From = OldValue;
    else if (From == OldValue || (From >= 0 && !hasLane(Active, From)))
      From = T.arg(Value + 4) ? ZeroValue : OldValue;
    moveFromLane(M, To, From, Value);
  });
}

/// permlane16, or with a variant of 16, permlanex16. Two scalar operands hold a
/// nibble for each lane of a row, and fetch_inactive and bound_ctrl follow.
static void permuteRows(Machine &M, Thread &T) {
  M.require(T, M.chip().Generation >= 10, T.At->Op->Name);
  uint64_t Active = M.converge(T);
  forEachLane(T, Active, [&](Thread &To) {
    const Thread &First = firstLane(T, Active);
    uint64_t Selectors = First.arg(2) | First.arg(3) << 32;
    int From =
        inRowOf(To.Lane ^ T.variant(), Selectors >> 4 * (To.Lane % 16) & 15);
    if (!hasLane(Active, From))
      From = T.arg(4) ? AnyValue : T.arg(5) ? ZeroValue : OldValue;
    moveFromLane(M, To, From, 1);
  });
}

/// permlane64, which writes nothing in a wave of 32.
static void swapHalves(Machine &M, Thread &T) {
  M.require(T, M.chip().Generation >= 11, T.At->Op->Name);
  uint64_t Active = M.converge(T);
  forEachLane(T, Active, [&](Thread &To) {
    int From = To.Lane ^ 32;
    moveFromLane(M, To, hasLane(Active, From) ? From : AnyValue, 0);
  });
}

ArrayRef<Operation> gpufix::sim::rowOperations() {
  static constexpr Operation Table[] = {
      {"llvm.amdgcn.mov.dpp", moveWithDPP, 0},
      {"llvm.amdgcn.update.dpp", moveWithDPP, 1},
      {"llvm.amdgcn.permlane16", permuteRows, 0},
      {"llvm.amdgcn.permlanex16", permuteRows, 16},
      {"llvm.amdgcn.permlane64", swapHalves},
  };
  return Table;
}
