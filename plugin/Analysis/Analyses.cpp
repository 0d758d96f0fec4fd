//===- Analyses.cpp - LLVM's analyses, for the module's target ------------===//

#include "Analysis/Analyses.h"
#include "Target/GPUTarget.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/UniformityAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PassInstrumentation.h"

using namespace llvm;
using namespace gpufix;

template <typename... AnalysisTs>
static void registerAll(FunctionAnalysisManager &FAM) {
  (FAM.registerPass([] { return AnalysisTs(); }), ...);
}

Analyses::Analyses() {
  registerAll<AssumptionAnalysis, CycleAnalysis, DominatorTreeAnalysis,
              LazyValueAnalysis, LoopAnalysis, PassInstrumentationAnalysis,
              ScalarEvolutionAnalysis, TargetLibraryAnalysis,
              UniformityInfoAnalysis>(FAM);
  FAM.registerPass([this] {
    return TargetIRAnalysis(
        [this](const Function &F) { return getTargetInfo(F); });
  });
}

/// Without a back end or a known chip the result is LLVM's default, for which
/// hasBranchDivergence() is false.
TargetTransformInfo Analyses::getTargetInfo(const Function &F) {
  std::unique_ptr<GPUTarget> Target = GPUTarget::get(F);
  if (!Target || !Target->chip().isKnown())
    return TargetTransformInfo(F.getDataLayout());
  if (!TM)
    TM = expectedToOptional(
             createTargetMachine(F.getParent()->getTargetTriple()))
             .value_or(nullptr);
  return TM ? TM->getTargetTransformInfo(F)
            : TargetTransformInfo(F.getDataLayout());
}
