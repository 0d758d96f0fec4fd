//===- Alignment.h - The alignment that an address provably has -----------===//

#ifndef GPUFIX_ANALYSIS_ALIGNMENT_H
#define GPUFIX_ANALYSIS_ALIGNMENT_H

#include "Analysis/Analyses.h"

namespace gpufix {

/// The widest access, in bytes, that either target has.
inline constexpr unsigned MaxWidth = 16;

/// The alignment, up to MaxWidth, that the pointer or integer \p V provably has
/// when \p At runs.
llvm::Align getProvedAlign(llvm::Value &V, llvm::Instruction &At, Analyses &AM,
                           unsigned Depth = 0);

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_ALIGNMENT_H
