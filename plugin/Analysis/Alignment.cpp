//===- Alignment.cpp - The alignment that an address provably has ---------===//

#include "Analysis/Alignment.h"
#include "Analysis/Origins.h"
#include "Support/Compat.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace gpufix;

static constexpr unsigned MaxAlignDepth = 8;

static Align fromTrailingZeros(unsigned Zeros) {
  return Align(uint64_t(1) << std::min(Zeros, Log2_32(MaxWidth)));
}

Align gpufix::getProvedAlign(Value &V, Instruction &At, Analyses &AM,
                             unsigned Depth) {
  Function &F = *At.getFunction();
  auto &SE = AM.get<ScalarEvolutionAnalysis>(F);
  const SCEV *S = SE.getSCEV(&V);
  // Unlike ScalarEvolution, this heeds llvm.assume.
  KnownBits Bits = getKnownBits(V, AM.get<AssumptionAnalysis>(F), At,
                                AM.get<DominatorTreeAnalysis>(F));
  Align Proved = fromTrailingZeros(
      std::max(Bits.countMinTrailingZeros(), SE.getMinTrailingZeros(S)));
  const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(S));
  if (!Base || Depth == MaxAlignDepth)
    return Proved;

  // Both stop at slots, and at casts between address spaces.
  Value *Origin =
      &lookThrough(*Base->getValue(), &AM.get<DominatorTreeAnalysis>(F));
  if (auto *Cast = dyn_cast<AddrSpaceCastOperator>(Origin))
    Origin = Cast->getPointerOperand();
  if (Origin == &V)
    return Proved;
  Align OfParts = getProvedAlign(*Origin, At, AM, Depth + 1);
  if (S != Base)
    OfParts = std::min(OfParts, fromTrailingZeros(SE.getMinTrailingZeros(
                                    SE.removePointerBase(S))));
  return std::max(Proved, OfParts);
}
