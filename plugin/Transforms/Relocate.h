//===- Relocate.h - Point an object's users at other memory ---------------===//
//
// The new memory may be in an address space that cannot be cast to the old one,
// as with AMDGPU's parameters and its stack. Then every pointer derived from
// the old object changes its type, and helpers that take one are cloned.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_TRANSFORMS_RELOCATE_H
#define GPUFIX_TRANSFORMS_RELOCATE_H

#include "Analysis/PointerUses.h"
#include "Transforms/Signature.h"

namespace gpufix {

/// Why the users in \p Uses cannot work on memory in address space \p Space.
Refusal whyNotRelocatable(const PointerUses &Uses, unsigned Space);

/// Removes one needless tie to the private address space: a cast there and
/// back, or a choice between two slots, which can be made on generic pointers.
/// Returns whether it found one, which outdates \p Uses.
bool loosenOneTie(const PointerUses &Uses, HelperClones &Clones);

/// Replaces \p Old by \p New, adding any cast before \p Before. If \p Old is
/// not generic, whyNotRelocatable must have had no objection.
void relocate(llvm::Value &Old, llvm::Value &New,
              llvm::BasicBlock::iterator Before, HelperClones &Clones);

} // namespace gpufix

#endif // GPUFIX_TRANSFORMS_RELOCATE_H
