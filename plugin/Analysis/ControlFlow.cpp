//===- ControlFlow.cpp - What can run after what --------------------------===//

#include "Analysis/ControlFlow.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::canReach(Instruction &From, InstructionTest IsGoal,
                      InstructionTest IsStop) {
  SmallPtrSet<BasicBlock *, 16> Entered;
  SmallVector<std::pair<BasicBlock *, BasicBlock::iterator>, 16> Worklist = {
      {From.getParent(), std::next(From.getIterator())}};
  while (!Worklist.empty()) {
    auto [BB, It] = Worklist.pop_back_val();
    for (; It != BB->end(); ++It) {
      if (IsGoal(*It))
        return true;
      if (IsStop && IsStop(*It))
        break;
    }
    if (It != BB->end())
      continue;
    for (BasicBlock *Next : successors(BB))
      if (Entered.insert(Next).second)
        Worklist.emplace_back(Next, Next->begin());
  }
  return false;
}

bool gpufix::isInCycle(Instruction &I) {
  return !I.getParent()->isEntryBlock() &&
         canReach(I, [&](Instruction &Later) { return &Later == &I; });
}

Function *gpufix::getVisibleCallee(const CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || Callee->isDeclaration() || Callee->isInterposable() ||
      Callee->hasFnAttribute(Attribute::Naked))
    return nullptr;
  return Callee;
}

SmallVector<CallBase *, 8> gpufix::getCallsTo(Function &F) {
  SmallVector<CallBase *, 8> Calls;
  for (Use &U : F.uses())
    if (auto *Call = dyn_cast<CallBase>(U.getUser()))
      if (Call->isCallee(&U))
        Calls.push_back(Call);
  return Calls;
}

bool gpufix::hasOnlyKnownCalls(const Function &F) {
  return F.hasLocalLinkage() &&
         !F.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false,
                            /*IgnoreAssumeLikeCalls=*/false);
}

static bool callsThroughPointer(Function &F) {
  return any_of(instructions(F), [](Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    return Call && !Call->isInlineAsm() &&
           !isa<Function>(Call->getCalledOperand());
  });
}

FunctionSet gpufix::withCallers(ArrayRef<Function *> Functions) {
  FunctionSet Found(Functions.begin(), Functions.end());
  bool AddedIndirect = false;
  for (size_t Next = 0; Next != Found.size(); ++Next) {
    Function &F = *Found[Next];
    for (CallBase *Call : getCallsTo(F))
      Found.insert(Call->getFunction());
    if (AddedIndirect || !F.hasAddressTaken())
      continue;
    AddedIndirect = true;
    for (Function &Other : *F.getParent())
      if (callsThroughPointer(Other))
        Found.insert(&Other);
  }
  return Found;
}

FunctionSet gpufix::withCallees(ArrayRef<Function *> Functions) {
  FunctionSet Found(Functions.begin(), Functions.end());
  for (size_t Next = 0; Next != Found.size(); ++Next)
    for (Instruction &I : instructions(*Found[Next]))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Callee = Call->getCalledFunction())
          if (!Callee->isDeclaration())
            Found.insert(Callee);
  return Found;
}

bool gpufix::isRecursive(Function &F) {
  FunctionSet Reached = withCallees(&F);
  return any_of(getCallsTo(F), [&](CallBase *Call) {
    return Reached.contains(Call->getFunction());
  });
}
