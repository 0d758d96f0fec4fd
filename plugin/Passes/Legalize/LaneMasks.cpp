//===- LaneMasks.cpp - Ballots that are too narrow for the wave -----------===//
//
// 32 bits cannot hold the votes of 64 lanes, and llc aborts. That is an error,
// unless the function asks for the wave size: then it has code for each, and at
// -O0 the code for the other size is still there. It gets the low half:
//
//   ballot.i32(%c)  =>  trunc (ballot.i64(%c))
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/WaveSize.h"
#include "Passes/Passes.h"
#include "Support/Diagnostics.h"
#include "Target/GPUTarget.h"
#include "Transforms/Calls.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace gpufix;

static void widen(CallBase &Call) {
  IRBuilder<> B(&Call);
  Value *Wide = B.CreateCall(
      declareIntrinsic(Call.getModule(), Call.getIntrinsicID(), B.getInt64Ty()),
      Call.getIntrinsicID() == Intrinsic::amdgcn_ballot
          ? Call.getArgOperand(0)
          : B.CreateZExt(Call.getArgOperand(0), B.getInt64Ty()));
  replaceCall(Call, B.CreateTrunc(Wide, Call.getType()));
}

bool gpufix::legalizeLaneMasks(Module &M, const PassContext &) {
  if (getVendor(M) != Vendor::AMD)
    return false;
  SmallVector<CallBase *, 8> Narrow;
  // A ballot of a constant is how clang reads half of the active lanes.
  if (Function *Ballot = M.getFunction("llvm.amdgcn.ballot.i32"))
    copy_if(getCallsTo(*Ballot), std::back_inserter(Narrow),
            [](CallBase *Call) { return !isa<Constant>(Call->getOperand(0)); });
  if (Function *Inverse = M.getFunction("llvm.amdgcn.inverse.ballot.i32"))
    append_range(Narrow, getCallsTo(*Inverse));
  erase_if(Narrow, [](CallBase *Call) {
    return GPUTarget::get(*Call->getFunction())->waveSize() != 64;
  });
  for (CallBase *Call : Narrow) {
    if (asksForWaveSize(*Call->getFunction()))
      widen(*Call);
    else
      reportError(*Call, describe(*Call) +
                             " has a mask of 32 bits, but a wave has 64 lanes "
                             "here; use the form for i64");
  }
  return !Narrow.empty();
}
