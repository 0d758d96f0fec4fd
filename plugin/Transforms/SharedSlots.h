//===- SharedSlots.h - Make shared allocas global variables ---------------===//

#ifndef GPUFIX_TRANSFORMS_SHAREDSLOTS_H
#define GPUFIX_TRANSFORMS_SHAREDSLOTS_H

#include "llvm/IR/Function.h"

namespace gpufix {

/// Replaces each alloca in the shared address space by a variable, or reports
/// why it cannot. Returns whether there was one.
bool moveSharedSlots(llvm::Function &F);

} // namespace gpufix

#endif // GPUFIX_TRANSFORMS_SHAREDSLOTS_H
