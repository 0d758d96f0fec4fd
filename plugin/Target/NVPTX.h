//===- NVPTX.h - The NVPTX target -----------------------------------------===//

#ifndef GPUFIX_TARGET_NVPTX_H
#define GPUFIX_TARGET_NVPTX_H

#include "Target/GPUTarget.h"

namespace gpufix::nvptx {

/// The address space of kernel parameters.
inline constexpr unsigned ParameterSpace = 101;

/// What llc compiles for unless it is told a chip. Later chips run that PTX.
inline constexpr llvm::StringLiteral DefaultChip = "sm_30";

std::unique_ptr<GPUTarget> createTarget(const llvm::Function &F);

/// The value of __CUDA_ARCH: 900 for sm_90a, and 0 for an unknown chip.
unsigned getArch(const Chip &Row);

/// Ten times the PTX version in \p F's "target-features"; 0 if there is none.
unsigned getStatedPTXVersion(const llvm::Function &F);
void setPTXVersion(llvm::Function &F, unsigned Version);

/// The bytes of dynamic shared memory that the launch supplied.
llvm::Value *emitDynamicSharedSize(llvm::IRBuilderBase &B);

/// Whether \p Name is one of NVPTX's barriers within a workgroup, and whether
/// it is one that waits for all of it.
bool isBarrier(llvm::StringRef Name);
bool isFullBarrier(llvm::StringRef Name);

} // namespace gpufix::nvptx

#endif // GPUFIX_TARGET_NVPTX_H
