//===- NoAlias.h - noalias for parameters that do not overlap -------------===//

#ifndef GPUFIX_TRANSFORMS_NOALIAS_H
#define GPUFIX_TRANSFORMS_NOALIAS_H

#include "Analysis/KernelAccesses.h"

namespace gpufix {

/// Given that \p Kernel's pointers do not overlap each other, marks those that
/// it can noalias, and readonly if nothing writes to them.
bool addNoAlias(llvm::Function &Kernel, KernelAccesses &Memory,
                bool ExplainMisses);

} // namespace gpufix

#endif // GPUFIX_TRANSFORMS_NOALIAS_H
