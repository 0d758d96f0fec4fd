//===- StackSpace.h - Put slots in the stack's address space --------------===//

#ifndef GPUFIX_TRANSFORMS_STACKSPACE_H
#define GPUFIX_TRANSFORMS_STACKSPACE_H

#include "llvm/IR/Function.h"

namespace gpufix {

/// Moves the generic and private slots of a GPU function to the address space
/// that the data layout gives the stack. Returns whether any moved.
bool moveSlotsToStackSpace(llvm::Function &F);

} // namespace gpufix

#endif // GPUFIX_TRANSFORMS_STACKSPACE_H
