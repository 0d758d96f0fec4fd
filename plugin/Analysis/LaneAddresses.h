//===- LaneAddresses.h - How an address varies over a wave ----------------===//
//
// A direct load to LDS has no address for each lane, only a base for the wave.
// To find out whether an address has that form, it is split into a part that
// is the same across the wave and a part made of thread ids, which is then
// worked out for every thread of the workgroup.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_ANALYSIS_LANEADDRESSES_H
#define GPUFIX_ANALYSIS_LANEADDRESSES_H

#include "Analysis/Analyses.h"
#include "Target/GPUTarget.h"

namespace gpufix {

/// Whether, when \p At runs, every lane's LDS \p Address is proved to be
/// base + Stride * lane, for a base that is one address in each wave.
bool hasLaneStride(llvm::Value &Address, unsigned Stride, llvm::Instruction &At,
                   const GPUTarget &Target, Analyses &AM);

/// Whether \p Address seems to differ within a wave. This is for warnings: it
/// gives the benefit of the doubt where hasLaneStride does not.
bool seemsToDiverge(llvm::Value &Address, llvm::Instruction &At,
                    const GPUTarget &Target, Analyses &AM);

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_LANEADDRESSES_H
