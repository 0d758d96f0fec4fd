//===- Operations.h - Find the math that needs lowering -------------------===//

#ifndef GPUFIX_PASSES_MATH_OPERATIONS_H
#define GPUFIX_PASSES_MATH_OPERATIONS_H

#include "Target/MathFunctions.h"
#include "llvm/IR/InstrTypes.h"

namespace gpufix {

/// A math intrinsic, an frem, or a call of an undefined math function.
struct MathOperation {
  llvm::Instruction *I;
  /// Null for a call straight to the vendor's library.
  const MathFunction *Row;
  /// The function called, unless this is an intrinsic or an frem.
  llvm::Function *Undefined = nullptr;
  llvm::SmallVector<llvm::Value *, 3> Operands = {};
  llvm::SmallVector<llvm::Type *, 2> ResultTypes = {};
  /// How many of the last results go through the pointers after the operands.
  unsigned Destinations = 0;

  bool isApproximate() const;

  /// Whether the back end needs no help with it.
  bool isNative() const;
};

/// The operations in \p M, native ones included, in program order.
llvm::SmallVector<MathOperation, 0> findMathOperations(llvm::Module &M);

/// \p Call as an operation, given that \p Callee is the library's.
std::optional<MathOperation> matchUndefined(llvm::CallBase &Call,
                                            llvm::Function &Callee);

} // namespace gpufix

#endif // GPUFIX_PASSES_MATH_OPERATIONS_H
