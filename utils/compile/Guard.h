//===- Guard.h - Run LLVM without letting it print or end the process -----===//

#ifndef GPUFIX_COMPILE_GUARD_H
#define GPUFIX_COMPILE_GUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace gpufix {

/// Runs \p Work on a thread of its own, and waits. What LLVM prints goes to
/// \p Log. A fatal error or a crash adds an error there, and abandons the work
/// with its memory. Returns whether the work ended and returned true.
bool runGuarded(llvm::function_ref<bool()> Work, std::string &Log);

/// For the guarded work: names what it does, as in "reading the IR".
void setActivity(llvm::StringLiteral Activity);

} // namespace gpufix

#endif // GPUFIX_COMPILE_GUARD_H
