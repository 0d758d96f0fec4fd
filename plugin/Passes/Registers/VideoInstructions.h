//===- VideoInstructions.h - Packed arithmetic on whole words -------------===//

#ifndef GPUFIX_PASSES_REGISTERS_VIDEOINSTRUCTIONS_H
#define GPUFIX_PASSES_REGISTERS_VIDEOINSTRUCTIONS_H

#include "Passes/PassContext.h"

namespace gpufix {

bool expandVideoInstructions(llvm::Module &M, const PassContext &Ctx);

} // namespace gpufix

#endif // GPUFIX_PASSES_REGISTERS_VIDEOINSTRUCTIONS_H
