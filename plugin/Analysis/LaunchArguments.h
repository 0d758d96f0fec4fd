//===- LaunchArguments.h - What a launch marker is given ------------------===//

#ifndef GPUFIX_ANALYSIS_LAUNCHARGUMENTS_H
#define GPUFIX_ANALYSIS_LAUNCHARGUMENTS_H

#include "llvm/IR/InstrTypes.h"

namespace gpufix {

/// The operand's type, or that of the object behind a byval.
llvm::Type *getPassedType(const llvm::CallBase &Call, unsigned ArgNo);

/// Whether the kernel is to read this argument in the host's memory.
bool isIndirect(const llvm::CallBase &Call, unsigned ArgNo);

/// Whether this argument may be the address of a large struct that AArch64
/// passes by value, from a compiler that does not say so.
bool mayBeUnmarkedCopy(const llvm::CallBase &Call, unsigned ArgNo);

/// Whether a compiler made \p Call, and so applied its CPU's ABI.
bool isFromFrontEnd(const llvm::CallBase &Call);

/// The values of gpufix_argument_kind in runtime.h.
enum class ArgumentKind : std::uint8_t {
  Bytes,
  Piece,
  Integer,
  Pointer,
  Real,
  Promoted
};
ArgumentKind getArgumentKind(const llvm::CallBase &Call, unsigned ArgNo);

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_LAUNCHARGUMENTS_H
