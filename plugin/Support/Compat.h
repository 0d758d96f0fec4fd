//===- Compat.h - What depends on the LLVM version ------------------------===//
//
// The one place that knows which LLVM this is built against.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_SUPPORT_COMPAT_H
#define GPUFIX_SUPPORT_COMPAT_H

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Argument.h"
#include "llvm/IR/Attributes.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Module.h"
#include "llvm/Plugins/PassPlugin.h"

static_assert(LLVM_VERSION_MAJOR == 22, "gpufix needs LLVM 22");

namespace gpufix {

inline constexpr llvm::StringLiteral GridConstantAttr = "nvvm.grid_constant";

/// The grid_constant attribute of \p Arg; invalid if it has none.
inline llvm::Attribute getGridConstant(const llvm::Argument &Arg) {
  return Arg.getAttributes().getAttribute(GridConstantAttr);
}

inline bool isGridConstant(const llvm::Argument &Arg) {
  return getGridConstant(Arg).isValid();
}

inline void addGridConstant(llvm::Argument &Arg) {
  Arg.addAttr(llvm::Attribute::get(Arg.getContext(), GridConstantAttr));
}

inline void removeGridConstant(llvm::Argument &Arg) {
  Arg.getParent()->removeParamAttr(Arg.getArgNo(), GridConstantAttr);
}

/// Turns !nvvm.annotations into calling conventions and attributes. LLVM's
/// readers do this themselves; a module built in memory has not met one.
inline bool upgradeAnnotations(llvm::Module &M) {
  const llvm::NamedMDNode *Annotations = M.getNamedMetadata("nvvm.annotations");
  if (!Annotations || Annotations->getNumOperands() == 0)
    return false;
  llvm::UpgradeNVVMAnnotations(M);
  return true;
}

} // namespace gpufix

#endif // GPUFIX_SUPPORT_COMPAT_H
