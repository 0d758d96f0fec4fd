//===- WaveSize.h - Code that depends on the width of its waves -----------===//

#ifndef GPUFIX_ANALYSIS_WAVESIZE_H
#define GPUFIX_ANALYSIS_WAVESIZE_H

#include "llvm/IR/Function.h"

namespace gpufix {

/// The start of the names of the variables that tell ROCm's libraries.
inline constexpr llvm::StringLiteral WidthSetting = "__oclc_wavefrontsize";

/// Whether \p F reads the width from such a variable or AMDGPU's intrinsic.
bool readsChipsWaveSize(llvm::Function &F);

/// Whether \p F reads it so or by the marker, and may have code for each width.
bool asksForWaveSize(llvm::Function &F);

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_WAVESIZE_H
