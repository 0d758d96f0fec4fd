//===- MathFunctions.cpp - The tables of math functions -------------------===//

#include "MathFunctions.h"
#include "llvm/ADT/StringExtras.h"
#include <cmath>

using namespace llvm;
using namespace gpufix::sim;

static constexpr Real Pi = 3.14159265358979323846264338327950288L;

static Real sinPi(Real X) {
  Real Turn = remainderl(X, 2);
  if (fabsl(Turn) > 0.5L)
    Turn = copysignl(1, Turn) - Turn;
  return Turn == 0 ? copysignl(0, X) : sinl(Pi * Turn);
}

static Real cosPi(Real X) { return sinPi(0.5L - fabsl(remainderl(X, 2))); }

/// Orders -0 before +0, and prefers a number to a NaN.
static Real lesser(Real X, Real Y) {
  return X == Y && std::signbit(X) != std::signbit(Y) ? -0.0L : fminl(X, Y);
}
static Real greater(Real X, Real Y) { return -lesser(-X, -Y); }
static Real minimumOf(Real X, Real Y) {
  return std::isunordered(X, Y) ? NAN : lesser(X, Y);
}
static Real maximumOf(Real X, Real Y) { return -minimumOf(-X, -Y); }

static Real scale(Real X, Real Exponent) {
  return ldexpl(X, int(std::clamp(Exponent, -4096.0L, 4096.0L)));
}

/// glibc's powl is wrong for an infinity to the power -2^63.
static Real integerPower(Real X, Real N) {
  return powl(X, N == -0x1p63L ? N + 2 : N);
}

static Real root(Real X, Real N) {
  if (N == 0 || (X < 0 && fmodl(N, 2) == 0))
    return NAN;
  return copysignl(powl(fabsl(X), 1 / N), fmodl(N, 2) == 0 ? 1 : X);
}

static MathResults splitExponent(const MathOperands &A) {
  int Exponent = 0;
  Real Mantissa = frexpl(A.X, &Exponent);
  return {Mantissa, Real(Exponent)};
}

static MathResults splitWhole(const MathOperands &A) {
  Real Whole = 0;
  Real Fraction = modfl(A.X, &Whole);
  return {Fraction, Whole};
}

static MathResults splitQuotient(const MathOperands &A) {
  int Quotient = 0;
  Real Remainder = remquol(A.X, A.Y, &Quotient);
  return {Remainder, Real(Quotient)};
}

static MathResults logGamma(const MathOperands &A) {
  int Sign = 1;
  Real Logarithm = lgammal_r(A.X, &Sign);
  return {Logarithm, Real(Sign)};
}

static APFloat inFormat(const MathOperands &A, Real X) {
  APFloat Result{double(X)};
  bool LosesInfo = false;
  Result.convert(*A.Format, APFloat::rmNearestTiesToEven, &LosesInfo);
  return Result;
}

static MathResults nextAfter(const MathOperands &A) {
  if (!std::islessgreater(A.X, A.Y))
    return A.X == A.Y ? A.Y : NAN;
  APFloat Next = inFormat(A, A.X);
  Next.next(A.Y < A.X);
  return Next.convertToDouble();
}

static MathResults isInClass(const MathOperands &A) {
  return (inFormat(A, A.X).classify() & unsigned(A.Y)) != 0;
}

static MathResults fraction(const MathOperands &A) {
  Real BelowOne = 1 - ldexpl(1, -int(APFloat::semanticsPrecision(*A.Format)));
  return minimumOf(A.X - floorl(A.X), BelowOne);
}

static MathResults median(const MathOperands &A) {
  if (std::isnan(A.X) || std::isunordered(A.Y, A.Z))
    return lesser(lesser(A.X, A.Y), A.Z);
  return greater(lesser(A.X, A.Y), lesser(greater(A.X, A.Y), A.Z));
}

