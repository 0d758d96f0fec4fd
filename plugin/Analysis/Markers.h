//===- Markers.h - The __gpufix_* functions that input may call -----------===//

#ifndef GPUFIX_ANALYSIS_MARKERS_H
#define GPUFIX_ANALYSIS_MARKERS_H

#include "Support/PassNames.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace gpufix {

enum class Marker : std::uint8_t {
  ThreadId,
  WorkgroupId,
  WorkgroupSize,
  WorkgroupCount,
  Barrier,
  Shared,
  Binding,
  Constant,
  DescriptorInit,
  Element,
  CopyAsync,
  CopyTile,
  CopyCommit,
  CopyWait,
  LaneId,
  SubgroupSize,
  Ballot,
  // These have a name for each type, which is that of the call.
  Shuffle,
  ReduceAdd,
  ReduceMin,
  ReduceMax,
  Register,
  Launch,
};

/// Whether \p Kind's result depends on which lanes make the call together.
constexpr bool isSubgroupCollective(Marker Kind) {
  return Kind >= Marker::Ballot && Kind <= Marker::ReduceMax;
}

struct MarkerInfo {
  Marker Kind;
  llvm::StringLiteral Name;
  /// As IR prints it. A `ptr` may be in any address space.
  llvm::StringLiteral Signature;
  PassID LoweredBy;
  bool OnDevice;
  bool Convergent;

  /// Whether \p Call has this marker's signature.
  bool accepts(const llvm::CallBase &Call) const;
};

/// Whether \p F is a declaration in the markers' name space, known or not.
bool hasMarkerName(const llvm::Function &F);

/// Null unless \p F declares a known marker. A definition is the user's own.
const MarkerInfo *getMarkerInfo(const llvm::Function &F);

struct MarkerCall {
  llvm::CallBase *Call;
  Marker Kind;
};

/// The well-typed calls of the markers that \p Pass lowers, in program order.
llvm::SmallVector<MarkerCall, 0> getMarkerCalls(llvm::Module &M, PassID Pass);

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_MARKERS_H
