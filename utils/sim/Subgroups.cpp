//===- Subgroups.cpp - The subgroup markers, and PTX's redux --------------===//
//
// A marker's active lanes are those that control flow brings to it together, on
// every target. Unlike the chips' instructions, it leaves nothing undefined.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/ADT/APFloat.h"

using namespace llvm;
using namespace gpufix::sim;

static uint64_t foldFloats(Fold How, const Instruction &Call, uint64_t Left,
                           uint64_t Right) {
  const fltSemantics &Format = Call.getType()->getFltSemantics();
  bool Flushes = Call.getFunction()->getDenormalMode(Format).outputsAreZero();
  auto Flush = [&](const APFloat &X) {
    return Flushes && X.isDenormal() ? APFloat::getZero(Format, X.isNegative())
                                     : X;
  };
  unsigned Bits = APFloat::getSizeInBits(Format);
  APFloat A = Flush(APFloat(Format, APInt(Bits, Left)));
  APFloat B = Flush(APFloat(Format, APInt(Bits, Right)));
  if (How == Fold::Add)
    A = Flush(A + B);
  else if (A.isNaN())
    A = B;
  else if (!B.isNaN())
    A = How == Fold::Min ? minimum(A, B) : maximum(A, B);
  return A.bitcastToAPInt().getZExtValue();
}

uint64_t gpufix::sim::foldValues(Fold How, const Instruction &I, uint64_t A,
                                 uint64_t B) {
  if (I.getType()->isFloatingPointTy())
    return foldFloats(How, I, A, B);
  unsigned Bits = I.getType()->getIntegerBitWidth();
  bool IsLess = SignExtend64(A, Bits) < SignExtend64(B, Bits);
  const uint64_t ByFold[] = {A + B,          IsLess ? A : B, IsLess ? B : A,
                             std::min(A, B), std::max(A, B), A & B,
                             A | B,          A ^ B};
  return ByFold[unsigned(How)];
}

/// Folds the lanes of \p Active, which lie in an aligned run of \p Span lanes,
/// as a tree of halves.
static uint64_t foldLanes(const Thread &T, uint64_t Active, unsigned Span) {
  unsigned First = countr_zero(Active);
  if (Span == 1)
    return T.Home->Lanes[First].arg(0);
  unsigned Half = Span / 2;
  uint64_t Low =
      Active & maskTrailingOnes<uint64_t>(alignDown(First, Half) + Half);
  uint64_t Result = foldLanes(T, Low, Half);
  return Low == Active ? Result
                       : foldValues(Fold(T.variant()), *T.At->Source, Result,
                                    foldLanes(T, Active ^ Low, Half));
}

static void reduceActive(Thread &T, uint64_t Active) {
  if (Active)
    setResults(T, Active, foldLanes(T, Active, 64));
}

static void reduceInSubgroup(Machine &M, Thread &T) {
  reduceActive(T, M.converge(T));
}

static void reduceInWarp(Machine &M, Thread &T) {
  const Chip &C = M.chip();
  // Only the targets of the sm_100 family that end in a letter reduce floats.
  M.require(T,
            T.At->Source->getType()->isFloatTy()
                ? C.Generation / 10 == 10 && C.Name.back() >= 'a'
                : C.Generation >= 80,
            T.At->Op->Name);
  reduceActive(T, M.converge(T, T.arg(1)));
}

static void shuffleInSubgroup(Machine &M, Thread &T) {
  uint64_t Active = M.converge(T);
  forEachLane(T, Active, [&](Thread &To) {
    unsigned From = To.arg(1) % M.chip().WaveSize;
    To.setResult(hasLane(Active, From) ? T.Home->Lanes[From].arg(0) : 0);
  });
}

#define MARKER_OF_EACH_TYPE(NAME, ...)                                         \
  {NAME "_i32", __VA_ARGS__}, {NAME "_i64", __VA_ARGS__},                      \
      {NAME "_f32", __VA_ARGS__}, {                                            \
    NAME "_f64", __VA_ARGS__                                                   \
  }

ArrayRef<Operation> gpufix::sim::subgroupOperations() {
  static constexpr Operation Table[] = {
      MARKER_OF_EACH_TYPE("__gpufix_shuffle", shuffleInSubgroup),
      MARKER_OF_EACH_TYPE("__gpufix_reduce_add", reduceInSubgroup,
                          unsigned(Fold::Add)),
      MARKER_OF_EACH_TYPE("__gpufix_reduce_min", reduceInSubgroup,
                          unsigned(Fold::Min)),
      MARKER_OF_EACH_TYPE("__gpufix_reduce_max", reduceInSubgroup,
                          unsigned(Fold::Max)),
      {"llvm.nvvm.redux.sync.add", reduceInWarp, unsigned(Fold::Add)},
      {"llvm.nvvm.redux.sync.min", reduceInWarp, unsigned(Fold::Min)},
      {"llvm.nvvm.redux.sync.max", reduceInWarp, unsigned(Fold::Max)},
      {"llvm.nvvm.redux.sync.umin", reduceInWarp, unsigned(Fold::UMin)},
      {"llvm.nvvm.redux.sync.umax", reduceInWarp, unsigned(Fold::UMax)},
      {"llvm.nvvm.redux.sync.and", reduceInWarp, unsigned(Fold::And)},
      {"llvm.nvvm.redux.sync.or", reduceInWarp, unsigned(Fold::Or)},
      {"llvm.nvvm.redux.sync.xor", reduceInWarp, unsigned(Fold::Xor)},
      {"llvm.nvvm.redux.sync.fmin", reduceInWarp, unsigned(Fold::Min)},
      {"llvm.nvvm.redux.sync.fmax", reduceInWarp, unsigned(Fold::Max)},
  };
  return Table;
}
