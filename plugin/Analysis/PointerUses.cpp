//===- PointerUses.cpp - Everything that is done with a pointer -----------===//

#include "Analysis/PointerUses.h"
#include "Analysis/ControlFlow.h"
#include "Analysis/Kernels.h"
#include "Analysis/KnownCalls.h"
#include "Analysis/Origins.h"
#include "Analysis/PointerSources.h"
#include "Analysis/SlotMemo.h"
#include "Analysis/TensorMaps.h"
#include "Support/Compat.h"
#include "Target/AMDGPU.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

/// How many slots deep an address is followed.
static constexpr unsigned MaxSlotDepth = 3;

static Function *getOwner(Value &V) {
  if (auto *Arg = dyn_cast<Argument>(&V))
    return Arg->getParent();
  auto *I = dyn_cast<Instruction>(&V);
  return I ? I->getFunction() : nullptr;
}

PointerUses::PointerUses(Value &Root, Scope Reach)
    : Root(Root), RootFunction(getOwner(Root)), Reach(Reach) {
  SlotMemo Memo;
  follow({&Root, 0, true});
  unsigned Budget = MaxUses;
  while (!Worklist.empty()) {
    Carrier C = Worklist.pop_back_val();
    for (Use &U : C.V->uses()) {
      if (Budget-- == 0) {
        IsTooLarge = true;
        IsWalking = false;
        return;
      }
      visit(U, C);
    }
    // The distance between two of the object's addresses holds no address.
    // Which differences those are is known once all the calls have been seen.
    if (Worklist.empty())
      for (Instruction *Difference : Differences)
        if (!comparesRootWithRoot(*Difference))
          follow({Difference, 0, false});
  }
  IsWalking = false;
}

void PointerUses::follow(Carrier C) {
  if (!Seen.insert({C.V, (C.Depth * 2) + (C.IsDirect ? 1 : 0)}).second)
    return;
  Worklist.push_back(C);
  if (C.Depth == 0)
    Addresses.insert(C.V);
}

void PointerUses::escape(Use &U) {
  if (!Escape)
    Escape = cast<Instruction>(U.getUser());
}

/// A variable's address is also used by constants.
void PointerUses::visitConstant(Constant &User, Carrier C) {
  if (!isa<GlobalValue>(User))
    return followThrough(
        User, C,
        isa<GEPOperator, AddrSpaceCastOperator, PtrToIntOperator>(User));
  if (!Escape && !User.getName().starts_with("llvm."))
    Escape = &User;
}

void PointerUses::visit(Use &U, Carrier C) {
  if (auto *User = dyn_cast<Constant>(U.getUser()))
    return visitConstant(*User, C);
  auto &I = *cast<Instruction>(U.getUser());
  switch (I.getOpcode()) {
  case Instruction::Load:
    visitAccess(U, C, PointerAccess::Read);
    if (C.Depth != 0)
      follow({&I, C.Depth - 1, false});
    return;
  case Instruction::Store:
    if (U.getOperandNo() == StoreInst::getPointerOperandIndex())
      return visitAccess(U, C, PointerAccess::Write);
    return visitSpill(I.getOperandUse(StoreInst::getPointerOperandIndex()), C);
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
    if (U.getOperandNo() == 0 && C.Depth == 0)
      return visitAccess(U, C, PointerAccess::Write);
    return escape(U);

  case Instruction::GetElementPtr:
    // As an index, an address still selects the object if the base is null.
    return followThrough(I, C, U.getOperandNo() == 0);
  case Instruction::Select:
    if (U.getOperandNo() != 0)
      followThrough(I, C);
    return;
  case Instruction::AddrSpaceCast:
  case Instruction::BitCast:
  case Instruction::Freeze:
  case Instruction::IntToPtr:
  case Instruction::PHI:
  case Instruction::PtrToInt:
    return followThrough(I, C);
  case Instruction::InsertValue:
    if (U.getOperandNo() == InsertValueInst::getInsertedValueOperandIndex())
      followField(I, C);
    return followThrough(I, C, false);
  case Instruction::ExtractValue:
    // A field whose value is known was dealt with where that was inserted.
    if (!getInsertedField(cast<ExtractValueInst>(I)))
      followThrough(I, C, false);
    return;
  case Instruction::InsertElement:
  case Instruction::ExtractElement:
  case Instruction::ShuffleVector:
    return followThrough(I, C, false);

  case Instruction::ICmp:
    if (C.Depth == 0)
      Comparisons.insert(&I);
    return;
  case Instruction::Sub:
    if (C.Depth != 0)
      return followThrough(I, C, false);
    Differences.insert(&I);
    return;

  case Instruction::Call:
  case Instruction::Invoke:
    return visitCall(cast<CallBase>(I), U, C);
  case Instruction::Ret:
    return visitReturn(cast<ReturnInst>(I), C);
  default:
    if (isa<BinaryOperator, CastInst>(I))
      return followThrough(I, C, false);
    return escape(U);
  }
}

