//===- MemberMasks.cpp - Name the lanes that a warp's instruction awaits --===//
//
// shfl, vote and redux wait for the lanes in their member mask that have not
// exited. A mask with too many hangs. `activemask` has too few, since it shows
// only those that happen to run in step. So the mask follows the control flow.
// It starts as all ones, and a vote narrows it where lanes part:
//
//   br i1 %c, label %then, label %else
//     =>  %lanes = vote.ballot.sync(%before, %c)     ; the mask of %then
//         br i1 %c, label %then, label %else
//
// A loop that lanes leave on different trips carries its mask in a phi. Where
// several branches decide who comes to a block, as in `if (a || b)`, all ways
// are first led through one block that can hold the vote. Each lane still runs
// the same instructions in the same order, so this is always legal.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Passes/Subgroups/LaneFlow.h"
#include "Passes/Subgroups/Warps.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace gpufix;

Value *gpufix::emitVote(IRBuilderBase &B, Value *Members, Value *Condition) {
  CallInst *Vote =
      emitIntrinsic(B, Intrinsic::nvvm_vote_ballot_sync, {Members, Condition});
  Vote->setName("lanes");
  return Vote;
}

Value *gpufix::emitActiveLanes(IRBuilderBase &B, const MemberMask &Mask) {
  return Mask.IsExact ? Mask.Members : emitVote(B, Mask.Members, B.getTrue());
}

/// Whether lanes part on the way to \p To, other than at one plain branch.
static bool needsMeeting(const Leg &Way, BasicBlock &To) {
  return !Way.Latch && Way.Kind == Passage::Parted &&
         (To.getSinglePredecessor() != Way.From ||
          !isa<BranchInst>(Way.From->getTerminator()));
}

/// Adds the phis that the values of \p Blocks need once new edges bypass them.
static void restoreDominance(ArrayRef<BasicBlock *> Blocks, BasicBlock &Top) {
  DominatorTree DT(*Top.getParent());
  SmallVector<Instruction *, 32> Defined;
  for (BasicBlock *BB : Blocks)
    append_range(Defined, make_pointer_range(*BB));
  for (Instruction *I : Defined) {
    SmallVector<Use *, 4> Bypassed;
    for (Use &U : I->uses())
      if (!DT.dominates(I, U))
        Bypassed.push_back(&U);
    if (Bypassed.empty())
      continue;
    SSAUpdater Updater;
    Updater.Initialize(I->getType(), I->getName());
    Updater.AddAvailableValue(&Top, PoisonValue::get(I->getType()));
    Updater.AddAvailableValue(I->getParent(), I);
    for (Use *U : Bypassed)
      Updater.RewriteUse(*U);
  }
}

/// Leads the edges into \p To, and those by which lanes miss it and go on,
/// through one block.
static void addMeeting(const Leg &Way, BasicBlock &To, const LaneFlow &Flow) {
  SmallVector<BasicBlock *, 8> Between(Way.Between.getArrayRef());
  SmallMapVector<BasicBlock *, SmallSetVector<BasicBlock *, 2>, 4> Sources;
  Sources[&To].insert(pred_begin(&To), pred_end(&To));
  for (BasicBlock *BB : Between)
    for (BasicBlock *Next : successors(BB))
      if (!Way.Between.contains(Next) && Flow.mayWait(*Next))
        Sources[Next].insert(BB);

  auto AddBlock = [&](const Twine &Name) {
    return BasicBlock::Create(To.getContext(), Name, To.getParent(), &To);
  };
  BasicBlock *Meeting = AddBlock("meet");
  IRBuilder<> B(Meeting);
  B.SetCurrentDebugLocation(Way.From->getTerminator()->getDebugLoc());
  PHINode *Goal = B.CreatePHI(B.getInt32Ty(), Sources.size(), "goal");
  for (auto [Index, Entry] : enumerate(Sources)) {
    auto &[Target, Preds] = Entry;
    // This block takes over what the target's phis get from those edges.
    BasicBlock *In = SplitBlockPredecessors(Target, Preds.getArrayRef(), ".in");
    Between.push_back(In);
    In->getTerminator()->setSuccessor(0, Meeting);
    Goal->addIncoming(B.getInt32(Index), In);
    Target->replacePhiUsesWith(In, B.GetInsertBlock());
    if (Index + 1 == Sources.size()) {
      B.CreateBr(Target);
      break;
    }
    BasicBlock *Rest = AddBlock("others");
    B.CreateCondBr(B.CreateICmpEQ(Goal, B.getInt32(Index)), Target, Rest);
    B.SetInsertPoint(Rest);
  }
  restoreDominance(Between, *Way.From);
}

static DenseMap<BasicBlock *, MemberMask> emitVotes(Function &F,
                                                    const LaneFlow &Flow) {
  IRBuilder<> B(F.getContext());
  DenseMap<BasicBlock *, MemberMask> Masks;
  Attendance AtEntry = Flow.getAttendance(F.getEntryBlock());
  Masks[&F.getEntryBlock()] = {isKernel(F)
                                   ? static_cast<Value *>(B.getInt32(~0U))
                                   : F.getArg(F.arg_size() - 1),
                               AtEntry != Attendance::Leading, AtEntry};
  auto EmitAtEnd = [&](BasicBlock *BB) {
    B.SetInsertPoint(BB->getTerminator());
    return emitActiveLanes(B, Masks[BB]);
  };
  for (const auto &[BB, Way] : Flow.legs()) {
    MemberMask Mask = Masks[Way.From];
    Mask.Lanes = Flow.getAttendance(*BB);
    Mask.IsExact &= Way.Kind == Passage::Together;
    if (Way.Kind == Passage::Parted && Way.Latch) {
      B.SetInsertPoint(BB, BB->begin());
      Mask = {B.CreatePHI(B.getInt32Ty(), 2, "lanes"), /*IsExact=*/true};
    } else if (auto *Branch = dyn_cast<BranchInst>(Way.From->getTerminator());
               Way.Kind == Passage::Parted && Branch->isConditional()) {
      B.SetInsertPoint(Branch);
      Value *Comes = Branch->getCondition();
      if (Branch->getSuccessor(0) != BB)
        Comes = B.CreateNot(Comes);
      Mask = {emitVote(B, Mask.Members, Comes), /*IsExact=*/true};
    }
    Masks[BB] = Mask;
  }
  for (const auto &[BB, Way] : Flow.legs())
    if (Way.Kind == Passage::Parted && Way.Latch)
      for (BasicBlock *Pred : {Way.From, Way.Latch})
        cast<PHINode>(Masks[BB].Members)->addIncoming(EmitAtEnd(Pred), Pred);
  return Masks;
}

DenseMap<BasicBlock *, MemberMask>
gpufix::emitMemberMasks(Function &F, ArrayRef<BasicBlock *> Sites) {
  for (;;) {
    LaneFlow Flow(F, Sites, WarpSize);
    const auto *First = find_if(Flow.legs(), [](const auto &Entry) {
      return needsMeeting(Entry.second, *Entry.first);
    });
    if (First == Flow.legs().end())
      return emitVotes(F, Flow);
    addMeeting(First->second, *First->first, Flow);
  }
}
