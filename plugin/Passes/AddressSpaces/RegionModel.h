//===- RegionModel.h - OpenMP's regions without their runtime -------------===//

#ifndef GPUFIX_PASSES_ADDRESSSPACES_REGIONMODEL_H
#define GPUFIX_PASSES_ADDRESSSPACES_REGIONMODEL_H

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace gpufix {

/// A copy of \p M, for analysis alone, in which addresses go the same ways
/// without the runtime. \p Copies leads from each value to what stands for it.
std::unique_ptr<llvm::Module> modelRegions(llvm::Module &M,
                                           llvm::ValueToValueMapTy &Copies);

} // namespace gpufix

#endif // GPUFIX_PASSES_ADDRESSSPACES_REGIONMODEL_H
