//===- LaneFlow.cpp - Which lanes of a subgroup come to a block -----------===//
//
// The lanes that run a block together are those that come to it on the same
// trip of each loop around it. They all ran its nearest dominator in the same
// loop together too, so it is enough to ask what can happen between the two:
// whether a branch on which the lanes disagree lets some of them miss the
// block.
//
//===----------------------------------------------------------------------===//

#include "Passes/Subgroups/LaneFlow.h"
#include "Analysis/CLibrary.h"
#include "Analysis/Kernels.h"
#include "Target/Lockstep.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/FixIrreducible.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;
using namespace gpufix;

/// How many operations deep a condition is examined.
static constexpr unsigned MaxConditionDepth = 6;

void gpufix::prepareLoops(Function &F, ArrayRef<BasicBlock *> Sites,
                          Analyses &AM) {
  AM.invalidate(F);
  ReversePostOrderTraversal<Function *> Order(&F);
  if (containsIrreducibleCFG<BasicBlock *>(Order, AM.get<LoopAnalysis>(F))) {
    AM.run(LowerSwitchPass(), F);
    AM.run(FixIrreduciblePass(), F);
  }
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (none_of(Sites, [&](BasicBlock *BB) { return L->contains(BB); }))
      continue;
    BasicBlock *Header = L->getHeader();
    SmallSetVector<BasicBlock *, 4> Inside, Outside;
    for (BasicBlock *Pred : predecessors(Header))
      (L->contains(Pred) ? Inside : Outside).insert(Pred);
    SplitBlockPredecessors(Header, Outside.getArrayRef(), ".enter", &DT,
                           &Loops);
    SplitBlockPredecessors(Header, Inside.getArrayRef(), ".again", &DT, &Loops);
  }
  AM.invalidate(F);
}

/// Whether no lane that enters \p BB leaves the others to go on without it.
static bool endsLaunch(const BasicBlock &BB) {
  if (!isa<UnreachableInst>(BB.getTerminator()))
    return false;
  const Instruction *Last = BB.getTerminator()->getPrevNode();
  const auto *Call = dyn_cast_or_null<CallBase>(Last);
  return !Last || (Call && (Call->getIntrinsicID() == Intrinsic::trap ||
                            isLibraryCall(*Call)));
}

static bool mayWaitForLanes(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return Call->isConvergent() ||
           (!isa<IntrinsicInst>(Call) && !Call->doesNotAccessMemory());
  if (isa<ReturnInst>(I))
    return !isKernel(*I.getFunction());
  // It may be polled until another lane writes.
  return (I.isAtomic() || I.isVolatile()) && !I.use_empty();
}

void LaneFlow::findWaiting(Function &F) {
  SmallVector<BasicBlock *, 16> Worklist;
  for (BasicBlock &BB : F)
    if (any_of(BB, mayWaitForLanes))
      Worklist.push_back(&BB);
  while (!Worklist.empty())
    if (BasicBlock *BB = Worklist.pop_back_val(); Waiting.insert(BB).second)
      append_range(Worklist, predecessors(BB));
}

/// Whether \p V ignores where a thread's id lies between two multiples of
/// \p Width, as `id / 32` and `id < 64` do.
static bool ignoresLane(Value &V, unsigned Width) {
  using namespace PatternMatch;
  auto *I = dyn_cast<Instruction>(&V);
  Value *Id = nullptr;
  const APInt *C = nullptr;
  if (!isa_and_nonnull<BinaryOperator, ICmpInst>(I) ||
      !match(I->getOperand(0), m_ZExtOrSelf(m_Value(Id))) ||
      getThreadIdDim(*Id) != 0U || !match(I->getOperand(1), m_APInt(C)))
    return false;
  unsigned Bits = Log2_32(Width);
  if (auto *Compare = dyn_cast<ICmpInst>(I)) {
    CmpInst::Predicate Test = Compare->getPredicate();
    if (ICmpInst::isLT(Test) || ICmpInst::isGE(Test))
      return C->countr_zero() >= Bits;
    return Compare->isRelational() && C->countr_one() >= Bits;
  }
  if (I->getOpcode() == Instruction::LShr)
    return C->uge(Bits);
  return is_contained({Instruction::And, Instruction::UDiv, Instruction::SDiv},
                      I->getOpcode()) &&
         C->countr_zero() >= Bits;
}

