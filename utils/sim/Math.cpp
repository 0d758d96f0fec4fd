//===- Math.cpp - Running a math function ---------------------------------===//

#include "Machine.h"
#include "llvm/ADT/APSInt.h"
#include <cfenv>
#include <cmath>

using namespace llvm;
using namespace gpufix::sim;

static constexpr uint64_t UpperWord = 0xffffffff00000000;

static APFloat flush(const MathCall &Call, const APFloat &X) {
  if (Call.Flushes && X.isDenormal())
    return APFloat::getZero(X.getSemantics(), X.isNegative());
  return X;
}

static Real decode(const MathCall &Call, Type *T, char Kind, uint64_t Word) {
  unsigned Bits = T->getScalarSizeInBits();
  if (Kind != 'f')
    return Kind == 'i' ? Real(SignExtend64(Word, Bits)) : Real(Word);
  APInt Pattern(Bits, Call.UpperWordOnly ? Word & UpperWord : Word);
  return flush(Call, APFloat(T->getFltSemantics(), Pattern)).convertToDouble();
}

static APFloat toQuad(Real X) {
  const fltSemantics &Quad = APFloat::IEEEquad();
  if (std::isnan(X))
    return APFloat::getQNaN(Quad, std::signbit(X));
  if (std::isinf(X))
    return APFloat::getInf(Quad, std::signbit(X));
  int Exponent = 0;
  APFloat Digits(Quad, uint64_t(ldexpl(frexpl(fabsl(X), &Exponent), 64)));
  if (std::signbit(X))
    Digits.changeSign();
  return scalbn(Digits, Exponent - 64, APFloat::rmNearestTiesToEven);
}

static uint64_t encode(const MathCall &Call, Type *T, char Kind, APFloat X) {
  bool Ignored = false;
  if (Kind == 'f') {
    X.convert(T->getFltSemantics(), Call.Rounding, &Ignored);
    uint64_t Word = flush(Call, X).bitcastToAPInt().getZExtValue();
    return Call.UpperWordOnly ? Word & UpperWord : Word;
  }
  // As in PTX, conversions saturate, and those of 64 bits mark a NaN.
  unsigned Bits = T->getScalarSizeInBits();
  if (X.isNaN() && (Bits == 64 || Call.Operands[0]->isDoubleTy()))
    return uint64_t(1) << (Bits - 1);
  APSInt Whole(Bits, Kind == 'u');
  X.convertToInteger(Whole, Call.Rounding, &Ignored);
  return Whole.getZExtValue();
}

/// A value that rounds to any narrower type as the exact result would.
static APFloat computeBasic(const MathCall &Call, const MathOperands &A) {
  std::fesetround(FE_DOWNWARD);
  Real Below = Call.Function->Compute(A).Values[0];
  std::fesetround(FE_UPWARD);
  Real Above = Call.Function->Compute(A).Values[0];
  std::fesetround(FE_TONEAREST);
  if (Below < Above)
    return scalbn(toQuad(Below) + toQuad(Above), -1, Call.Rounding);
  // The sign of an exact zero depends on the direction.
  return toQuad(Call.Rounding == RoundingMode::TowardNegative ? Below : Above);
}

static void runMath(Machine &, Thread &T) {
  const MathCall &Call = T.At->Math;
  const MathFunction &F = *Call.Function;
  MathOperands A;
  Real *Operands[] = {&A.X, &A.Y, &A.Z};
  for (auto [Index, Type, Kind] : enumerate(Call.Operands, F.operands())) {
    *Operands[Index] = decode(Call, Type, Kind, T.arg(Index));
    if (Kind == 'f' && !A.Format)
      A.Format = &Type->getFltSemantics();
  }
  if (F.Kind == MathFunction::Basic)
    return T.setResult(
        encode(Call, Call.Results[0], 'f', computeBasic(Call, A)));
  MathResults Results = F.Compute(A);
  for (auto [Index, Type, Kind] : enumerate(Call.Results, F.results()))
    T.result()[Index] = encode(Call, Type, Kind, toQuad(Results.Values[Index]));
}

ArrayRef<Operation> gpufix::sim::mathOperations() {
  static constexpr Operation Table[] = {{"ir.math", runMath}};
  return Table;
}
