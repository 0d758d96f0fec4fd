//===- DirectLoads.h - The intrinsics that load straight to LDS -----------===//

#ifndef GPUFIX_ANALYSIS_DIRECTLOADS_H
#define GPUFIX_ANALYSIS_DIRECTLOADS_H

#include "llvm/IR/IntrinsicInst.h"
#include <optional>

namespace gpufix {

/// A call of one of AMDGPU's loads to LDS.
struct DirectLoad {
  enum FormTy : std::uint8_t {
    /// (source, base, bytes, offset, policy)
    Pointer,
    /// (resource, base, bytes, [index,] voffset, soffset, offset, policy)
    Buffer,
    /// (source, destination, offset, policy), with an address for each lane.
    Async,
  };

  llvm::IntrinsicInst *Call;
  FormTy Form;
  std::uint64_t Bytes;
  /// For the buffer forms, the same load to a register.
  llvm::Intrinsic::ID PlainLoad;

  static std::optional<DirectLoad> match(llvm::Instruction &I);

  llvm::Use &source() const { return Call->getArgOperandUse(0); }
  llvm::Use &destination() const { return Call->getArgOperandUse(1); }
  /// The buffer forms' offset for each lane.
  llvm::Use &laneOffset() const { return fromEnd(4); }
  llvm::Use &waveOffset() const { return fromEnd(3); }
  /// An immediate that is added to both addresses.
  llvm::Use &offset() const { return fromEnd(2); }
  llvm::Use &policy() const { return fromEnd(1); }

private:
  llvm::Use &fromEnd(unsigned N) const {
    return Call->getArgOperandUse(Call->arg_size() - N);
  }
};

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_DIRECTLOADS_H
