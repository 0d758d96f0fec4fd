//===- OpenMPRuntime.h - Gaps in OpenMP's device runtime ------------------===//

#ifndef GPUFIX_PASSES_LIBCALLS_OPENMPRUNTIME_H
#define GPUFIX_PASSES_LIBCALLS_OPENMPRUNTIME_H

#include "Passes/PassContext.h"

namespace gpufix {

bool completeOpenMPRuntime(llvm::Module &M, const PassContext &Ctx);

/// Gives one thread to each team of a kernel that flang put in the wrong mode.
bool limitOpenMPTeams(llvm::Module &M, const PassContext &Ctx);

} // namespace gpufix

#endif // GPUFIX_PASSES_LIBCALLS_OPENMPRUNTIME_H
