//===- Producers.h - The compilers that a module names --------------------===//

#ifndef GPUFIX_SUPPORT_PRODUCERS_H
#define GPUFIX_SUPPORT_PRODUCERS_H

#include "llvm/IR/Module.h"

namespace gpufix {

/// Whether \p Matches holds for a line of !llvm.ident. A linked module has one
/// for each compiler, such as "clang version 22.1.8".
inline bool hasProducer(const llvm::Module &M,
                        llvm::function_ref<bool(llvm::StringRef)> Matches) {
  const llvm::NamedMDNode *Lines = M.getNamedMetadata("llvm.ident");
  return Lines && llvm::any_of(Lines->operands(), [&](const llvm::MDNode *N) {
           auto *Text =
               N->getNumOperands()
                   ? llvm::dyn_cast_or_null<llvm::MDString>(N->getOperand(0))
                   : nullptr;
           return Text && Matches(Text->getString());
         });
}

/// By the function's own attributes, since a link may have mixed languages.
inline bool isFromClang(const llvm::Function &F) {
  return F.hasFnAttribute("stack-protector-buffer-size");
}

} // namespace gpufix

#endif // GPUFIX_SUPPORT_PRODUCERS_H
