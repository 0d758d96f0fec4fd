//===- RegisterLimit.h - How many registers a thread may have -------------===//

#ifndef GPUFIX_TARGET_REGISTERLIMIT_H
#define GPUFIX_TARGET_REGISTERLIMIT_H

#include "llvm/IR/Function.h"

namespace gpufix {

/// The most registers of 32 bits that a thread can have.
inline constexpr unsigned MaxThreadRegisters = 255;

/// About how many registers of 32 bits the back end gives \p F before it
/// spills, in workgroups of at most \p MaxThreads.
unsigned getRegisterLimit(const llvm::Function &F, unsigned MaxThreads);

} // namespace gpufix

#endif // GPUFIX_TARGET_REGISTERLIMIT_H
