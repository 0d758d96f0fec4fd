//===- OpenMPTeams.cpp - Statements that only one thread may run ----------===//
//
// Flang 22 starts a kernel in SPMD mode if it holds one parallel loop, whatever
// stands around that loop. Every thread then runs those statements, with its
// own copy of the team's variables. Where that shows, a team gets one thread:
//
//   !$omp target
//   c = c + 1            =>   the kernel's thread limit is 1
//   !$omp parallel do
//
// LLVM's optimizer turns a generic kernel into SPMD mode too. It guards those
// statements, but also leaves each thread with its own variables.
//
// This is always legal, since OpenMP lets a region have fewer threads than it
// asks for. The host's runtime reads the limit from the kernel's environment.
//
//===----------------------------------------------------------------------===//

#include "Analysis/OpenMPRegions.h"
#include "Passes/Passes.h"
#include "Support/Diagnostics.h"
#include "Target/GPUTarget.h"
#include "Target/MathLibrary.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

namespace {
/// Goes through a kernel and its outlined parts, in the order in which they
/// run.
class TeamWalk {
public:
  explicit TeamWalk(bool IsSPMD) : IsSPMD(IsSPMD) {}
  /// The first instruction that goes wrong if each thread acts as the team.
  Instruction *findHazard(Function &F, bool InParallel);

private:
  Value *getSlot(Value *V) const;
  void hold(Value *Slot, Value *Pointee);
  void track(Instruction &I);
  Function *enter(CallBase &Call, bool &InParallel);
  bool isHazardInParallel(Instruction &I);
  bool isHazardOutside(Instruction &I) const;

  bool IsSPMD;
  /// The private memory that a value points to, and that a slot's pointers do.
  /// Null stands for any other memory.
  DenseMap<Value *, Value *> Slots, Pointees;
  /// The same for each field of a record of captured variables.
  DenseMap<std::pair<Value *, int64_t>, Value *> Fields;
  /// The team's variables, and those that the parallel region may have written.
  SmallPtrSet<Value *, 16> Shared, Written;
  /// Those that an earlier region may have written.
  SmallPtrSet<Value *, 16> Stale;
  bool SawCritical = false;
};
} // namespace

static StringRef getCalledName(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? Call->getCalledOperand()->getName() : "";
}

/// Flang declares its math functions without attributes.
static bool isMathCall(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && isUndefinedMath(*Callee) &&
         none_of(Call->args(),
                 [](Value *V) { return V->getType()->isPointerTy(); });
}

Value *TeamWalk::getSlot(Value *V) const {
  return Slots.lookup(getUnderlyingObject(V, /*MaxLookup=*/0));
}

/// Whether \p V is null, or a descriptor of nothing.
static bool isNullAddress(Value *V) {
  if (V->getType()->isStructTy() && V->getType()->getStructNumElements())
    V = FindInsertedValue(V, 0);
  return isa_and_present<ConstantPointerNull>(V);
}

/// A slot that has once pointed to other memory may still do so.
void TeamWalk::hold(Value *Slot, Value *Pointee) {
  if (!Slot)
    return;
  auto [Known, IsNew] = Pointees.try_emplace(Slot, Pointee);
  if (!IsNew && Known->second)
    Known->second = Pointee;
}

/// Follows addresses through records and descriptors.
void TeamWalk::track(Instruction &I) {
  int64_t Offset = 0;
  Value *Address = getLoadStorePointerOperand(&I);
  Value *Base = Address ? GetPointerBaseWithConstantOffset(Address, Offset,
                                                           I.getDataLayout())
                        : nullptr;
  auto MayPoint = [](Value *V) {
    return V->getType()->isPointerTy() || V->getType()->isStructTy();
  };
  Value *Slot = nullptr;
  if (isa<AllocaInst>(I) || getCalledName(I) == "malloc") {
    Slot = &I;
  } else if (isa<LoadInst>(I) && MayPoint(&I) && getSlot(Base)) {
    Slot = isa<Argument>(Base) ? Fields.lookup({getSlot(Base), Offset})
                               : Pointees.lookup(getSlot(Base));
  } else if (auto *Insert = dyn_cast<InsertValueInst>(&I)) {
    // A descriptor's first field is the address of its data.
    Slot = getSlot(I.getOperand(Insert->getIndices()[0] == 0 ? 1 : 0));
  } else if (isa<StoreInst>(I) && MayPoint(I.getOperand(0))) {
    Fields[{getSlot(Base), Offset}] = getSlot(I.getOperand(0));
    if (!isNullAddress(I.getOperand(0)))
      hold(getSlot(Base), getSlot(I.getOperand(0)));
  } else if (auto *Copy = dyn_cast<MemTransferInst>(&I)) {
    Value *From = getSlot(Copy->getSource());
    if (!From || Pointees.contains(From))
      hold(getSlot(Copy->getDest()), Pointees.lookup(From));
  }
  if (Slot)
    Slots[&I] = Slot;
}

