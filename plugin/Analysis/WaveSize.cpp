//===- WaveSize.cpp - Code that depends on the width of its waves ---------===//

#include "Analysis/WaveSize.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace gpufix;

static bool usesSymbol(Function &F, StringRef Prefix) {
  return any_of(instructions(F), [&](Instruction &I) {
    return any_of(I.operands(), [&](Value *Operand) {
      return Operand->stripPointerCasts()->getName().starts_with(Prefix);
    });
  });
}

bool gpufix::readsChipsWaveSize(Function &F) {
  return usesSymbol(F, WidthSetting) ||
         usesSymbol(F, "llvm.amdgcn.wavefrontsize");
}

bool gpufix::asksForWaveSize(Function &F) {
  return readsChipsWaveSize(F) || usesSymbol(F, "__gpufix_subgroup_size");
}
