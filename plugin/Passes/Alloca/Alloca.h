//===- Alloca.h - The parts of gpufix-alloca ------------------------------===//

#ifndef GPUFIX_PASSES_ALLOCA_ALLOCA_H
#define GPUFIX_PASSES_ALLOCA_ALLOCA_H

#include "Analysis/Analyses.h"
#include "Analysis/CallNesting.h"
#include "Analysis/Footprint.h"
#include "Analysis/UseSummaries.h"
#include "Transforms/SlotCounts.h"

namespace gpufix {

// Each returns whether it changed F, and keeps AM up to date.

/// Moves slots of a fixed or small bounded size to the entry block.
bool makeSlotsStatic(llvm::Function &F, Analyses &AM, CallNesting &Calls,
                     bool ExplainMisses);

/// Warns of accesses outside their slot. With \p Shrink, also shrinks slots
/// whose faulty count has been folded to a number.
bool checkExtents(llvm::Function &F, Analyses &AM, bool Shrink);

// Each of these returns whether it changed F, which then needs cleaning up.

/// What unrolling adds to one function.
struct UnrollCost {
  uint64_t Registers, Instructions;
};

/// Unrolls the loops that keep slots in memory, and adds the cost to \p Spent.
bool unrollForSlots(llvm::Function &F, Analyses &AM, UnrollCost &Spent);

/// Inlines the calls that keep slots in memory, and takes their instructions
/// off \p Budget.
bool inlineForSlots(llvm::Function &F, CallNesting &Calls,
                    UseSummaries &Summaries, uint64_t &Budget);

/// Replaces phis and selects over the addresses of slots.
bool numberSlotChoices(llvm::Function &F);

/// Replaces slots that only ever hold constants.
bool moveTablesToConstants(llvm::Function &F);

} // namespace gpufix

#endif // GPUFIX_PASSES_ALLOCA_ALLOCA_H
