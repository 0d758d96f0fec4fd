//===- LiveValues.h - Fewer values that wait for a later use --------------===//

#ifndef GPUFIX_PASSES_REGISTERS_LIVEVALUES_H
#define GPUFIX_PASSES_REGISTERS_LIVEVALUES_H

#include "Passes/PassContext.h"

namespace gpufix {

bool splitMergedIndices(llvm::Function &F);
bool shareBoundsChecks(llvm::Function &F, const PassContext &Ctx);
bool pinSelects(llvm::Function &F, const PassContext &Ctx);
bool dropCarriedSelects(llvm::Function &F, const PassContext &Ctx);
bool splitSharedOffsets(llvm::Function &F);

} // namespace gpufix

#endif // GPUFIX_PASSES_REGISTERS_LIVEVALUES_H