/// The outlined part that \p Call runs, if any. Its last parameter is a record.
Function *TeamWalk::enter(CallBase &Call, bool &InParallel) {
  std::optional<OutlinedRegion> Region = OutlinedRegion::match(Call);
  Function *Part = Region ? Region->Body : Call.getCalledFunction();
  if (!Part || Part->isDeclaration() || !Part->hasOneUse() ||
      !Part->getName().contains("..omp_par"))
    return nullptr;
  bool StartsThreads = Region && !Region->IsLoop;
  if (StartsThreads && !InParallel)
    Stale = Written;
  InParallel |= StartsThreads;
  if (!Part->arg_empty()) {
    Value *Record = getSlot(Region ? *Region->Record : *(Call.arg_end() - 1));
    Slots[Part->arg_end() - 1] =
        StartsThreads ? Fields.lookup({Record, 0}) : Record;
  }
  return Part;
}

/// Without atomics or locks, no thread sees another's write before the end.
bool TeamWalk::isHazardInParallel(Instruction &I) {
  if (isa<LoadInst>(I) && Stale.contains(getSlot(I.getOperand(0))))
    return true;
  SawCritical |= getCalledName(I) == "__kmpc_critical";
  if (!I.mayWriteToMemory() && !I.isAtomic())
    return false;
  unsigned First = isa<StoreInst>(I) ? 1 : 0;
  unsigned End = isa<MemIntrinsic>(I) ? 1 : I.getNumOperands();
  for (unsigned Index = First; Index != End; ++Index) {
    Value *Slot = getSlot(I.getOperand(Index));
    // A callee may get the variable through a descriptor.
    Value *Data = Slot && isa<CallBase>(I) && !isa<IntrinsicInst>(I)
                      ? Pointees.lookup(Slot)
                      : nullptr;
    for (Value *Target : {Slot, Data}) {
      if (!Shared.contains(Target))
        continue;
      if ((I.isAtomic() && !I.use_empty()) || SawCritical ||
          Stale.contains(Target))
        return true;
      Written.insert(Target);
    }
  }
  return false;
}

bool TeamWalk::isHazardOutside(Instruction &I) const {
  StringRef Name = getCalledName(I);
  if (I.isLifetimeStartOrEnd() || Name.starts_with("llvm.stack") ||
      Name.starts_with("omp_get_") || Name == "malloc" || Name == "free" ||
      Name.starts_with("__kmpc_target_") ||
      Name == "__kmpc_global_thread_num" ||
      Name == "__kmpc_reduction_get_fixed_buffer")
    return false;
  if (I.mayReadOrWriteMemory() && any_of(I.operands(), [&](Value *V) {
        return Written.contains(getSlot(V));
      }))
    return true;
  if (!IsSPMD)
    return false;
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return !getSlot(Store->getPointerOperand());
  if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
    return !getSlot(Fill->getDest());
  // These write what their first argument describes, as for `firstprivate`.
  if (Name == "_FortranAAssign" || Name == "_FortranADestroy" ||
      Name.starts_with("_FortranAInitialize")) {
    Value *Slot = getSlot(I.getOperand(0));
    return !Slot || (Pointees.contains(Slot) && !Pointees.lookup(Slot));
  }
  return I.mayWriteToMemory() && !isMathCall(I);
}

