//===- AMD.h - Ballots, shuffles and reductions on AMDGPU -----------------===//

#ifndef GPUFIX_PASSES_SUBGROUPS_AMD_H
#define GPUFIX_PASSES_SUBGROUPS_AMD_H

#include "Passes/Subgroups/Subgroups.h"

namespace gpufix {

/// Emits what \p C returns, for a chip that is in the table. It may split the
/// block.
llvm::Value *emitForAMD(llvm::IRBuilderBase &B, const Collective &C);

} // namespace gpufix

#endif // GPUFIX_PASSES_SUBGROUPS_AMD_H
