//===- LiveWords.cpp - How many registers hold values ---------------------===//

#include "Analysis/LiveWords.h"
#include "Target/GPUTarget.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::isSharedAddress(const Value &Address) {
  return getUnderlyingObject(&Address)->getType()->getPointerAddressSpace() ==
         SharedSpace;
}

/// The 32-bit registers that \p I takes. A condition has a register of another
/// kind, and an access adds a constant to its address for free.
static unsigned countWords(const Instruction &I) {
  Type *Ty = I.getType();
  const auto *Address = dyn_cast<GetElementPtrInst>(&I);
  if (!Ty->isSized() || Ty->isIntegerTy(1) ||
      (Address && Address->hasAllConstantIndices()))
    return 0;
  if (Address && isSharedAddress(I))
    return 1;
  return divideCeil(I.getDataLayout().getTypeSizeInBits(Ty).getKnownMinValue(),
                    32);
}

DenseMap<const BasicBlock *, unsigned> gpufix::countLiveWords(Function &F) {
  DenseMap<const BasicBlock *, unsigned> Live;
  SmallPtrSet<const BasicBlock *, 32> Seen;
  SmallVector<const BasicBlock *, 16> Work;
  for (BasicBlock &Home : F)
    for (Instruction &I : Home) {
      if (!isa<PHINode>(I) && !I.isUsedOutsideOfBlock(&Home))
        continue;
      unsigned Words = countWords(I);
      if (isa<PHINode>(I))
        Live[&Home] += Words;
      for (Use &U : I.uses()) {
        auto *Merge = dyn_cast<PHINode>(U.getUser());
        Work.push_back(Merge ? Merge->getIncomingBlock(U)
                             : cast<Instruction>(U.getUser())->getParent());
      }
      Seen.clear();
      while (!Work.empty())
        if (const BasicBlock *Block = Work.pop_back_val();
            Block != &Home && Seen.insert(Block).second) {
          Live[Block] += Words;
          append_range(Work, predecessors(Block));
        }
    }
  return Live;
}

unsigned gpufix::countMostLiveWords(Function &F) {
  constexpr unsigned MaxBlocks = 1024;
  if (F.size() > MaxBlocks)
    return 0;
  unsigned Most = 0;
  for (const auto &[Block, Words] : countLiveWords(F))
    Most = std::max(Most, Words);
  return Most;
}
