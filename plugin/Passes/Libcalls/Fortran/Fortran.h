//===- Fortran.h - What the files for Flang's runtime share ---------------===//

#ifndef GPUFIX_PASSES_LIBCALLS_FORTRAN_FORTRAN_H
#define GPUFIX_PASSES_LIBCALLS_FORTRAN_FORTRAN_H

#include "Analysis/ControlFlow.h"
#include "Passes/PassContext.h"

namespace gpufix {

bool isFromFlang(const llvm::Module &M);

/// What follows "_FortranA" in the name of \p F, if the module needs it from
/// the runtime; otherwise empty.
llvm::StringRef getEntryName(const llvm::Function &F);

/// Whether \p Call gives the entry point \p Name a descriptor of a type that
/// its routine lacks.
bool hasUnsupportedType(llvm::CallBase &Call, llvm::StringRef Name);

/// Whether \p M is all the device code of an OpenMP program, in its LTO link.
bool isOpenMPLink(const llvm::Module &M);

/// Reports \p Missing by their names in Fortran, once for each statement.
void reportMissingEntries(llvm::ArrayRef<llvm::CallBase *> Missing,
                          const PassContext &Ctx);

/// Inlines \p Routines into each of \p Users, and folds what its descriptors
/// tell. Also moves their temporaries to the stack.
bool specializeRoutines(const FunctionSet &Users, const FunctionSet &Routines,
                        Analyses &AM);

/// Defines the calls of `__gpufix_fortran_*` that are left in \p F.
void lowerBuiltins(llvm::Function &F);

/// The functions that may run in a thread whose stack has no known bound.
/// \p Routines count only where something else calls them.
FunctionSet findUnboundedStacks(llvm::Module &M, const FunctionSet &Routines);

/// Gives stack slots to the small heap blocks that stay within \p F.
bool moveTemporariesToStack(llvm::Function &F, Analyses &AM);

} // namespace gpufix

#endif // GPUFIX_PASSES_LIBCALLS_FORTRAN_FORTRAN_H
