//===- Inline.h - Bring markers to where their operands are known ---------===//

#ifndef GPUFIX_TRANSFORMS_INLINE_H
#define GPUFIX_TRANSFORMS_INLINE_H

#include "Analysis/Markers.h"

namespace gpufix {

/// Inlines \p Helper at each of its calls for which \p IsWanted holds, and
/// erases it if it is private and has no use left. It must not be recursive.
bool inlineCalls(llvm::Function &Helper,
                 llvm::function_ref<bool(llvm::CallBase &)> IsWanted);

/// Inlines the small helpers that hold one of \p Pass's markers for which
/// \p IsWanted holds, and puts the variables around those markers in registers.
/// This is tuning, so it leaves noinline and optnone functions alone.
bool inlineMarkerHelpers(llvm::Module &M, PassID Pass,
                         llvm::function_ref<bool(Marker)> IsWanted);

} // namespace gpufix

#endif // GPUFIX_TRANSFORMS_INLINE_H