/// Follows the extractvalues that are known to take C's value back out of the
/// aggregate that \p Insert put it in.
void PointerUses::followField(Instruction &Insert, Carrier C) {
  SmallSetVector<Value *, 8> Aggregates;
  Aggregates.insert(&Insert);
  for (size_t Next = 0; Next != Aggregates.size(); ++Next) {
    for (User *U : Aggregates[Next]->users()) {
      auto *Extract = dyn_cast<ExtractValueInst>(U);
      if (Extract && getInsertedField(*Extract) == C.V)
        followThrough(*Extract, C);
      else if (isa<InsertValueInst, ExtractValueInst>(U))
        Aggregates.insert(U);
    }
  }
}

void PointerUses::visitAccess(Use &U, Carrier C, PointerAccess::KindTy Kind) {
  if (C.Depth == 0)
    Accesses.push_back({&U, Kind, C.IsDirect});
  else if (Kind != PointerAccess::Write)
    Reloads.push_back(&U);
}

/// The value that \p C stands for is written to the memory at \p Destination.
void PointerUses::visitSpill(Use &Destination, Carrier C) {
  Spills.push_back(&Destination);
  if (std::optional<StoredOnce> Slot = StoredOnce::match(*Destination)) {
    for (LoadInst *Load : Slot->Loads) {
      Reloads.push_back(&Load->getOperandUse(0));
      followThrough(*Load, C);
    }
    return;
  }
  auto *Holder = dyn_cast<AllocaInst>(&getObject(*Destination));
  if (!Holder || C.Depth == MaxSlotDepth)
    return escape(Destination);
  follow({Holder, C.Depth + 1, false});
}

