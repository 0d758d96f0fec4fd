//===- Warps.h - Lane operations on NVIDIA's chips ------------------------===//

#ifndef GPUFIX_PASSES_SUBGROUPS_WARPS_H
#define GPUFIX_PASSES_SUBGROUPS_WARPS_H

#include "Analysis/ControlFlow.h"
#include "Passes/Subgroups/Subgroups.h"

namespace gpufix {

inline constexpr unsigned WarpSize = 32;

/// The lanes that a warp's instruction waits for.
struct MemberMask {
  llvm::Value *Members = nullptr;
  /// If not, the members also include lanes that have exited or are missing.
  bool IsExact = false;
  Attendance Lanes = Attendance::Any;
};

/// Gives each helper that reaches one of \p Holders, or is one, a last
/// parameter for its caller's mask, and each call poison for it. Returns those
/// helpers and the kernels that call them.
FunctionSet addMaskParameters(llvm::ArrayRef<llvm::Function *> Holders);

/// Emits the votes that give the mask of each of \p Sites. \p F is one of those
/// that addMaskParameters returned, and has been through prepareLoops.
llvm::DenseMap<llvm::BasicBlock *, MemberMask>
emitMemberMasks(llvm::Function &F, llvm::ArrayRef<llvm::BasicBlock *> Sites);

/// The members of \p Mask that are still there.
llvm::Value *emitActiveLanes(llvm::IRBuilderBase &B, const MemberMask &Mask);

llvm::Value *emitVote(llvm::IRBuilderBase &B, llvm::Value *Members,
                      llvm::Value *Condition);

/// The result of \p C. \p Active gives the exact mask, at the cost of a vote.
llvm::Value *emitForNVIDIA(llvm::IRBuilderBase &B, const Collective &C,
                           llvm::Value *Members,
                           llvm::function_ref<llvm::Value *()> Active);

} // namespace gpufix

#endif // GPUFIX_PASSES_SUBGROUPS_WARPS_H
