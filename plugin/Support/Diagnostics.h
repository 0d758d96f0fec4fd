//===- Diagnostics.h - Errors, warnings and remarks -----------------------===//
//
// LLVM's default handler exits at the first error, so errors are gathered in
// the module and shown together by flushErrors. Warnings and remarks are shown
// at once. Every message should give the cause, and then the remedy.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_SUPPORT_DIAGNOSTICS_H
#define GPUFIX_SUPPORT_DIAGNOSTICS_H

#include "Support/PassNames.h"
#include "llvm/ADT/Twine.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include <optional>
#include <string>

namespace gpufix {

/// What a message is about: an instruction, a function or a whole module.
struct Place {
  Place(llvm::Module &M) : M(M) {}
  Place(llvm::Function &F);
  Place(llvm::Instruction &I);

  llvm::Module &M;
  const llvm::Function *F = nullptr;
  llvm::DiagnosticLocation Loc;
};

/// Why a rewrite holds back; empty when it is legal.
using Refusal = std::optional<std::string>;

void reportError(const Place &Where, const llvm::Twine &Message);
void reportWarning(const Place &Where, const llvm::Twine &Message);

/// A remark for -Rpass. \p Where must be in a function with a body.
void remarkDone(PassID Pass, llvm::StringRef Name, const Place &Where,
                const llvm::Twine &Message);
/// A remark for -Rpass-missed. \p Where must be in a function with a body.
void remarkMissed(PassID Pass, llvm::StringRef Name, const Place &Where,
                  const llvm::Twine &Message);

bool hasErrors(const llvm::Module &M);

/// Shows the gathered errors and returns whether there were any. If the host
/// tool carries on, every function is left trapping: clang would otherwise
/// hand its back end the very code that was refused.
bool flushErrors(llvm::Module &M);

/// "parameter 2 ('cfg')", "stack slot 'buf'", "'table'", "a call to 'f'", ...
std::string describe(const llvm::Value &V);
std::string describe(const llvm::Type &Ty);

} // namespace gpufix

#endif // GPUFIX_SUPPORT_DIAGNOSTICS_H