void PointerUses::visitCall(CallBase &Call, Use &U, Carrier C) {
  if (Call.isLifetimeStartOrEnd() && !getMarkedSlot(Call))
    return escape(U);
  if (Call.isLifetimeStartOrEnd() || Call.isDroppable())
    return;
  if (!Call.isArgOperand(&U))
    return escape(U);
  unsigned ArgNo = Call.getArgOperandNo(&U);

  if (auto *Mem = dyn_cast<MemIntrinsic>(&Call)) {
    if (!U->getType()->isPointerTy())
      return escape(U);
    if (&U == &Mem->getRawDestUse())
      return visitAccess(U, C, PointerAccess::Write);
    visitAccess(U, C, PointerAccess::Read);
    if (C.Depth != 0)
      visitSpill(Mem->getRawDestUse(), {C.V, C.Depth - 1, false});
    return;
  }
  if (isLaunchOperand(U)) {
    // Deeper than this, the address is itself an argument of the kernel.
    if (C.Depth > 1)
      return escape(U);
    if (C.Depth == 1)
      Reloads.push_back(&U);
    return Accesses.push_back({&U, PointerAccess::Read, C.Depth == 0});
  }
  if (C.Depth == 0 && isTensorMapOperand(U))
    return visitAccess(U, C, PointerAccess::TensorMap);

  if (C.Depth == 0 && U->getType()->isPointerTy() && isCopyToShared(Call))
    return visitAccess(
        U, C, isCopySource(U) ? PointerAccess::Read : PointerAccess::Write);
  if (amdgpu::isOpaque(Call) || (!RootFunction && amdgpu::isFirstLane(Call)))
    return followThrough(Call, C);

  Function *Callee = getVisibleCallee(Call);
  Argument *Arg =
      Callee && ArgNo < Callee->arg_size() ? Callee->getArg(ArgNo) : nullptr;
  if (C.Depth == 0 && Call.isByValArgument(ArgNo))
    return visitAccess(U, C, PointerAccess::Read);
  if (Arg && Reach == Scope::Callees)
    return enterCallee(Call, *Arg, C);
  if (C.Depth != 0 || !U->getType()->isPointerTy())
    return escape(U);
  if (Arg)
    return visitAccess(U, C, PointerAccess::Passed);

  if (isIntrinsicReturningPointerAliasingArgumentWithoutCapturing(
          &Call, /*MustPreserveNullness=*/false))
    return followThrough(Call, C);
  if (!Call.doesNotCapture(ArgNo) && !isMatrixAccess(Call))
    return escape(U);
  if (Call.onlyReadsMemory() || Call.onlyReadsMemory(ArgNo))
    return visitAccess(U, C, PointerAccess::Read);
  bool IsStore = isa<IntrinsicInst>(Call) &&
                 (Call.onlyWritesMemory() || Call.onlyWritesMemory(ArgNo));
  visitAccess(U, C, IsStore ? PointerAccess::Write : PointerAccess::MayWrite);
}

void PointerUses::enterCallee(CallBase &Call, Argument &Arg, Carrier C) {
  Use &Operand = Call.getArgOperandUse(Arg.getArgNo());
  // In another frame of its own function, the same alloca is another object.
  if (Arg.getParent() == RootFunction && isa<AllocaInst>(Root))
    return escape(Operand);
  if (C.Depth != 0)
    Reloads.push_back(&Operand);
  followThrough(Arg, C);
  if (!Calls.insert(&Call))
    return;
  Entered[Arg.getParent()].push_back(&Call);
  for (Carrier Result : Returned.lookup(Arg.getParent()))
    followThrough(Call, Result);
}

void PointerUses::visitReturn(ReturnInst &Ret, Carrier C) {
  if (Ret.getFunction() == RootFunction)
    return escape(Ret.getOperandUse(0));
  // A function that names the variable returns it to every caller.
  if (!RootFunction) {
    if (!hasOnlyKnownCalls(*Ret.getFunction()))
      return escape(Ret.getOperandUse(0));
    for (CallBase *Call : getCallsTo(*Ret.getFunction()))
      followThrough(*Call, C);
    return;
  }
  Returned[Ret.getFunction()].push_back(C);
  for (CallBase *Call : Entered[Ret.getFunction()])
    followThrough(*Call, C);
}

bool PointerUses::isOnlyRoot(Value &V) const {
  auto StopsAt = [&](Value &Object) {
    auto *Arg = dyn_cast<Argument>(&Object);
    return &Object == &Root || isa<CallBase>(Object) ||
           AreOnlyRoot.contains(&Object) ||
           (Arg &&
            (Arg->getParent() == RootFunction || !Addresses.contains(Arg)));
  };
  // A call that the walk did not enter does not involve the object at all,
  // unless that is a variable, which the callee can name.
  PointerSources Sources =
      findSources(V, {StopsAt, RootFunction ? &Entered : nullptr});
  bool IsOnlyRoot =
      !Sources.Objects.empty() && all_of(Sources.Objects, [&](Value *Object) {
        return Object == &Root || AreOnlyRoot.lookup(Object);
      });
  // A phi ignores an operand that is undefined or has no source.
  if (Value &Base = getObject(V); !IsWalking && !isa<Constant>(Base) &&
                                  !all_of(Sources.Objects, IsaPred<UndefValue>))
    AreOnlyRoot[&Base] = IsOnlyRoot;
  return IsOnlyRoot;
}

