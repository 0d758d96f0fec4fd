//===- Failures.cpp - Tell the host why a kernel stops --------------------===//
//
// A trap alone does not say which check failed, and a GPU's memory cannot be
// read after one. So each call of gpufix.fail first sends its text to the host:
//
//   NVPTX:   call void @__assertfail(ptr %cause, ptr %file, i32 %line, ...)
//            call void @llvm.trap()
//   AMDGPU:  call void @gpufix.fail.send(ptr %cause, ptr %file, i32 %line)
//
// The latter has its own copy of ockl's way to the host, flattened into a leaf
// that needs no stack. Where there is no such way, a bare trap is left.
//
//===----------------------------------------------------------------------===//

#include "Passes/Libcalls/Services.h"
#include "Target/AMDGPU.h"
#include "Transforms/Failure.h"
#include "Transforms/Inline.h"
#include "Transforms/LibraryLink.h"
#include "Transforms/Simplify.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::prepareFailures(Module &M) {
  Function *Fail = M.getFunction(FailureName);
  if (!Fail || getVendor(M) != Vendor::AMD)
    return false;
  amdgpu::promiseOnlyHostcalls(*Fail);
  return true;
}

static void callDriver(CallBase &Call) {
  Module &M = *Call.getModule();
  IRBuilder<> B(&Call);
  SmallVector<Value *, 5> Operands(Call.args());
  Operands.push_back(getFailureText(M, ""));
  Operands.push_back(ConstantInt::get(B.getIntPtrTy(M.getDataLayout()), 1));
  auto *Ty = FunctionType::get(
      B.getVoidTy(), map_to_vector(Operands, std::mem_fn(&Value::getType)),
      /*isVarArg=*/false);
  B.CreateCall(M.getOrInsertFunction("__assertfail", Ty), Operands);
}

/// Older releases of ockl are partly unoptimized, which would cost a frame.
static void flatten(Function &Sender, const FunctionSet &Linked, Analyses &AM) {
  for (Function *F : Linked) {
    F->removeFnAttr(Attribute::OptimizeNone);
    F->removeFnAttr(Attribute::NoInline);
  }
  // The simulator takes over at this function, so it is left for llc to inline.
  auto IsEntry = [](Function *F) {
    return F->getName().contains("__ockl_hostcall_internal");
  };
  SmallVector<Function *, 2> Left(make_filter_range(Linked, IsEntry));
  for (Function *F : Linked)
    if (!is_contained(Left, F))
      inlineCalls(*F, [](CallBase &) { return true; });
  for (Function *F : Left) {
    splitSlots(*F, AM);
    F->addFnAttr(Attribute::AlwaysInline);
    amdgpu::promiseOnlyHostcalls(*F);
  }
  Sender.addFnAttr(Attribute::NoInline);
  amdgpu::promiseOnlyHostcalls(Sender);
}

static Function &createSender(Function &User, const PassContext &Ctx) {
  const FunctionSet None;
  LibraryLink Link(DeviceLibrary(DeviceLibrary::Routines), User, Ctx.Opts,
                   None);
  std::string Name = cantFail(Link.declare("fail")).getName().str();
  cantFail(Link.link(Ctx.analyses()));
  Function &Sender = *User.getParent()->getFunction(Name);
  Sender.setName(FailureName + ".send");
  SmallVector<CallBase *, 1> Calls;
  for (Instruction &I : instructions(Sender))
    if (isa<CallBase>(I) && !isa<IntrinsicInst>(I))
      Calls.push_back(cast<CallBase>(&I));
  FunctionSet Linked = linkOcklFor(Calls, Ctx);
  flatten(Sender, Linked, Ctx.analyses());
  return Sender;
}

bool gpufix::lowerFailures(Module &M, const PassContext &Ctx) {
  Function *Fail = M.getFunction(FailureName);
  if (!Fail || !isNeeded(*Fail))
    return false;
  SmallVector<CallBase *, 8> Calls = getCallsTo(*Fail);
  // OpenMP's host side has no buffer for ockl.
  if (getVendor(M) == Vendor::AMD && !M.getModuleFlag("openmp-device") &&
      !whyNoOckl(M, Ctx.Opts)) {
    Function &Sender = createSender(*Calls[0]->getFunction(), Ctx);
    Fail->replaceAllUsesWith(&Sender);
    Fail->eraseFromParent();
    allowAllInputs(&Sender, /*Except=*/amdgpu::HostcallPromises);
    return true;
  }
  for (CallBase *Call : Calls) {
    if (getVendor(M) == Vendor::NVIDIA)
      callDriver(*Call);
    else // Even a trap reads the queue's address, on gfx8.
      allowAllInputs(Call->getFunction(), /*Except=*/amdgpu::HostcallPromises);
  }
  trapAtFailures(M);
  return true;
}