Instruction *TeamWalk::findHazard(Function &F, bool InParallel) {
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block) {
      // In SPMD mode a reduction ends its construct, and leaves the result with
      // thread 0, which is where the reduction across teams looks for it.
      if (IsSPMD && getCalledName(I).ends_with("_reduce_nowait_v2"))
        return nullptr;
      track(I);
      if (!InParallel && Slots.lookup(&I) == &I)
        Shared.insert(&I);
      bool PartInParallel = InParallel;
      auto *Call = dyn_cast<CallBase>(&I);
      if (Function *Part = Call ? enter(*Call, PartInParallel) : nullptr) {
        if (Instruction *Hazard = findHazard(*Part, PartInParallel))
          return Hazard;
      } else if (InParallel ? isHazardInParallel(I) : isHazardOutside(I)) {
        return &I;
      }
    }
  return nullptr;
}

/// Whether \p F leads to a loop that is shared among both teams and threads.
static bool reachesCompositeLoop(Function &F,
                                 SmallPtrSetImpl<Function *> &Seen) {
  if (F.getName().starts_with("__kmpc_"))
    return F.getName().starts_with("__kmpc_distribute_for_static_loop");
  if (!Seen.insert(&F).second)
    return false;
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operands())
      if (auto *Next = dyn_cast<Function>(Operand);
          Next && reachesCompositeLoop(*Next, Seen))
        return true;
  return false;
}

/// Whether \p Kernel has a part that flang outlined. Clang's modes are right.
static bool hasOutlinedPart(const Function &Kernel) {
  std::string Prefix = (Kernel.getName() + "..omp_par").str();
  return Kernel.getParent()->getFunction(Prefix);
}

static bool needsOneThread(Function &Kernel, bool IsSPMD) {
  // In the link, the mode is settled. A team's main thread runs such a loop
  // alone, and the runtime takes its place in the block for its number.
  if (!awaitsOpenMPRuntime(*Kernel.getParent())) {
    SmallPtrSet<Function *, 16> Seen;
    return !IsSPMD && reachesCompositeLoop(Kernel, Seen);
  }
  if (!hasOutlinedPart(Kernel))
    return false;
  TeamWalk Walk(IsSPMD);
  Instruction *Hazard = Walk.findHazard(Kernel, /*InParallel=*/false);
  // In generic mode, a loop may lead back to a region.
  if (!Hazard && !IsSPMD)
    Hazard = Walk.findHazard(Kernel, /*InParallel=*/false);
  if (Hazard)
    reportWarning(*Hazard,
                  "each team of this target region gets one thread, since "
                  "flang would have every thread run the statements around a "
                  "parallel loop, on its own copy of the team's variables; for "
                  "speed, move those statements to a region of their own");
  return Hazard;
}

bool gpufix::limitOpenMPTeams(Module &M, const PassContext &) {
  // Fields of the configuration, with which a kernel's environment starts.
  constexpr unsigned Mode = 2, MinThreads = 3, MaxThreads = 4;
  if (!getVendor(M) || !M.getFunction("__kmpc_target_init"))
    return false;
  bool Changed = false;
  for (Function &Kernel : M) {
    GlobalVariable *Environment =
        M.getNamedGlobal((Kernel.getName() + "_kernel_environment").str());
    if (!Environment || !Environment->hasInitializer() ||
        Kernel.isDeclaration())
      continue;
    Constant *Settings = Environment->getInitializer();
    auto Read = [&](unsigned Field) {
      return dyn_cast_or_null<ConstantInt>(
          ConstantFoldExtractValueInstruction(Settings, {0, Field}));
    };
    if (!Read(Mode) || !Read(MinThreads) || !Read(MaxThreads))
      continue;
    bool IsSPMD = Read(Mode)->getZExtValue() & omp::OMP_TGT_EXEC_MODE_SPMD;
    if (Read(MaxThreads)->isOne() || !needsOneThread(Kernel, IsSPMD))
      continue;
    for (unsigned Field : {MinThreads, MaxThreads})
      Settings = ConstantFoldInsertValueInstruction(
          Settings, ConstantInt::get(Read(Field)->getType(), 1), {0, Field});
    Environment->setInitializer(Settings);
    // LLVM's optimizer writes the environment again from this.
    Kernel.addFnAttr("omp_target_thread_limit", "1");
    Changed = true;
  }
  return Changed;
}
