//===- ControlFlow.h - What can run after what ----------------------------===//

#ifndef GPUFIX_ANALYSIS_CONTROLFLOW_H
#define GPUFIX_ANALYSIS_CONTROLFLOW_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"

namespace gpufix {

using FunctionSet = llvm::SmallSetVector<llvm::Function *, 8>;
using InstructionTest = llvm::function_ref<bool(llvm::Instruction &)>;

/// Whether a goal can run after \p From with no stop in between. An instruction
/// that is both counts as a goal.
bool canReach(llvm::Instruction &From, InstructionTest IsGoal,
              InstructionTest IsStop = nullptr);

/// Whether \p I can run twice in one call of its function.
bool isInCycle(llvm::Instruction &I);

/// The function that \p Call runs, if the body in this module tells what it
/// does. The linker may still pick an equivalent body for an ODR function.
llvm::Function *getVisibleCallee(const llvm::CallBase &Call);

/// The direct calls of \p F.
llvm::SmallVector<llvm::CallBase *, 8> getCallsTo(llvm::Function &F);

/// Whether getCallsTo(F) has every call that \p F will ever get.
bool hasOnlyKnownCalls(const llvm::Function &F);

/// \p Functions and all that may call them, directly or through a pointer.
FunctionSet withCallers(llvm::ArrayRef<llvm::Function *> Functions);

/// \p Functions and all the bodies that they reach by direct calls.
FunctionSet withCallees(llvm::ArrayRef<llvm::Function *> Functions);

/// Whether \p F reaches itself by direct calls.
bool isRecursive(llvm::Function &F);

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_CONTROLFLOW_H
