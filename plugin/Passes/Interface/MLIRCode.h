//===- MLIRCode.h - What MLIR's gpu dialect leaves in the IR --------------===//

#ifndef GPUFIX_PASSES_INTERFACE_MLIRCODE_H
#define GPUFIX_PASSES_INTERFACE_MLIRCODE_H

#include "Passes/PassContext.h"

namespace gpufix {

/// \p M is for a GPU, and its markers have yet to be lowered.
bool adoptMLIRCode(llvm::Module &M, const PassContext &Ctx);

} // namespace gpufix

#endif // GPUFIX_PASSES_INTERFACE_MLIRCODE_H
