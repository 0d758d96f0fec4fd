//===- NVIDIA.cpp - Ballots, shuffles and reductions in a warp ------------===//
//
//   __gpufix_ballot(%p)          =>  vote.ballot.sync(%members, %p != 0)
//   __gpufix_shuffle_T(%v, %l)   =>  shfl.sync.idx, or .bfly for lane ^ d
//   __gpufix_reduce_OP_i32(%v)   =>  redux.sync.OP(%v, %members)
//
// Any other reduction takes five steps. After the step for the distance d, each
// lane holds the result of its block of 2d lanes. It gets that by reading some
// active lane of the sibling block of d lanes, if there is one.
//
// shfl gives garbage for a lane that is not active, so its result is used
// untested only where all 32 are.
//
//===----------------------------------------------------------------------===//

#include "Passes/Subgroups/Warps.h"
#include "Target/GPUTarget.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace gpufix;

static constexpr unsigned LastLane = WarpSize - 1;

static Value *emitShfl(IRBuilderBase &B, Intrinsic::ID Form, Value *Members,
                       Value *V, Value *Operand) {
  return mapWords(B, V, [&](Value *Word) {
    return emitIntrinsic(B, Form,
                         {Members, Word, Operand, B.getInt32(LastLane)});
  });
}

/// llc and ptxas may fuse a plain add with a product that feeds it. A lane
/// would then round its neighbour's product and not its own, and the sums would
/// differ.
static Value *emitWarpStep(IRBuilderBase &B, Marker Kind, Value *Own,
                           Value *Other) {
  Type *Ty = Own->getType();
  if (Kind != Marker::ReduceAdd || Ty->isIntegerTy())
    return emitCombine(B, Kind, Own, Other);
  DenormalMode Mode =
      B.GetInsertBlock()->getParent()->getDenormalMode(Ty->getFltSemantics());
  Intrinsic::ID ForFloat = Mode.Output == DenormalMode::PreserveSign
                               ? Intrinsic::nvvm_add_rn_ftz_f
                               : Intrinsic::nvvm_add_rn_f;
  return emitIntrinsic(B, Ty->isFloatTy() ? ForFloat : Intrinsic::nvvm_add_rn_d,
                       {Own, Other});
}

static Value *emitHasLane(IRBuilderBase &B, Value *Mask, Value *Lane) {
  return B.CreateIsNotNull(
      B.CreateAnd(B.CreateLShr(Mask, B.CreateAnd(Lane, LastLane)), 1));
}

static Value *emitWarpShuffle(IRBuilderBase &B, const Collective &C,
                              Value *Members, function_ref<Value *()> Active) {
  using namespace PatternMatch;
  Value *V = C.Call.getArgOperand(0), *Lane = C.Call.getArgOperand(1);
  Value *Distance = nullptr;
  Value *Read =
      match(Lane, m_c_Xor(m_Intrinsic<Intrinsic::nvvm_read_ptx_sreg_laneid>(),
                          m_Value(Distance)))
          ? emitShfl(B, Intrinsic::nvvm_shfl_sync_bfly_i32, Members, V,
                     Distance)
          : emitShfl(B, Intrinsic::nvvm_shfl_sync_idx_i32, Members, V, Lane);
  if (C.Lanes == Attendance::All)
    return Read;
  return B.CreateSelect(emitHasLane(B, Active(), Lane), Read,
                        Constant::getNullValue(V->getType()));
}

/// The first lane of the block of \p Distance lanes next to \p Lane's.
static Value *emitSiblingStart(IRBuilderBase &B, Value *Lane,
                               unsigned Distance) {
  return B.CreateAnd(B.CreateXor(Lane, Distance), WarpSize - Distance);
}