/// A 53-bit piece of 2/pi, from the first bit that matters to X.
static MathResults pieceOfTwoOverPi(const MathOperands &A) {
  constexpr int Bits = 1216;
  static const APInt TwoOverPi(
      Bits,
      "A2F9836E4E441529FC2757D1F534DDC0DB6295993C439041FE5163ABDEBBC561"
      "B7246E3A424DD2E006492EEA09D1921CFE1DEB1CB129A73EE88235F52EBB4484"
      "E99C7026B45F7E413991D639835339F49C845F8BBDF9283B1FF897FFDE05980F"
      "EF2F118B5A0A6D1F6D367ECF27CB09B74F463F669E5FEA2D7527BAC7EBE5F17B"
      "3D0739F78A5292EA6BFB5FB11F8D5D0856033046FC7B0000",
      16);
  int Exponent = std::isfinite(A.X) ? ilogb(double(A.X)) : 1024;
  int Skipped = 53 * (int(A.Y) & 31) + std::max(Exponent, 54) - 54;
  uint64_t Piece =
      TwoOverPi.shl(std::min(Skipped, Bits)).lshr(Bits - 53).getZExtValue();
  return ldexp(double(Piece), (Exponent >= 945 ? 128 : 0) - 53 - Skipped);
}

/// A function of the operands X, Y and Z.
#define AS(...)                                                                \
  [](const MathOperands &A) -> MathResults {                                   \
    [[maybe_unused]] auto [X, Y, Z, Format] = A;                               \
    return {__VA_ARGS__};                                                      \
  }
#define UNARY(Name) {#Name, "f:f", AS(Name##l(X))}
#define BINARY(Name) {#Name, "f:ff", AS(Name##l(X, Y))}

/// C's functions. An intrinsic of the same name means the same.
static constexpr MathFunction Library[] = {
    UNARY(acos),
    UNARY(acosh),
    UNARY(asin),
    UNARY(asinh),
    UNARY(atan),
    UNARY(atanh),
    UNARY(cbrt),
    UNARY(ceil),
    UNARY(cos),
    UNARY(cosh),
    UNARY(erf),
    UNARY(erfc),
    UNARY(exp),
    UNARY(exp10),
    UNARY(exp2),
    UNARY(expm1),
    UNARY(floor),
    UNARY(j0),
    UNARY(j1),
    UNARY(lgamma),
    UNARY(log),
    UNARY(log10),
    UNARY(log1p),
    UNARY(log2),
    UNARY(logb),
    UNARY(nearbyint),
    UNARY(rint),
    UNARY(round),
    UNARY(sin),
    UNARY(sinh),
    UNARY(tan),
    UNARY(tanh),
    UNARY(tgamma),
    UNARY(trunc),
    UNARY(y0),
    UNARY(y1),
    BINARY(atan2),
    BINARY(fmod),
    BINARY(hypot),
    BINARY(pow),
    BINARY(remainder),
    {"acospi", "f:f", AS(acosl(X) / Pi)},
    {"asinpi", "f:f", AS(asinl(X) / Pi)},
    {"atan2pi", "f:ff", AS(atan2l(X, Y) / Pi)},
    {"atanpi", "f:f", AS(atanl(X) / Pi)},
    {"copysign", "f:ff", AS(copysignl(X, Y)), MathFunction::Bitwise},
    {"cospi", "f:f", AS(cosPi(X))},
    {"fabs", "f:f", AS(fabsl(X)), MathFunction::Bitwise},
    {"fdim", "f:ff", AS(fdiml(X, Y)), MathFunction::Basic},
    {"fma", "f:fff", AS(fmal(X, Y, Z)), MathFunction::Basic},
    {"fmax", "f:ff", AS(greater(X, Y))},
    {"fmaximum", "f:ff", AS(maximumOf(X, Y))},
    {"fmaximum_num", "f:ff", AS(greater(X, Y))},
    {"fmin", "f:ff", AS(lesser(X, Y))},
    {"fminimum", "f:ff", AS(minimumOf(X, Y))},
    {"fminimum_num", "f:ff", AS(lesser(X, Y))},
    {"frexp", "fi:f", splitExponent},
    {"ilogb", "i:f", AS(Real(ilogbl(X)))},
    {"jn", "f:if", AS(jnl(int(X), Y))},
    {"ldexp", "f:fi", AS(scale(X, Y))},
    {"lgamma_r", "fi:f", logGamma},
    {"llrint", "i:f", AS(rintl(X))},
    {"llround", "i:f", AS(roundl(X))},
    {"lrint", "i:f", AS(rintl(X))},
    {"lround", "i:f", AS(roundl(X))},
    {"modf", "ff:f", splitWhole},
    {"nextafter", "f:ff", nextAfter},
    {"pown", "f:fi", AS(integerPower(X, Y))},
    {"powr", "f:ff", AS(X < 0 ? NAN : expl(Y * logl(X)))},
    {"remquo", "fi:ff", splitQuotient},
    {"rootn", "f:fi", AS(root(X, Y))},
    {"roundeven", "f:f", AS(rintl(X))},
    {"rsqrt", "f:f", AS(1 / sqrtl(X))},
    {"scalbln", "f:fi", AS(scale(X, Y))},
    {"scalbn", "f:fi", AS(scale(X, Y))},
    {"sincos", "ff:f", AS(sinl(X), cosl(X))},
    {"sincospi", "ff:f", AS(sinPi(X), cosPi(X))},
    {"sinpi", "f:f", AS(sinPi(X))},
    {"sqrt", "f:f", AS(sqrtl(X)), MathFunction::Basic},
    {"tanpi", "f:f", AS(sinPi(X) / cosPi(X))},
    {"yn", "f:if", AS(ynl(int(X), Y))},
};

