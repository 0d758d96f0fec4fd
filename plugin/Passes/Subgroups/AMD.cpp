//===- AMD.cpp - Ballots, shuffles and reductions on AMDGPU ---------------===//
//
// A shuffle becomes the cheapest move that reaches its lane:
//
//   shuffle(%v, %uniform)   =>  active(%uniform) ? readlane(%v, %uniform) : 0
//   shuffle(%v, lane ^ 1)   =>  update.dpp(%v, quad_perm:[1,0,3,2])
//   shuffle(%v, lane ^ 16)  =>  permlanex16(%v), or ds.swizzle(%v)
//   shuffle(%v, %lane)      =>  ds.bpermute(4 * %lane, %v)
//
// DPP and permlanex16 with bound_ctrl, ds_swizzle and ds_bpermute read 0 from
// an inactive lane, as the marker does. readlane and permlane64 read whatever
// its register holds.
//
// An inactive lane would not pass a partial result on. So unless enough is
// proved of the lanes, a reduction turns the others on, with the identity:
//
//   %all = set.inactive(%v, identity)
//   %all = op(%all, update.dpp(%all, ...))    ; for each level of the tree
//   strict.wwm(readlane(%all, last lane))
//
// llc runs all that leads to strict.wwm in every lane, back to set.inactive. So
// each operand of such code must be a constant or come through set.inactive.
//
//===----------------------------------------------------------------------===//

#include "Passes/Subgroups/AMD.h"
#include "Target/AMDGPU.h"
#include "Target/LaneMoves.h"
#include "Transforms/Emit.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace gpufix;

namespace {
class WaveBuilder {
public:
  WaveBuilder(IRBuilderBase &B, const Collective &C)
      : B(B), C(C), IsWhole(C.Lanes == Attendance::All),
        Moves(amdgpu::getLaneMoves(
            getCapabilities(*C.Call.getFunction()).chip())) {}

  Value *ballot(Value *Condition) {
    return B.CreateIntrinsic(B.getIntNTy(C.Width), Intrinsic::amdgcn_ballot,
                             {Condition});
  }
  Value *shuffleUniform(Value *V, Value *Lane);
  Value *shuffleXor(Value *V, unsigned Mask);
  Value *shuffleAny(Value *V, Value *Lane);
  Value *reduce(Value *V);

private:
  /// \p ID on each word of \p V, followed by \p Rest.
  Value *callOnWords(Intrinsic::ID ID, Value *V, ArrayRef<Value *> Rest = {});
  Value *hide(Value *V);
  Value *enterWholeWave(Value *V, Constant *ForInactive);
  Value *leaveWholeWave(Value *V);
  Value *moveByDPP(Value *V, unsigned Control, Constant *Missing = nullptr);
  Value *moveAcrossRows(Value *V, uint64_t Sources,
                        Constant *Missing = nullptr);
  Value *reduceLeading(Value *V, Constant *Missing);
  Value *swapHalves(Value *V);
  Value *gather(Value *V, Value *Address);
  Value *readEachLane(Value *V, Value *Lane, Value *IsWanted, Value *Otherwise);
  std::optional<unsigned> getControlForXor(unsigned Mask) const;

  IRBuilderBase &B;
  const Collective &C;
  bool IsWhole;
  amdgpu::LaneMoves Moves;
};
} // namespace

Value *WaveBuilder::callOnWords(Intrinsic::ID ID, Value *V,
                                ArrayRef<Value *> Rest) {
  return mapWords(B, V, [&](Value *Word) {
    SmallVector<Value *, 2> Operands = {Word};
    append_range(Operands, Rest);
    return B.CreateIntrinsic(B.getInt32Ty(), ID, Operands);
  });
}

/// \p V, as a value that LLVM knows nothing of and takes to differ among lanes.
Value *WaveBuilder::hide(Value *V) {
  return mapWords(B, V,
                  [&](Value *Word) { return amdgpu::emitOpaque(B, Word); });
}

