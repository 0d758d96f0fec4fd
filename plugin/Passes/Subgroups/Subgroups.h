//===- Subgroups.h - What both vendors' lane operations share -------------===//

#ifndef GPUFIX_PASSES_SUBGROUPS_SUBGROUPS_H
#define GPUFIX_PASSES_SUBGROUPS_SUBGROUPS_H

#include "Analysis/Markers.h"
#include "Passes/PassContext.h"
#include "llvm/IR/IRBuilder.h"

namespace gpufix {

/// What is proved about the lanes that make a call together.
enum class Attendance : std::uint8_t {
  /// They are all the lanes of a whole subgroup.
  All,
  /// They are all that the subgroup has, so the first N for some N.
  Leading,
  Any,
};

/// A call of a ballot, a shuffle or a reduction.
struct Collective {
  llvm::CallBase &Call;
  Marker Kind;
  /// The subgroup's size: 32 or 64.
  unsigned Width;
  Attendance Lanes;
  /// A shuffle names the same lane in all the lanes that make the call.
  bool HasUniformLane = false;
};

/// Applies \p Move to each i32 of the 32- or 64-bit \p V, and joins the results
/// into a value of \p V's type.
llvm::Value *mapWords(llvm::IRBuilderBase &B, llvm::Value *V,
                      llvm::function_ref<llvm::Value *(llvm::Value *)> Move);

/// One step of the reduction \p Kind.
llvm::Value *emitCombine(llvm::IRBuilderBase &B, Marker Kind, llvm::Value *LHS,
                         llvm::Value *RHS);

/// The operand with which emitCombine gives its other operand.
llvm::Constant *getIdentity(Marker Kind, llvm::Type *Ty);

} // namespace gpufix

#endif // GPUFIX_PASSES_SUBGROUPS_SUBGROUPS_H
