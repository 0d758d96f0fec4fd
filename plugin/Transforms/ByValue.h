//===- ByValue.h - The legal forms of by-value parameters -----------------===//

#ifndef GPUFIX_TRANSFORMS_BYVALUE_H
#define GPUFIX_TRANSFORMS_BYVALUE_H

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace gpufix {

/// A pointer parameter whose bytes the launch passes.
struct ByValueParameter {
  unsigned ArgNo;
  llvm::Type *Ty;
  llvm::Align Alignment;
};

/// The type and attributes of \p Parameter of \p Kernel in its target's form.
/// \p Kept are its other attributes.
std::pair<llvm::Type *, llvm::AttributeSet>
getByValueForm(const llvm::Function &Kernel, const ByValueParameter &Parameter,
               llvm::AttributeSet Kept);

/// Gives \p Parameters their target's form. \p Kernel is replaced by the
/// result.
llvm::Function &passByValue(llvm::Function &Kernel,
                            llvm::ArrayRef<ByValueParameter> Parameters);

/// Does so for each byval or byref kernel parameter that is in another form.
bool legalizeByValueParameters(llvm::Module &M);

/// Makes the copy that a byval argument implies, and passes its address. The
/// callee must be changed to take a plain pointer.
llvm::AllocaInst &makeCopyExplicit(llvm::CallBase &Call, unsigned ArgNo);

} // namespace gpufix

#endif // GPUFIX_TRANSFORMS_BYVALUE_H
