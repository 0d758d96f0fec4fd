//===- LaneFlow.h - Which lanes of a subgroup come to a block -------------===//

#ifndef GPUFIX_PASSES_SUBGROUPS_LANEFLOW_H
#define GPUFIX_PASSES_SUBGROUPS_LANEFLOW_H

#include "Analysis/Divergence.h"
#include "Passes/Subgroups/Subgroups.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"

namespace gpufix {

/// What becomes of a group of lanes between two blocks, from best to worst.
enum class Passage : std::uint8_t {
  /// All of them arrive, or none does.
  Together,
  /// Those that do not arrive end their thread, and wait for nothing first.
  Thinned,
  Parted,
};

/// The way to a block from the nearest dominator in the same loop.
struct Leg {
  /// For a loop's header this is the preheader, and the rest describes a trip.
  llvm::BasicBlock *From = nullptr;
  /// Null unless the block is a loop's header.
  llvm::BasicBlock *Latch = nullptr;
  Passage Kind = Passage::Together;
  /// The blocks on the way, with the first and without the last.
  llvm::SmallSetVector<llvm::BasicBlock *, 4> Between;
};

/// Brings the loops around \p Sites into the form that LaneFlow needs: each has
/// one entry, a preheader, and one latch that does not branch.
void prepareLoops(llvm::Function &F, llvm::ArrayRef<llvm::BasicBlock *> Sites,
                  Analyses &AM);

class LaneFlow {
public:
  LaneFlow(llvm::Function &F, llvm::ArrayRef<llvm::BasicBlock *> Sites,
           unsigned Width);

  /// For the sites and the blocks that their lanes depend on, but for the entry
  /// block. Each comes after its From.
  const llvm::MapVector<llvm::BasicBlock *, Leg> &legs() const { return Legs; }

  Attendance getAttendance(llvm::BasicBlock &Site) const {
    return Attendances.lookup(&Site);
  }

  /// Whether a lane in \p BB may yet wait for another, or return to a caller.
  bool mayWait(const llvm::BasicBlock &BB) const {
    return Waiting.contains(&BB);
  }

private:
  void findWaiting(llvm::Function &F);
  bool agreesOn(llvm::Value &V, llvm::BasicBlock &At, unsigned Depth) const;
  bool isDivergentBranch(llvm::BasicBlock &BB) const;
  Leg follow(llvm::BasicBlock &From, llvm::BasicBlock &To) const;
  Leg findLeg(llvm::BasicBlock &To) const;

  llvm::DominatorTree DT;
  llvm::PostDominatorTree PDT;
  llvm::LoopInfo Loops;
  Divergence Values;
  unsigned Width;
  /// Whether each subgroup's ids in x lie between two multiples of the width.
  bool HasAlignedIds = false;
  llvm::SmallPtrSet<const llvm::BasicBlock *, 16> Waiting;
  llvm::MapVector<llvm::BasicBlock *, Leg> Legs;
  llvm::DenseMap<llvm::BasicBlock *, Attendance> Attendances;
};

} // namespace gpufix

#endif // GPUFIX_PASSES_SUBGROUPS_LANEFLOW_H
