//===- AMDGPU.h - The AMDGPU target ---------------------------------------===//
//
// Besides the target itself, this has the wave operations that only code for a
// PerWave copy unit needs.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_TARGET_AMDGPU_H
#define GPUFIX_TARGET_AMDGPU_H

#include "Target/GPUTarget.h"

namespace gpufix::amdgpu {

std::unique_ptr<GPUTarget> createTarget(const llvm::Function &F);

/// Times 100. A module that states none counts as 500: the back ends default to
/// that or to 600, which lay out the implicit arguments alike.
unsigned getCodeObjectVersion(const llvm::Module &M);

/// The promises that hold of code that sends the host a message.
inline constexpr llvm::StringLiteral HostcallPromises[] = {
    "amdgpu-no-agpr",           "amdgpu-no-cluster-id-x",
    "amdgpu-no-cluster-id-y",   "amdgpu-no-cluster-id-z",
    "amdgpu-no-default-queue",  "amdgpu-no-completion-action",
    "amdgpu-no-dispatch-id",    "amdgpu-no-dispatch-ptr",
    "amdgpu-no-heap-ptr",       "amdgpu-no-multigrid-sync-arg",
    "amdgpu-no-lds-kernel-id",  "amdgpu-no-workgroup-id-x",
    "amdgpu-no-workgroup-id-y", "amdgpu-no-workgroup-id-z",
    "amdgpu-no-workitem-id-x",  "amdgpu-no-workitem-id-y",
    "amdgpu-no-workitem-id-z"};

/// LLVM takes a declaration to need all the inputs that a kernel can have.
/// These state that \p F needs only those that reach the host, or none.
void promiseOnlyHostcalls(llvm::Function &F);
void promiseNoInputs(llvm::Function &F);

/// The thread's position in its wave, whatever the wave's size.
llvm::Value *emitLaneId(llvm::IRBuilderBase &B);
bool isLaneId(llvm::Value &V, unsigned WaveSize);

/// The first active lane's \p V. The function becomes convergent.
llvm::Value *emitFirstLane(llvm::IRBuilderBase &B, llvm::Value *V);
bool isFirstLane(const llvm::Value &V);

/// \p Address, behind empty assembly that llc cannot take constants out of.
llvm::Value *emitOpaque(llvm::IRBuilderBase &B, llvm::Value *Address);
bool isOpaque(const llvm::Value &Address);

/// Completes this wave's LDS writes, and waits for nothing else.
void emitSharedRelease(llvm::IRBuilderBase &B);

} // namespace gpufix::amdgpu

#endif // GPUFIX_TARGET_AMDGPU_H