/// LLVM takes the result for uniform if \p V is. So hide \p V, unless the
/// result goes straight to an instruction that LLVM takes to differ among
/// lanes.
Value *WaveBuilder::enterWholeWave(Value *V, Constant *ForInactive) {
  if (IsWhole)
    return V;
  Type *IntTy = B.getIntNTy(V->getType()->getScalarSizeInBits());
  APInt Bits =
      cast<ConstantInt>(B.CreateBitCast(ForInactive, IntTy))->getValue();
  unsigned Index = 0;
  return mapWords(B, V, [&](Value *Word) {
    return B.CreateBinaryIntrinsic(
        Intrinsic::amdgcn_set_inactive, Word,
        B.getInt(Bits.extractBits(32, 32 * Index++)));
  });
}

Value *WaveBuilder::leaveWholeWave(Value *V) {
  return IsWhole ? V : callOnWords(Intrinsic::amdgcn_strict_wwm, V);
}

/// An inactive lane gives 0, or else the word \p Missing.
Value *WaveBuilder::moveByDPP(Value *V, unsigned Control, Constant *Missing) {
  Value *All = B.getInt32(0xf);
  return mapWords(B, V, [&](Value *Word) {
    return B.CreateIntrinsic(
        B.getInt32Ty(), Intrinsic::amdgcn_update_dpp,
        {Missing ? Missing : PoisonValue::get(B.getInt32Ty()), Word,
         B.getInt32(Control), /*Rows=*/All, /*Banks=*/All,
         /*BoundControl=*/B.getInt1(!Missing)});
  });
}

/// Reads the other row of the same half. \p Sources has four bits for each
/// lane.
Value *WaveBuilder::moveAcrossRows(Value *V, uint64_t Sources,
                                   Constant *Missing) {
  return mapWords(B, V, [&](Value *Word) {
    return B.CreateIntrinsic(
        B.getInt32Ty(), Intrinsic::amdgcn_permlanex16,
        {Missing ? Missing : PoisonValue::get(B.getInt32Ty()), Word,
         B.getInt32(Lo_32(Sources)), B.getInt32(Hi_32(Sources)),
         /*FetchInactive=*/B.getFalse(),
         /*BoundControl=*/B.getInt1(!Missing)});
  });
}

/// The result is still to leave the whole wave.
Value *WaveBuilder::swapHalves(Value *V) {
  return callOnWords(Intrinsic::amdgcn_permlane64,
                     enterWholeWave(V, Constant::getNullValue(V->getType())));
}

Value *WaveBuilder::gather(Value *V, Value *Address) {
  return mapWords(B, V, [&](Value *Word) {
    return emitIntrinsic(B, Intrinsic::amdgcn_ds_bpermute, {Address, Word});
  });
}

Value *WaveBuilder::shuffleUniform(Value *V, Value *Lane) {
  Lane = B.CreateAnd(Lane, C.Width - 1);
  Value *Read = callOnWords(Intrinsic::amdgcn_readlane, V, Lane);
  auto *Known = dyn_cast<ConstantInt>(Lane);
  if (IsWhole || (C.Lanes == Attendance::Leading && Known && Known->isZero()))
    return Read;
  Value *Active = ballot(B.getTrue());
  Value *Bit = B.CreateLShr(Active, B.CreateZExt(Lane, Active->getType()));
  return B.CreateSelect(B.CreateIsNotNull(B.CreateAnd(Bit, 1)), Read,
                        Constant::getNullValue(V->getType()));
}

std::optional<unsigned> WaveBuilder::getControlForXor(unsigned Mask) const {
  if (Mask < 4)
    return amdgpu::QuadIdentity ^ (Mask * 0x55);
  if (Mask < 16 && Moves.HasRowXor)
    return amdgpu::RowXor | Mask;
  switch (Mask) {
  case 7:
    return amdgpu::HalfRowMirror;
  case 8:
    return amdgpu::RowRotateRight | 8;
  case 15:
    return amdgpu::RowMirror;
  default:
    return std::nullopt;
  }
}

