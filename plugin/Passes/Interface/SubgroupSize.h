//===- SubgroupSize.h - Settle how many lanes each function runs with -----===//

#ifndef GPUFIX_PASSES_INTERFACE_SUBGROUPSIZE_H
#define GPUFIX_PASSES_INTERFACE_SUBGROUPSIZE_H

#include "Passes/PassContext.h"

namespace gpufix {

inline constexpr llvm::StringLiteral SubgroupSizeAttr = "gpufix.subgroup-size";

/// Gives each kernel the width that it needs, and all that it calls the same.
bool selectSubgroupSizes(llvm::Module &M, const PassContext &Ctx);

/// Does so again for the functions that gpufix has added since.
bool spreadSubgroupSizes(llvm::Module &M, const PassContext &Ctx);

/// Replaces __gpufix_lane_id and __gpufix_subgroup_size.
bool lowerLaneMarkers(llvm::Module &M, const PassContext &Ctx);

/// Whether \p F reads the width, and so may have code for each.
bool asksForWaveSize(llvm::Function &F);

} // namespace gpufix

#endif // GPUFIX_PASSES_INTERFACE_SUBGROUPSIZE_H
