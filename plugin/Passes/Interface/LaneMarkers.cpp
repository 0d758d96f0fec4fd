//===- LaneMarkers.cpp - A thread's lane, and its subgroup's width --------===//
//
//   %size = call i32 @__gpufix_subgroup_size()  =>  32
//   %lane = call i32 @__gpufix_lane_id()
//     =>  %lane = call range(i32 0, 32) i32 @llvm.nvvm.read.ptx.sreg.laneid()
//
// Legal once each function has its width. The module then carries a check that
// llc is not given another.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Markers.h"
#include "Passes/Passes.h"
#include "Support/Compat.h"
#include "Support/Diagnostics.h"
#include "Target/AMDGPU.h"
#include "Target/ChipChecks.h"
#include "Transforms/Calls.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace gpufix;

static Value *emitLaneNumber(CallBase &Call, unsigned Width) {
  IRBuilder<> B(&Call);
  Value *Lane;
  if (getVendor(*Call.getModule()) == Vendor::NVIDIA)
    Lane = emitIntrinsic(B, Intrinsic::nvvm_read_ptx_sreg_laneid);
  else if (Width == 32)
    Lane = emitIntrinsic(B, Intrinsic::amdgcn_mbcnt_lo,
                         {B.getInt32(~0U), B.getInt32(0)});
  else
    Lane = amdgpu::emitLaneId(B);
  cast<CallBase>(Lane)->addRangeRetAttr(
      ConstantRange(APInt(32, 0), APInt(32, Width ? Width : 64)));
  Lane->takeName(&Call);
  return Lane;
}

bool gpufix::lowerLaneMarkers(Module &M, const PassContext &) {
  if (!getVendor(M))
    return false;
  bool Changed = false;
  FunctionSet Asking;
  for (auto [Call, Kind] : getMarkerCalls(M, PassID::Interface)) {
    // These are lowered after amdgpu-attributor has run.
    if (isSubgroupCollective(Kind) && getVendor(M) == Vendor::AMD) {
      amdgpu::promiseNoInputs(*Call->getCalledFunction());
      Changed = true;
    }
    if (Kind != Marker::LaneId && Kind != Marker::SubgroupSize)
      continue;
    Changed = true;
    Function &F = *Call->getFunction();
    unsigned Width = GPUTarget::get(F)->waveSize();
    if (getVendor(M) == Vendor::AMD)
      requireChipAndWaveSize(F);
    if (Kind == Marker::LaneId) {
      replaceCall(*Call, emitLaneNumber(*Call, Width));
      continue;
    }
    if (!Width)
      reportError(*Call, describe(*Call) + " needs the width of " +
                             GPUTarget::get(F)->chipName() +
                             "; name a chip that gpufix knows with arch=");
    Asking.insert(&F);
    CallInst &Plain = dropUnwindEdge(*Call);
    replaceAndRecursivelySimplify(&Plain,
                                  ConstantInt::get(Plain.getType(), Width));
    replaceCall(Plain);
  }
  // The code for the other width may have instructions that this one lacks, and
  // at -O0 nothing else removes it.
  for (Function *F : Asking)
    removeUnreachableBlocks(*F);
  return Changed;
}
