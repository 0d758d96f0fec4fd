//===- Signature.h - Change parameters, and clone helpers -----------------===//

#ifndef GPUFIX_TRANSFORMS_SIGNATURE_H
#define GPUFIX_TRANSFORMS_SIGNATURE_H

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstrTypes.h"

namespace gpufix {

struct ParameterChange {
  unsigned ArgNo;
  llvm::Type *Ty;
  /// These replace the parameter's attributes.
  llvm::AttributeSet Attrs;

  bool operator==(const ParameterChange &RHS) const {
    return ArgNo == RHS.ArgNo && Ty == RHS.Ty && Attrs == RHS.Attrs;
  }
};

/// Must replace every use of Old, which still has its type and attributes.
using Rebinder =
    llvm::function_ref<void(llvm::Argument &Old, llvm::Argument &New)>;

/// Replaces \p F by a function with the changed parameters. Its name, body,
/// uses, metadata and all other attributes carry over. Calls are the caller's
/// to mend. \p Rebind runs for each change, once the body has moved.
llvm::Function &changeParameters(llvm::Function &F,
                                 llvm::ArrayRef<ParameterChange> Changes,
                                 Rebinder Rebind);

/// Replaces \p F by a function with more parameters. One that is no kernel
/// becomes internal. Each call is the caller's to mend, with appendOperands.
llvm::Function &appendParameters(llvm::Function &F,
                                 llvm::ArrayRef<llvm::Type *> Types);
void appendOperands(llvm::CallBase &Call, llvm::ArrayRef<llvm::Value *> More);

/// A copy of \p F that no other module can see or replace.
llvm::Function &cloneAsInternal(llvm::Function &F, const llvm::Twine &Suffix);

/// Makes sure that each of \p Calls runs the body that was analysed. The linker
/// may swap an ODR body for one with a store that was optimized out of this.
void pinCallees(llvm::ArrayRef<llvm::CallBase *> Calls);

/// Private versions of helpers, one for each distinct list of changes. The
/// original keeps its signature for other callers and other modules, and is
/// erased with this object if there can be none.
class HelperClones {
public:
  HelperClones() = default;
  HelperClones(const HelperClones &) = delete;
  HelperClones &operator=(const HelperClones &) = delete;
  ~HelperClones();

  /// Whether \p Call has a visible callee whose signature may change.
  static bool canRedirect(const llvm::CallBase &Call);

  /// Makes \p Call, whose operands already have the new types, call a clone.
  /// \p Rebind runs only if the clone is new.
  void redirect(llvm::CallBase &Call, llvm::ArrayRef<ParameterChange> Changes,
                Rebinder Rebind);

  /// Call after editing helpers: the clones made so far lack the edit.
  void stopSharing();

private:
  struct Version {
    llvm::SmallVector<ParameterChange, 2> Changes;
    llvm::Function *Clone;
  };

  llvm::MapVector<llvm::Function *, llvm::SmallVector<Version, 1>> Versions;
};

} // namespace gpufix

#endif // GPUFIX_TRANSFORMS_SIGNATURE_H