/// llc folds a DPP move into its user. That goes wrong for an integer
/// subtraction or shift, whose reversed form moves the other operand. It also
/// does if the other operand is a constant, which llc may swap with the moved
/// one, or is uniform, which gfx1100 cannot encode. So that one must be hidden.
static bool canFoldDPPIntoUsers(const CallBase &Shuffle) {
  const Value *V = Shuffle.getArgOperand(0);
  return !isa<Constant>(V) && all_of(Shuffle.users(), [&](const User *U) {
    return U->getType()->isFloatingPointTy() &&
           cast<Instruction>(U)->isCommutative() &&
           (U->getOperand(0) == V || U->getOperand(1) == V);
  });
}

Value *WaveBuilder::shuffleXor(Value *V, unsigned Mask) {
  if (Mask == 0)
    return V;
  if (std::optional<unsigned> Control = getControlForXor(Mask)) {
    if (!canFoldDPPIntoUsers(C.Call))
      return hide(moveByDPP(V, *Control));
    Value *Hidden = hide(V);
    for (User *U : C.Call.users())
      U->replaceUsesOfWith(V, Hidden);
    return moveByDPP(Hidden, *Control);
  }
  if (Mask < 32 && Moves.HasRowXor)
    return moveAcrossRows(V, 0xfedcba9876543210 ^
                                 (Mask % 16 * 0x1111111111111111U));
  // The pattern has five bits each to and, or and xor the lane with.
  if (Mask < 32)
    return callOnWords(Intrinsic::amdgcn_ds_swizzle, V,
                       B.getInt32(31 | Mask << 10));
  if (Mask == 32 && Moves.SwapsHalves)
    return leaveWholeWave(swapHalves(IsWhole ? V : hide(V)));
  return shuffleAny(V, B.CreateXor(amdgpu::emitLaneId(B), Mask));
}

/// A loop with one trip for each \p Lane that is wanted.
Value *WaveBuilder::readEachLane(Value *V, Value *Lane, Value *IsWanted,
                                 Value *Otherwise) {
  Value *Wanting = ballot(IsWanted);
  BasicBlock *Before = B.GetInsertBlock();
  PHINode *Waiting = nullptr;
  PHINode *Result = nullptr;
  auto AnyWaits = [&] {
    Waiting = B.CreatePHI(Wanting->getType(), 2);
    Waiting->addIncoming(Wanting, Before);
    Result = B.CreatePHI(V->getType(), 2);
    Result->addIncoming(Otherwise, Before);
    return B.CreateIsNotNull(Waiting);
  };
  emitWhile(B, "shuffle", AnyWaits, [&] {
    Value *First = B.CreateTrunc(
        B.CreateBinaryIntrinsic(Intrinsic::cttz, Waiting, B.getTrue()),
        B.getInt32Ty());
    Value *From = callOnWords(Intrinsic::amdgcn_readlane, Lane, First);
    Value *IsServed = B.CreateICmpEQ(Lane, From);
    Result->addIncoming(
        B.CreateSelect(IsServed, shuffleUniform(V, From), Result),
        B.GetInsertBlock());
    Waiting->addIncoming(B.CreateAnd(Waiting, B.CreateNot(ballot(IsServed))),
                         B.GetInsertBlock());
  });
  return Result;
}

Value *WaveBuilder::shuffleAny(Value *V, Value *Lane) {
  Lane = B.CreateAnd(Lane, C.Width - 1);
  Value *Address = B.CreateShl(Lane, 2);
  // If an operand turned out to be uniform, LLVM would fold ds_bpermute as
  // though all lanes were active and in its reach.
  bool ReachesAll = C.Width == 32 || Moves.GathersAcrossHalves;
  if (!IsWhole)
    V = hide(V);
  if (!IsWhole || !ReachesAll)
    Address = hide(Address);
  Value *Near = gather(V, Address);
  if (ReachesAll)
    return Near;

  Value *IsFar =
      B.CreateICmpUGE(B.CreateXor(Lane, amdgpu::emitLaneId(B)), B.getInt32(32));
  if (!Moves.SwapsHalves)
    return readEachLane(V, Lane, IsFar, Near);
  Value *Swapped = swapHalves(V);
  Value *Far = gather(Swapped, enterWholeWave(Address, B.getInt32(0)));
  return B.CreateSelect(IsFar, leaveWholeWave(Far), Near);
}

