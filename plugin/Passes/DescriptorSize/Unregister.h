//===- Unregister.h - End stack registrations -----------------------------===//

#ifndef GPUFIX_PASSES_DESCRIPTORSIZE_UNREGISTER_H
#define GPUFIX_PASSES_DESCRIPTORSIZE_UNREGISTER_H

#include "Passes/DescriptorSize/Lifetimes.h"

namespace gpufix {

/// Undoes each successful registration wherever its object's lifetime ends.
void unregisterAtExits(llvm::Function &F,
                       llvm::ArrayRef<StackRegistration> Registrations);

} // namespace gpufix

#endif // GPUFIX_PASSES_DESCRIPTORSIZE_UNREGISTER_H
