//===- Origins.cpp - Where a value comes from -----------------------------===//

#include "Analysis/Origins.h"
#include "Analysis/SlotMemo.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace gpufix;

/// Also ends the walks in unreachable code, where a value may depend on itself.
static constexpr unsigned MaxOriginSteps = 64;
static constexpr unsigned MaxFoldDepth = 8;

std::optional<StoredOnce> StoredOnce::match(Value &Address) {
  Value *Slot = &Address;
  if (auto *Cast = dyn_cast<AddrSpaceCastInst>(Slot))
    Slot = Cast->getPointerOperand();
  if (!isa<AllocaInst>(Slot))
    return std::nullopt;

  StoredOnce Result;
  SmallVector<Value *, 2> Names = {Slot};
  while (!Names.empty()) {
    Value *Name = Names.pop_back_val();
    for (User *U : Name->users()) {
      auto *Load = dyn_cast<LoadInst>(U);
      auto *Store = dyn_cast<StoreInst>(U);
      if (Load && Load->isSimple())
        Result.Loads.push_back(Load);
      else if (Store && Store->isSimple() && !Result.Store &&
               Store->getValueOperand() != Name)
        Result.Store = Store;
      else if (isa<AddrSpaceCastInst>(U))
        Names.push_back(U);
      else if (!isa<LifetimeIntrinsic>(U))
        return std::nullopt;
    }
  }
  if (!Result.Store || any_of(Result.Loads, [&](LoadInst *Load) {
        return Load->getType() != Result.Store->getValueOperand()->getType();
      }))
    return std::nullopt;
  return Result;
}

Value *gpufix::getInsertedField(ExtractValueInst &Extract) {
  if (Extract.getType()->isAggregateType())
    return nullptr;
  ArrayRef<unsigned> Field = Extract.getIndices();
  auto *Insert = dyn_cast<InsertValueInst>(Extract.getAggregateOperand());
  for (unsigned Step = 0; Insert && Step != MaxOriginSteps; ++Step) {
    if (Insert->getIndices() == Field)
      return Insert->getInsertedValueOperand();
    if (Insert->getIndices() == Field.take_front(Insert->getNumIndices()))
      return nullptr;
    Insert = dyn_cast<InsertValueInst>(Insert->getAggregateOperand());
  }
  return nullptr;
}

static Value *lookThroughOnce(Value &V, const DominatorTree *DT) {
  if (auto *Load = dyn_cast<LoadInst>(&V)) {
    StoreInst *Store = SlotMemo::findOnlyStore(*Load->getPointerOperand());
    if (Store && (!DT || DT->dominates(Store, Load)))
      return Store->getValueOperand();
    return nullptr;
  }
  auto *Extract = dyn_cast<ExtractValueInst>(&V);
  return Extract ? getInsertedField(*Extract) : nullptr;
}

Value &gpufix::lookThrough(Value &V, const DominatorTree *DT) {
  Value *Current = &V;
  for (unsigned Step = 0; Step != MaxOriginSteps; ++Step) {
    Value *Earlier = lookThroughOnce(*Current, DT);
    if (!Earlier)
      break;
    Current = Earlier;
  }
  return *Current;
}

static Constant *fold(Value &V, const DataLayout &DL, unsigned Depth) {
  Value &Origin = lookThrough(V);
  if (auto *C = dyn_cast<Constant>(&Origin))
    return ConstantFoldConstant(C, DL);
  if (Depth == MaxFoldDepth ||
      !isa<BinaryOperator, CastInst, GetElementPtrInst>(Origin))
    return nullptr;
  auto &I = cast<Instruction>(Origin);
  SmallVector<Constant *, 2> Operands;
  for (Value *Operand : I.operands())
    if (!Operands.emplace_back(fold(*Operand, DL, Depth + 1)))
      return nullptr;
  return ConstantFoldInstOperands(&I, Operands, DL);
}

std::optional<int64_t> gpufix::getConstant(Value &V, const DataLayout &DL) {
  auto *Int = dyn_cast_or_null<ConstantInt>(fold(V, DL, 0));
  return Int ? Int->getValue().trySExtValue() : std::nullopt;
}

Value &gpufix::getObject(Value &Pointer, const DominatorTree *DT) {
  Value *Current = &Pointer;
  for (unsigned Step = 0; Step != MaxOriginSteps; ++Step) {
    Value *Earlier = &lookThrough(*Current, DT);
    if (isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator>(Earlier))
      Earlier = cast<Operator>(Earlier)->getOperand(0);
    if (Earlier == Current)
      break;
    Current = Earlier;
  }
  return *Current;
}

std::pair<Value *, int64_t> gpufix::splitOffset(Value &Pointer,
                                                const DataLayout &DL,
                                                const DominatorTree *DT) {
  Value *Base = &Pointer;
  APInt Total = APInt::getZero(64);
  for (unsigned Step = 0; Step != MaxOriginSteps; ++Step) {
    Base = &lookThrough(*Base, DT);
    APInt Offset = APInt::getZero(DL.getIndexTypeSizeInBits(Base->getType()));
    auto *GEP = dyn_cast<GEPOperator>(Base);
    if (GEP ? !GEP->accumulateConstantOffset(DL, Offset)
            : !isa<AddrSpaceCastOperator, BitCastOperator>(Base))
      break;
    Total += Offset.sextOrTrunc(64);
    Base = cast<Operator>(Base)->getOperand(0);
  }
  return {Base, Total.getSExtValue()};
}

SmallVector<Value *, 2>
gpufix::getObjects(Value &Pointer, function_ref<bool(Value &)> StopsAt) {
  SmallVector<Value *, 2> Objects;
  SmallPtrSet<Value *, 8> Seen;
  SmallVector<Value *, 8> Worklist = {&Pointer};
  while (!Worklist.empty()) {
    Value &Next = *Worklist.pop_back_val();
    Value *Object = &getObject(Next);
    if (isa<ConstantPointerNull>(Object))
      Object = lookThrough(Next).stripPointerCasts();
    if (isa<UndefValue>(Object) || !Seen.insert(Object).second)
      continue;
    bool GoesOn = !StopsAt || !StopsAt(*Object);
    if (auto *Phi = dyn_cast<PHINode>(Object); Phi && GoesOn)
      append_range(Worklist, Phi->incoming_values());
    else if (auto *Select = dyn_cast<SelectInst>(Object); Select && GoesOn)
      Worklist.append({Select->getTrueValue(), Select->getFalseValue()});
    else
      Objects.push_back(Object);
  }
  return Objects;
}

std::optional<SizeOf> SizeOf::match(Value &Bytes) {
  auto *Cast = dyn_cast<PtrToIntOperator>(&Bytes);
  auto *End = Cast ? dyn_cast<GEPOperator>(Cast->getPointerOperand()) : nullptr;
  if (!End || End->getNumIndices() != 1 ||
      !isa<ConstantPointerNull>(End->getPointerOperand()))
    return std::nullopt;
  return SizeOf{End->getSourceElementType(), End->getOperand(1)};
}