bool PointerUses::comparesRootWithRoot(Instruction &I) const {
  return all_of(I.operands(), [&](Value *Operand) {
    if (auto *Cast = dyn_cast<PtrToIntInst>(&lookThrough(*Operand)))
      Operand = Cast->getPointerOperand();
    return Operand->getType()->isPointerTy() && isOnlyRoot(*Operand);
  });
}

/// Whether both operands are offsets from one choice that is made only once.
static bool comparesWithinChoice(Instruction &Compare) {
  auto IsMadeOnce = [](Value &Object) {
    return isa<PHINode, SelectInst>(Object) &&
           !isInCycle(cast<Instruction>(Object));
  };
  if (!Compare.getOperand(0)->getType()->isPointerTy())
    return false;
  auto Objects = getObjects(*Compare.getOperand(0), IsMadeOnce);
  return Objects.size() == 1 && IsMadeOnce(*Objects[0]) &&
         Objects == getObjects(*Compare.getOperand(1), IsMadeOnce);
}

Instruction *PointerUses::findIdentityTest() const {
  for (Instruction *Compare : Comparisons) {
    bool IsNullCheck =
        Compare->getOperand(0)->getType()->isPointerTy() &&
        any_of(Compare->operands(), IsaPred<ConstantPointerNull>);
    if (!IsNullCheck && !comparesRootWithRoot(*Compare) &&
        !comparesWithinChoice(*Compare))
      return Compare;
  }
  return nullptr;
}

SmallSetVector<Instruction *, 8> PointerUses::getWritesAndMarkers() const {
  SmallSetVector<Instruction *, 8> Found;
  for (const PointerAccess &Access : accesses())
    if (Access.Kind == PointerAccess::Write)
      Found.insert(&Access.instruction());
  for (Value *Address : addresses())
    for (User *U : Address->users())
      if (auto *Lifetime = dyn_cast<LifetimeIntrinsic>(U))
        Found.insert(Lifetime);
  return Found;
}

Refusal PointerUses::whyEscapes() const {
  if (IsTooLarge)
    return "it has more than " + utostr(MaxUses) + " uses";
  if (Escape)
    return "its address escapes through " + describe(*Escape);
  return std::nullopt;
}

Refusal PointerUses::whyWritten(
    function_ref<bool(const PointerAccess &)> Ignored) const {
  for (const PointerAccess &Access : Accesses)
    if (Access.Kind != PointerAccess::Read &&
        Access.Kind != PointerAccess::TensorMap &&
        !(Ignored && Ignored(Access)))
      return describe(Access.instruction()) + " may write to it";
  return whyEscapes();
}

const PointerAccess *PointerUses::findWrite() const {
  const PointerAccess *Found = nullptr;
  for (const PointerAccess &Access : Accesses)
    if (Access.Kind == PointerAccess::Write && (!Found || Access.IsDirect))
      Found = &Access;
  return Found;
}

Instruction *PointerUses::findSureWrite() const {
  for (const PointerAccess &Access : Accesses) {
    Instruction &I = Access.instruction();
    if (Access.Kind == PointerAccess::Write &&
        isOnlyRoot(*Access.Operand->get()) &&
        (I.getParent()->isEntryBlock() || isKernel(*I.getFunction())))
      return &I;
  }
  return nullptr;
}

bool PointerUses::isUsedAsTensorMap() const {
  return any_of(Accesses, [](const PointerAccess &Access) {
    return Access.Kind == PointerAccess::TensorMap;
  });
}

bool PointerUses::isOnlyLoaded() const {
  return !whyEscapes() && Comparisons.empty() && Spills.empty() &&
         all_of(addresses().drop_front(), IsaPred<GetElementPtrInst>) &&
         all_of(Accesses, [](const PointerAccess &Access) {
           return isa<LoadInst, MemTransferInst>(Access.instruction());
         });
}