static constexpr MathFunction Intrinsics[] = {
    {"canonicalize", "f:f", AS(X)},
    {"fadd", "f:ff", AS(X + Y), MathFunction::Basic},
    {"fdiv", "f:ff", AS(X / Y), MathFunction::Basic},
    {"fmul", "f:ff", AS(X * Y), MathFunction::Basic},
    {"fmuladd", "f:fff", AS(fmal(X, Y, Z)), MathFunction::Basic},
    {"fpext", "f:f", AS(X)},
    {"fptosi", "i:f", AS(truncl(X))},
    {"fptoui", "u:f", AS(truncl(X))},
    {"fptrunc", "f:f", AS(X)},
    {"frem", "f:ff", AS(fmodl(X, Y))},
    {"fsub", "f:ff", AS(X - Y), MathFunction::Basic},
    {"maximum", "f:ff", AS(maximumOf(X, Y))},
    {"maximumnum", "f:ff", AS(greater(X, Y))},
    {"maxnum", "f:ff", AS(greater(X, Y))},
    {"minimum", "f:ff", AS(minimumOf(X, Y))},
    {"minimumnum", "f:ff", AS(lesser(X, Y))},
    {"minnum", "f:ff", AS(lesser(X, Y))},
    {"powi", "f:fi", AS(integerPower(X, Y))},
    {"roundtozero", "f:f", AS(truncl(X))},
    {"sitofp", "f:i", AS(X)},
    {"uitofp", "f:u", AS(X)},
    {"amdgcn.class", "u:fu", isInClass, MathFunction::Bitwise},
    {"amdgcn.cos", "f:f", AS(cosPi(2 * X))},
    {"amdgcn.exp2", "f:f", AS(exp2l(X)), MathFunction::FlushesFloat},
    {"amdgcn.fmed3", "f:fff", median},
    {"amdgcn.fract", "f:f", fraction},
    {"amdgcn.frexp.exp", "i:f", AS(splitExponent(A).Values[1])},
    {"amdgcn.frexp.mant", "f:f", splitExponent},
    {"amdgcn.log", "f:f", AS(log2l(X)), MathFunction::FlushesFloat},
    {"amdgcn.rcp", "f:f", AS(1 / X), MathFunction::FlushesFloat},
    {"amdgcn.rsq", "f:f", AS(1 / sqrtl(X)), MathFunction::FlushesFloat},
    {"amdgcn.sin", "f:f", AS(sinPi(2 * X))},
    {"amdgcn.sqrt", "f:f", AS(sqrtl(X)), MathFunction::FlushesFloat},
    {"amdgcn.trig.preop", "f:fu", pieceOfTwoOverPi},
};

