//===- OpenMPRegions.h - The code that OpenMP's runtime calls back --------===//
//
// A front end outlines a parallel region or a loop's body, and gives the
// function to OpenMP's device runtime. The variables that it uses travel in a
// record on the stack:
//
//   store ptr %a, ptr %record
//   call void @__kmpc_for_static_loop_4u(ptr @at, ptr @body, ptr %record, ...)
//
// The runtime hands the record on, and does not itself use what is in it.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_ANALYSIS_OPENMPREGIONS_H
#define GPUFIX_ANALYSIS_OPENMPREGIONS_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace gpufix {

/// Whether \p M has target regions, and none of the runtime's code yet.
bool awaitsOpenMPRuntime(const llvm::Module &M);

/// Whether \p M gives a function of its own to a runtime that it lacks as yet.
bool handsCodeToOpenMP(const llvm::Module &M);

/// A call of the runtime that is the only use of an internal function.
struct OutlinedRegion {
  llvm::Function *Body;
  /// For a loop, the body's second argument. For a parallel region, the array
  /// of its arguments from the third on.
  llvm::Use *Record;
  bool IsLoop;

  static std::optional<OutlinedRegion> match(llvm::CallBase &Call);
};

/// One field of a record.
struct Capture {
  int64_t Offset;
  llvm::StoreInst *Store;
  llvm::SmallVector<llvm::LoadInst *, 1> Loads = {};
};

/// The fields of the record that a call is given as \p Record, by offset. Empty
/// unless each is stored once, just before the call, and nothing else uses the
/// record. \p Received is the callee's name for it, which may only be loaded.
llvm::SmallVector<Capture, 8> findCaptures(llvm::Use &Record,
                                           llvm::Argument *Received);

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_OPENMPREGIONS_H
