//===- KnownCalls.h - Calls whose body is out of sight --------------------===//
//
// What launch entry points and tensor-map instructions do with a pointer.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_ANALYSIS_KNOWNCALLS_H
#define GPUFIX_ANALYSIS_KNOWNCALLS_H

#include "llvm/IR/InstrTypes.h"

namespace gpufix {

/// Whether \p U is the parameter array or the configuration of a kernel launch.
/// The launch reads it and what it points to before it returns, and keeps
/// neither.
bool isLaunchOperand(const llvm::Use &U);

/// Whether \p U is read as a tensor map, by an intrinsic or by inline assembly,
/// and used for nothing else.
bool isTensorMapOperand(const llvm::Use &U);

inline constexpr unsigned TensorMapBytes = 128;
inline constexpr unsigned TensorMapAlignment = 64;

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_KNOWNCALLS_H