/// Whether the lanes that run \p At together all have the same \p V.
bool LaneFlow::agreesOn(Value &V, BasicBlock &At, unsigned Depth) const {
  if (!Values.isDivergent(V) || (HasAlignedIds && ignoresLane(V, Width)))
    return true;
  auto *I = dyn_cast<Instruction>(&V);
  if (!I || Depth == MaxConditionDepth)
    return false;
  auto Agrees = [&](Value *Operand) {
    return agreesOn(*Operand, At, Depth + 1);
  };
  auto *Call = dyn_cast<CallBase>(I);
  if (!Call)
    return isa<BinaryOperator, CmpInst, CastInst, SelectInst>(I) &&
           all_of(I->operands(), Agrees);
  if (isOpaqueCopy(*Call))
    return Agrees(Call->getArgOperand(0));
  // Lanes that left a loop on different trips hold different results.
  Function *Callee = Call->getCalledFunction();
  const MarkerInfo *Info = Callee ? getMarkerInfo(*Callee) : nullptr;
  const Loop *Around = Loops.getLoopFor(Call->getParent());
  return Info && isSubgroupCollective(Info->Kind) &&
         Info->Kind != Marker::Shuffle && (!Around || Around->contains(&At));
}

bool LaneFlow::isDivergentBranch(BasicBlock &BB) const {
  return count_if(successors(&BB),
                  [](BasicBlock *Next) { return !endsLaunch(*Next); }) > 1 &&
         !agreesOn(*BB.getTerminator()->getOperand(0), BB, 0);
}

Leg LaneFlow::follow(BasicBlock &From, BasicBlock &To) const {
  Leg Way;
  Way.From = &From;
  Way.Between.insert(pred_begin(&To), pred_end(&To));
  for (size_t Next = 0; Next != Way.Between.size(); ++Next)
    if (BasicBlock *BB = Way.Between[Next]; BB != &From)
      Way.Between.insert(pred_begin(BB), pred_end(BB));

  SmallPtrSet<BasicBlock *, 16> Covered;
  for (BasicBlock *Branch : reverse(Way.Between)) {
    if (Covered.contains(Branch) || !isDivergentBranch(*Branch))
      continue;
    // In an inner loop, the lanes may come to the join on different trips.
    BasicBlock *Join = PDT.getNode(Branch)->getIDom()->getBlock();
    if (!Way.Between.contains(Join) ||
        Loops.getLoopFor(Join) != Loops.getLoopFor(&To))
      Join = &To;
    SmallSetVector<BasicBlock *, 8> Apart;
    Apart.insert(Branch);
    for (size_t Next = 0; Next != Apart.size(); ++Next) {
      for (BasicBlock *BB : successors(Apart[Next])) {
        if (BB == Join || BB == &To || endsLaunch(*BB))
          continue;
        if (Way.Between.contains(BB))
          Apart.insert(BB);
        else
          Way.Kind = std::max(Way.Kind, mayWait(*BB) ? Passage::Parted
                                                     : Passage::Thinned);
      }
    }
    Covered.insert(Apart.begin(), Apart.end());
  }
  // Only some lanes may enter a block that ends the launch.
  if (endsLaunch(To))
    Way.Kind = Passage::Parted;
  return Way;
}

Leg LaneFlow::findLeg(BasicBlock &To) const {
  Loop *Around = Loops.getLoopFor(&To);
  if (Around && Around->getHeader() == &To) {
    Leg Trip = follow(To, *Around->getLoopLatch());
    Trip.From = Around->getLoopPreheader();
    Trip.Latch = Around->getLoopLatch();
    return Trip;
  }
  DomTreeNode *Above = DT.getNode(&To)->getIDom();
  while (Loops.getLoopFor(Above->getBlock()) != Around)
    Above = Above->getIDom();
  return follow(*Above->getBlock(), To);
}

LaneFlow::LaneFlow(Function &F, ArrayRef<BasicBlock *> Sites, unsigned Width)
    : DT(F), PDT(F), Loops(DT),
      Values(F, isKernel(F) ? Divergence::getSameArguments(F)
                            : SmallBitVector(F.arg_size())),
      Width(Width) {
  BasicBlock *Entry = &F.getEntryBlock();
  Attendances[Entry] = isKernel(F) ? Attendance::Leading : Attendance::Any;
  if (std::optional<WorkgroupShape> Shape = getWorkgroupShape(F);
      Shape && hasWholeWorkgroups(F)) {
    HasAlignedIds = Shape->Size[0] % Width == 0;
    if (isKernel(F) && Shape->threads() % Width == 0)
      Attendances[Entry] = Attendance::All;
  }
  findWaiting(F);

  DenseMap<BasicBlock *, Leg> Found;
  SmallVector<BasicBlock *, 16> Worklist(Sites);
  while (!Worklist.empty()) {
    BasicBlock *BB = Worklist.pop_back_val();
    if (BB == Entry || Found.contains(BB))
      continue;
    const Leg &Way = Found[BB] = findLeg(*BB);
    Worklist.push_back(Way.From);
    if (Way.Latch && Way.Kind == Passage::Parted)
      Worklist.push_back(Way.Latch);
  }
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    auto It = Found.find(BB);
    if (It == Found.end())
      continue;
    const Leg &Way = Legs[BB] = std::move(It->second);
    Attendance Lanes = Way.Kind == Passage::Together ? getAttendance(*Way.From)
                                                     : Attendance::Any;
    Attendances[BB] = Lanes;
  }
}
