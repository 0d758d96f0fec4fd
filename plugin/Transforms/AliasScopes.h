//===- AliasScopes.h - Tell LLVM which accesses are apart -----------------===//

#ifndef GPUFIX_TRANSFORMS_ALIASSCOPES_H
#define GPUFIX_TRANSFORMS_ALIASSCOPES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Instruction.h"

namespace gpufix {

/// One alias scope for each of some numbered objects.
class AliasScopes {
public:
  /// Each access lists the other objects, so past this many there are no
  /// scopes.
  static constexpr unsigned MaxObjects = 64;

  AliasScopes(llvm::LLVMContext &Ctx, llvm::StringRef Domain, unsigned Objects);

  /// Says that \p I reaches only the objects in \p Own, and so none of the rest
  /// for which \p IsApart holds.
  void tag(llvm::Instruction &I, llvm::ArrayRef<unsigned> Own,
           llvm::function_ref<bool(unsigned)> IsApart = nullptr) const;

  /// Whether \p I has a scope of a domain with this name.
  static bool isTagged(const llvm::Instruction &I, llvm::StringRef Domain);

private:
  llvm::SmallVector<llvm::Metadata *, 8> Scopes;
};

} // namespace gpufix

#endif // GPUFIX_TRANSFORMS_ALIASSCOPES_H