/// For a wave of 32 whose first lanes are active. A group's first lane is then
/// active if any is, so it can carry the group's result.
Value *WaveBuilder::reduceLeading(Value *V, Constant *Missing) {
  V = hide(V);
  for (unsigned Mask : {1, 2, 4, 8})
    V = emitCombine(B, C.Kind, moveByDPP(V, *getControlForXor(Mask), Missing),
                    V);
  Value *OtherRow = moveAcrossRows(V, 0, Missing);
  // LLVM must not regroup the last move into a subtraction.
  return hide(emitCombine(B, C.Kind, moveByDPP(V, amdgpu::RowShare), OtherRow));
}

Value *WaveBuilder::reduce(Value *V) {
  Type *Ty = V->getType();
  Constant *Identity = getIdentity(C.Kind, Ty);
  bool IsPair = Ty->getScalarSizeInBits() == 64;
  if (C.Lanes != Attendance::Any && C.Width == 32 && Ty->isIntegerTy()) {
    if (IsWhole || Identity->isNullValue())
      return reduceLeading(V, nullptr);
    if (!IsPair)
      return reduceLeading(V, Identity);
  }

  // llc would quiet both operands of each minnum, so NaNs are left out first.
  Value *HasNumber = nullptr;
  if (Ty->isFloatingPointTy() && C.Kind != Marker::ReduceAdd) {
    Identity = ConstantFP::getInfinity(Ty, C.Kind == Marker::ReduceMax);
    Value *IsNumber = B.CreateFCmpORD(V, V);
    HasNumber = B.CreateIsNotNull(ballot(IsNumber));
    V = B.CreateSelect(IsNumber, V, Identity);
  }
  auto Combine = [&](Value *LHS, Value *RHS) {
    Value *Both = emitCombine(B, C.Kind, LHS, RHS);
    if (HasNumber)
      cast<Instruction>(Both)->setHasNoNaNs(true);
    return Both;
  };
  auto Read = [&](unsigned Lane) {
    return leaveWholeWave(
        callOnWords(Intrinsic::amdgcn_readlane, V, B.getInt32(Lane)));
  };

  // The first step folds a DPP move too, so it needs an opaque operand.
  V = enterWholeWave(IsPair || IsWhole ? hide(V) : V, Identity);
  // The lanes of a finished group agree, so a mirror does for xor 4 and xor 8.
  for (unsigned Mask : {1, 2, 7, 15})
    V = Combine(moveByDPP(V, *getControlForXor(Mask)), V);
  if (Moves.HasRowXor) {
    V = Combine(moveAcrossRows(V, 0), V);
  } else {
    for (unsigned Control : {amdgpu::RowBroadcast15, amdgpu::RowBroadcast31})
      V = Combine(moveByDPP(V, Control), V);
  }
  Value *Result = Read(C.Width - 1);
  if (Moves.HasRowXor && C.Width == 64)
    Result = Combine(Read(31), Result);
  return HasNumber ? B.CreateSelect(HasNumber, Result, ConstantFP::getQNaN(Ty))
                   : Result;
}

Value *gpufix::emitForAMD(IRBuilderBase &B, const Collective &C) {
  using namespace PatternMatch;
  WaveBuilder Wave(B, C);
  Value *V = C.Call.getArgOperand(0);
  if (C.Kind == Marker::Ballot)
    return B.CreateZExt(Wave.ballot(B.CreateIsNotNull(V)), B.getInt64Ty());
  if (C.Kind != Marker::Shuffle)
    return Wave.reduce(V);

  Value *Lane = C.Call.getArgOperand(1);
  if (C.HasUniformLane || isa<ConstantInt>(Lane))
    return Wave.shuffleUniform(V, Lane);
  Value *Own = nullptr;
  const APInt *Mask = nullptr;
  if (match(Lane, m_Xor(m_Value(Own), m_APInt(Mask))) &&
      amdgpu::isLaneId(*Own, C.Width))
    return Wave.shuffleXor(V, Mask->urem(C.Width));
  return Wave.shuffleAny(V, Lane);
}
