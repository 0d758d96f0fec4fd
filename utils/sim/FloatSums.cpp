//===- FloatSums.cpp - Atomic float adds that no order changes ------------===//

#include "Machine.h"
#include "llvm/ADT/APFloat.h"
#include <cmath>

using namespace llvm;
using namespace gpufix::sim;

/// The exponent of the least denormal.
static int unitExponent(const fltSemantics &Format) {
  return APFloat::semanticsMinExponent(Format) + 1 -
         int(APFloat::semanticsPrecision(Format));
}

static void addTerm(FloatSums::Sum &Sum, double Term, int Unit) {
  Sum.Rest += std::isfinite(Term) ? std::copysign(0.0, Term) : Term;
  if (!std::isfinite(Term) || Term == 0)
    return;
  int Lowest = std::max(std::ilogb(Term) - 52, Unit);
  auto Digits = int64_t(std::ldexp(Term, -Lowest));
  Sum.Finite += APInt(Sum.Finite.getBitWidth(), Digits, /*isSigned=*/true)
                << (Lowest - Unit);
}

static double totalOf(const FloatSums::Sum &Sum, int Unit) {
  if (!std::isfinite(Sum.Rest) || Sum.Finite.isZero())
    return Sum.Rest;
  int Dropped = std::max(int(Sum.Finite.getSignificantBits()) - 64, 0);
  return std::ldexp(double(Sum.Finite.ashr(Dropped).getSExtValue()),
                    Unit + Dropped);
}

void gpufix::sim::redoFloatAdd(Machine &M, Thread &T) {
  M.Sums.AreUsed = true;
  auto *Cells = bit_cast<uint8_t *>(T.arg(0));
  if (!M.Sums.AreExact || !Cells)
    return;
  const ElementType &Element = *ElementType::find(T.At->Text);
  int Unit = unitExponent(Element.Format());
  unsigned Width = APFloat::semanticsMaxExponent(Element.Format()) - Unit + 64;
  auto *Old = reinterpret_cast<const uint8_t *>(T.words(1));
  auto *Terms = reinterpret_cast<const uint8_t *>(T.words(2));
  // Each workgroup has its own shared memory, at the same host address.
  const Object *Shared = M.program().Shared.find(T.address(4));
  for (unsigned At = 0; At < T.At->Operands[1].Bits / 8; At += Element.Size) {
    auto [Entry, IsNew] = M.Sums.Cells.try_emplace(Cells + At);
    FloatSums::Sum &Sum = Entry->second;
    if (IsNew || Sum.Bits != Element.bits(Old + At) ||
        Sum.Finite.getBitWidth() != Width ||
        (Shared && Sum.Workgroup != M.Group.Id)) {
      Sum = {APInt(Width, 0), -0.0, 0, M.Group.Id};
      addTerm(Sum, Element.read(Old + At), Unit);
    }
    addTerm(Sum, (T.arg(3) ? -1 : 1) * Element.read(Terms + At), Unit);
    Element.write(Cells + At, totalOf(Sum, Unit));
    Sum.Bits = Element.bits(Cells + At);
  }
}
