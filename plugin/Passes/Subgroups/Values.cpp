//===- Values.cpp - Move and combine the values of lanes ------------------===//

#include "Passes/Subgroups/Subgroups.h"

using namespace llvm;
using namespace gpufix;

Value *gpufix::mapWords(IRBuilderBase &B, Value *V,
                        function_ref<Value *(Value *)> Move) {
  Type *Ty = V->getType();
  if (Ty->getPrimitiveSizeInBits() == 32)
    return B.CreateBitCast(Move(B.CreateBitCast(V, B.getInt32Ty())), Ty);
  auto *PairTy = FixedVectorType::get(B.getInt32Ty(), 2);
  Value *Pair = B.CreateBitCast(V, PairTy);
  Value *Moved = PoisonValue::get(PairTy);
  for (uint64_t Index : {0, 1})
    Moved = B.CreateInsertElement(
        Moved, Move(B.CreateExtractElement(Pair, Index)), Index);
  return B.CreateBitCast(Moved, Ty);
}

Value *gpufix::emitCombine(IRBuilderBase &B, Marker Kind, Value *LHS,
                           Value *RHS) {
  bool IsFloat = LHS->getType()->isFloatingPointTy();
  if (Kind == Marker::ReduceAdd)
    return IsFloat ? B.CreateFAdd(LHS, RHS) : B.CreateAdd(LHS, RHS);
  if (Kind == Marker::ReduceMin)
    return B.CreateBinaryIntrinsic(
        IsFloat ? Intrinsic::minnum : Intrinsic::smin, LHS, RHS);
  return B.CreateBinaryIntrinsic(IsFloat ? Intrinsic::maxnum : Intrinsic::smax,
                                 LHS, RHS);
}

Constant *gpufix::getIdentity(Marker Kind, Type *Ty) {
  if (Ty->isFloatingPointTy())
    return Kind == Marker::ReduceAdd ? ConstantFP::getNegativeZero(Ty)
                                     : ConstantFP::getQNaN(Ty);
  unsigned Bits = Ty->getIntegerBitWidth();
  if (Kind == Marker::ReduceAdd)
    return ConstantInt::get(Ty, 0);
  return ConstantInt::get(Ty, Kind == Marker::ReduceMin
                                  ? APInt::getSignedMaxValue(Bits)
                                  : APInt::getSignedMinValue(Bits));
}
