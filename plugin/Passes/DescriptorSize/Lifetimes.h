//===- Lifetimes.h - Where a registered stack object ends -----------------===//

#ifndef GPUFIX_PASSES_DESCRIPTORSIZE_LIFETIMES_H
#define GPUFIX_PASSES_DESCRIPTORSIZE_LIFETIMES_H

#include "Support/Diagnostics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"

namespace llvm {
class DominatorTree;
} // namespace llvm

namespace gpufix {

/// An alloca or a byval or sret parameter, and the calls that register it.
struct StackRegistration {
  llvm::Value *Object;
  /// Computed right after the object.
  llvm::Value *Bytes;
  llvm::SmallVector<llvm::CallInst *, 2> Calls;
};

/// Why the ends of \p Object's lifetime in \p F cannot all be found.
Refusal whyNotUnregistered(llvm::Function &F, llvm::Value &Object,
                           const llvm::DominatorTree &DT);

/// Why a jump could end \p Object while it is registered, with the remedy.
Refusal whyUnsafeUnderJumps(llvm::Function &F, llvm::Value &Object);

using InstructionSet = llvm::SmallSetVector<llvm::Instruction *, 8>;

/// Where one object ends. Found before any of them changes the function.
struct Lifetime {
  const StackRegistration *Registration;
  InstructionSet Exits;
  InstructionSet Ends;
  /// Calls by which the program unregisters the object itself.
  InstructionSet OwnReleases;
  /// The stackrestores that may pop it, each with its stacksave.
  llvm::SmallMapVector<llvm::Instruction *, llvm::Instruction *, 2> Restores;
  bool NeedsList = false;
};

/// The instructions of a function that may end an object.
struct Landmarks {
  Landmarks(llvm::Function &F, const llvm::DominatorTree &DT);

  using List = llvm::SmallVector<llvm::Instruction *, 2>;
  List Exits, Jumps;
  /// By object.
  llvm::DenseMap<llvm::Value *, List> Markers, Registers, Releases;
};

/// \p Objects is how many the function registers in all.
Lifetime findLifetime(const StackRegistration &Registration,
                      const Landmarks &Marks, size_t Objects,
                      const llvm::DominatorTree &DT);

} // namespace gpufix

#endif // GPUFIX_PASSES_DESCRIPTORSIZE_LIFETIMES_H