/// Without modifiers and types.
static constexpr MathFunction NVIDIAInstructions[] = {
    UNARY(ceil),
    UNARY(cos),
    UNARY(floor),
    UNARY(sin),
    UNARY(tanh),
    UNARY(trunc),
    {"add", "f:ff", AS(X + Y), MathFunction::Basic},
    {"div", "f:ff", AS(X / Y), MathFunction::Basic},
    {"ex2", "f:f", AS(exp2l(X))},
    {"fabs", "f:f", AS(fabsl(X))},
    {"fma", "f:fff", AS(fmal(X, Y, Z)), MathFunction::Basic},
    {"fmax", "f:ff", AS(greater(X, Y))},
    {"fmin", "f:ff", AS(lesser(X, Y))},
    {"lg2", "f:f", AS(log2l(X))},
    {"mul", "f:ff", AS(X * Y), MathFunction::Basic},
    {"rcp", "f:f", AS(1 / X), MathFunction::Basic},
    {"round", "f:f", AS(rintl(X))},
    {"rsqrt", "f:f", AS(1 / sqrtl(X))},
    {"saturate", "f:f", AS(lesser(greater(X, 0), 1))},
    {"sqrt", "f:f", AS(sqrtl(X)), MathFunction::Basic},
    {"sub", "f:ff", AS(X - Y), MathFunction::Basic},
    {"d2f", "f:f", AS(X)},
    {"d2i", "i:f", AS(X)},
    {"d2ll", "i:f", AS(X)},
    {"d2ui", "u:f", AS(X)},
    {"d2ull", "u:f", AS(X)},
    {"f2i", "i:f", AS(X)},
    {"f2ll", "i:f", AS(X)},
    {"f2ui", "u:f", AS(X)},
    {"f2ull", "u:f", AS(X)},
    {"i2d", "f:i", AS(X)},
    {"i2f", "f:i", AS(X)},
    {"ll2d", "f:i", AS(X)},
    {"ll2f", "f:i", AS(X)},
    {"ui2d", "f:u", AS(X)},
    {"ui2f", "f:u", AS(X)},
    {"ull2d", "f:u", AS(X)},
    {"ull2f", "f:u", AS(X)},
};

static MathCall findIn(ArrayRef<MathFunction> Table, StringRef Name) {
  MathCall Call;
  for (const MathFunction &Row : Table)
    if (Row.Name == Name)
      Call.Function = &Row;
  return Call;
}

MathCall gpufix::sim::findLibraryFunction(StringRef Name) {
  return findIn(Library, Name);
}

MathCall gpufix::sim::findMathIntrinsic(StringRef Name) {
  if (Name.consume_front("nvvm."))
    return findNVIDIAInstruction(Name);
  MathCall Call = findIn(Intrinsics, Name);
  return Call.Function ? Call : findIn(Library, Name);
}

MathCall gpufix::sim::findNVIDIAInstruction(StringRef Name) {
  SmallVector<StringRef> Parts(split(Name, '.'));
  MathCall Call = findIn(NVIDIAInstructions, Parts.front());
  for (StringRef Part : drop_begin(Parts)) {
    if (Part == "ftz")
      Call.Flushes = true;
    else if (Part == "rz")
      Call.Rounding = RoundingMode::TowardZero;
    else if (Part == "rm")
      Call.Rounding = RoundingMode::TowardNegative;
    else if (Part == "rp")
      Call.Rounding = RoundingMode::TowardPositive;
    else if (!is_contained({"rn", "approx", "full", "f", "d", "f32", "f64"},
                           Part))
      return {};
  }
  Call.UpperWordOnly =
      Name.ends_with(".approx.ftz.d") || Name.ends_with(".approx.ftz.f64");
  return Call;
}