/// A sibling has an active lane if its first is. shfl itself compares that lane
/// with the last, and gives a lane its own value if it is past it.
static Value *reduceLeadingLanes(IRBuilderBase &B, Marker Kind, Value *V,
                                 Value *Members, Value *Active) {
  Value *Last = B.CreateSub(B.CreateUnaryIntrinsic(Intrinsic::ctpop, Active),
                            B.getInt32(1), "last");
  Value *Lane = emitIntrinsic(B, Intrinsic::nvvm_read_ptx_sreg_laneid);
  for (unsigned Distance = 1; Distance != WarpSize; Distance *= 2) {
    Intrinsic::ID Form = Distance == 1 ? Intrinsic::nvvm_shfl_sync_bfly_i32p
                                       : Intrinsic::nvvm_shfl_sync_idx_i32p;
    Value *Operand =
        Distance == 1 ? B.getInt32(1) : emitSiblingStart(B, Lane, Distance);
    Value *Pair = nullptr;
    Value *Both = emitWarpStep(B, Kind, V, mapWords(B, V, [&](Value *Word) {
                                 Pair = emitIntrinsic(
                                     B, Form, {Members, Word, Operand, Last});
                                 return B.CreateExtractValue(Pair, 0);
                               }));
    V = Kind == Marker::ReduceAdd
            ? B.CreateSelect(B.CreateExtractValue(Pair, 1), Both, V)
            : Both;
  }
  return V;
}

static Value *reduceAnyLanes(IRBuilderBase &B, Marker Kind, Value *V,
                             Value *Members, Value *Active) {
  Value *Lane = emitIntrinsic(B, Intrinsic::nvvm_read_ptx_sreg_laneid);
  for (unsigned Distance = 1; Distance != WarpSize; Distance *= 2) {
    Value *Source = emitSiblingStart(B, Lane, Distance);
    Value *Sibling = B.CreateAnd(
        Active, B.CreateShl(B.getInt32((1U << Distance) - 1), Source));
    if (Distance != 1)
      Source = B.CreateSub(
          B.getInt32(LastLane),
          B.CreateBinaryIntrinsic(Intrinsic::ctlz, Sibling, B.getFalse()));
    Value *Both = emitWarpStep(
        B, Kind, V,
        emitShfl(B, Intrinsic::nvvm_shfl_sync_idx_i32, Members, V, Source));
    V = B.CreateSelect(B.CreateIsNotNull(Sibling), Both, V);
  }
  return V;
}

static Intrinsic::ID getRedux(Marker Kind) {
  if (Kind == Marker::ReduceAdd)
    return Intrinsic::nvvm_redux_sync_add;
  return Kind == Marker::ReduceMin ? Intrinsic::nvvm_redux_sync_min
                                   : Intrinsic::nvvm_redux_sync_max;
}

Value *gpufix::emitForNVIDIA(IRBuilderBase &B, const Collective &C,
                             Value *Members, function_ref<Value *()> Active) {
  Value *V = C.Call.getArgOperand(0);
  if (C.Kind == Marker::Ballot)
    return B.CreateZExt(emitVote(B, Members, B.CreateIsNotNull(V)),
                        B.getInt64Ty());
  if (C.Kind == Marker::Shuffle)
    return emitWarpShuffle(B, C, Members, Active);
  if (V->getType()->isIntegerTy(32) &&
      getCapabilities(*C.Call.getFunction()).has(nvptx::Redux))
    return emitIntrinsic(B, getRedux(C.Kind), {V, Members});
  if (C.Lanes == Attendance::Leading)
    return reduceLeadingLanes(B, C.Kind, V, Members, Active());
  if (C.Lanes == Attendance::Any)
    return reduceAnyLanes(B, C.Kind, V, Members, Active());
  for (unsigned Distance = 1; Distance != WarpSize; Distance *= 2)
    V = emitWarpStep(B, C.Kind, V,
                     emitShfl(B, Intrinsic::nvvm_shfl_sync_bfly_i32, Members, V,
                              B.getInt32(Distance)));
  return V;
}
