//===- Launch.cpp - Lower the launch marker to the runtime ----------------===//
//
// The drivers take an array with the address of each argument:
//
//   %s = call i32 (ptr, ptr, ...) @__gpufix_launch(ptr %k, ptr %c, %T %view)
//     =>  store %T %view, ptr %argument          ; slots in the entry block
//         store ptr %argument, ptr %parameters
//         %s = call i32 @gpufix_launch(ptr %k, ptr %c, ptr %parameters)
//
// The launch copies those bytes before it returns, so nothing is registered,
// and one set of slots serves every trip of a loop. An argument marked
// "gpufix.indirect" is read while the kernel runs: its slot is registered, the
// kernel gets the device's address of it, and the launch waits for the stream.
//
// Legal when every argument has a fixed size.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Markers.h"
#include "Passes/Passes.h"
#include "Support/Diagnostics.h"
#include "Target/GPUTarget.h"
#include "Transforms/Cleanup.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace gpufix;

static constexpr StringLiteral IndirectAttr = "gpufix.indirect";
static constexpr unsigned FirstArgument = 2;
/// The module may get its data layout later, and the device has its own.
static constexpr Align MinCopyAlign = Align::Constant<16>();

static Type *getPassedType(const CallBase &Call, unsigned ArgNo) {
  return Call.isByValArgument(ArgNo) ? Call.getParamByValType(ArgNo)
                                     : Call.getArgOperand(ArgNo)->getType();
}

static Refusal whyNotLowered(const CallBase &Call) {
  if (Call.isMustTailCall())
    return "a musttail call hides its arguments; make it a plain call";
  for (unsigned ArgNo : seq(FirstArgument, Call.arg_size()))
    if (Type *Ty = getPassedType(Call, ArgNo);
        !Ty->isSized() || Ty->isScalableTy())
      return "kernel argument " + std::to_string(ArgNo - FirstArgument) +
             " has type " + describe(*Ty) + ", which has no fixed size";
  return std::nullopt;
}

namespace {
class LaunchLowering {
public:
  explicit LaunchLowering(CallInst &Call) : Call(Call), B(&Call) {}
  void run();

private:
  /// A copy that the kernel reads in place.
  struct Indirect {
    Value *Copy;
    Value *Bytes;
    /// The kernel's argument: the device's address of Copy.
    Value *Argument;
  };

  Value *addSlot(Type *Ty, Align A, const Twine &Name);
  Value *spill(Value *V, Align A);
  Value *emitArgument(unsigned ArgNo);
  Value *emitRuntimeCall(StringRef Name, ArrayRef<Value *> Operands);
  void ifSucceeds(Value *Result, function_ref<void()> Next);
  void emitLaunchWith(ArrayRef<Indirect> Unregistered);

  CallInst &Call;
  IRBuilder<> B;
  SmallVector<AllocaInst *, 8> Slots;
  SmallVector<Indirect, 2> Indirects;
  SmallVector<Value *, 3> LaunchOperands;
  /// The first failure, when there are several calls.
  AllocaInst *Status = nullptr;
};
} // namespace

Value *LaunchLowering::addSlot(Type *Ty, Align A, const Twine &Name) {
  A = std::max(A, Call.getDataLayout().getPrefTypeAlign(Ty));
  AllocaInst *Slot =
      Slots.emplace_back(createSlot(*Call.getFunction(), Ty, A, Name));
  B.CreateLifetimeStart(Slot);
  return B.CreateAddrSpaceCast(Slot, B.getPtrTy());
}

Value *LaunchLowering::spill(Value *V, Align A) {
  // A store of an i1 leaves seven bits open, and the kernel may load them.
  if (V->getType()->isIntegerTy())
    V = B.CreateZExt(V, B.getIntNTy(Call.getDataLayout().getTypeAllocSizeInBits(
                            V->getType())));
  Value *Slot = addSlot(V->getType(), A, "launch.argument");
  B.CreateStore(V, Slot);
  return Slot;
}

/// Gives the address of the bytes that the driver is to pass.
Value *LaunchLowering::emitArgument(unsigned ArgNo) {
  Value *Operand = Call.getArgOperand(ArgNo);
  bool IsByVal = Call.isByValArgument(ArgNo);
  if (!Call.getAttributes().hasParamAttr(ArgNo, IndirectAttr))
    return IsByVal ? B.CreateAddrSpaceCast(Operand, B.getPtrTy())
                   : spill(Operand, Align());

  Type *Ty = getPassedType(Call, ArgNo);
  Value *Bytes = emitSizeOf(B, Ty);
  Value *Copy = nullptr;
  if (IsByVal) {
    Align Stated = Call.getParamAlign(ArgNo).valueOrOne();
    Copy = addSlot(Ty, std::max(Stated, MinCopyAlign), "launch.copy");
    B.CreateMemCpy(Copy, MinCopyAlign, Operand, Stated, Bytes);
  } else {
    Copy = spill(Operand, MinCopyAlign);
  }
  Value *Argument = addSlot(B.getPtrTy(), Align(), "launch.address");
  Indirects.push_back({Copy, Bytes, Argument});
  return Argument;
}

Value *LaunchLowering::emitRuntimeCall(StringRef Name,
                                       ArrayRef<Value *> Operands) {
  auto Types = map_to_vector(Operands, std::mem_fn(&Value::getType));
  CallInst *Made = B.CreateCall(
      Call.getModule()->getOrInsertFunction(
          Name, FunctionType::get(B.getInt32Ty(), Types, /*isVarArg=*/false)),
      Operands);
  Made->setDoesNotThrow();
  return Made;
}

void LaunchLowering::ifSucceeds(Value *Result, function_ref<void()> Next) {
  B.CreateStore(Result, Status);
  emitIf(B, B.CreateIsNull(Result), Next);
}

void LaunchLowering::emitLaunchWith(ArrayRef<Indirect> Unregistered) {
  if (Unregistered.empty()) {
    // Unregistering waits only if it unpins, and the stack may be pinned
    // anyway.
    return ifSucceeds(emitRuntimeCall("gpufix_launch", LaunchOperands), [&] {
      auto *ConfigTy =
          StructType::get(ArrayType::get(B.getInt32Ty(), 10), B.getPtrTy());
      Value *Stream = B.CreateLoad(
          B.getPtrTy(), B.CreateStructGEP(ConfigTy, LaunchOperands[1], 1));
      B.CreateStore(emitRuntimeCall("gpufix_stream_synchronize", Stream),
                    Status);
    });
  }
  const Indirect &Next = Unregistered.front();
  Value *Registered = emitRuntimeCall("gpufix_host_register",
                                      {Next.Copy, Next.Bytes, B.getInt32(0)});
  ifSucceeds(Registered, [&] {
    ifSucceeds(emitRuntimeCall("gpufix_host_device_pointer",
                               {Next.Argument, Next.Copy, Next.Bytes}),
               [&] { emitLaunchWith(Unregistered.drop_front()); });
    Value *Released =
        emitRuntimeCall("gpufix_host_unregister", {Next.Copy, Next.Bytes});
    Value *SoFar = B.CreateLoad(B.getInt32Ty(), Status);
    B.CreateStore(B.CreateSelect(B.CreateIsNull(SoFar), Released, SoFar),
                  Status);
  });
}

void LaunchLowering::run() {
  Function &F = *Call.getFunction();
  unsigned Count = Call.arg_size() - FirstArgument;
  auto *ArrayTy = ArrayType::get(B.getPtrTy(), Count);
  Value *Parameters = Count ? addSlot(ArrayTy, Align(), "launch.parameters")
                            : ConstantPointerNull::get(B.getPtrTy());
  for (unsigned Index : seq(Count)) {
    Value *Address = emitArgument(FirstArgument + Index);
    B.CreateStore(Address,
                  B.CreateConstInBoundsGEP2_64(ArrayTy, Parameters, 0, Index));
  }
  for (unsigned ArgNo : seq(FirstArgument))
    LaunchOperands.push_back(
        B.CreateAddrSpaceCast(Call.getArgOperand(ArgNo), B.getPtrTy()));
  LaunchOperands.push_back(Parameters);

  Value *Result = nullptr;
  if (Indirects.empty()) {
    Result = emitRuntimeCall("gpufix_launch", LaunchOperands);
  } else {
    Status = createSlot(F, B.getInt32Ty(), Align(4), "launch.status");
    emitLaunchWith(Indirects);
    Result = B.CreateLoad(B.getInt32Ty(), Status);
  }
  for (AllocaInst *Slot : Slots)
    B.CreateLifetimeEnd(Slot);
  remarkDone(PassID::Launch, "Lowered", Call,
             "lowered a launch with " + Twine(Count) + " arguments, " +
                 Twine(Indirects.size()) + " of them registered");
  Result->takeName(&Call);
  replaceCall(Call, Result);
  if (Status) {
    DominatorTree DT(F);
    PromoteMemToReg(Status, DT);
  }
}

bool gpufix::lowerLaunches(Module &M, const PassContext &) {
  // In device code, gpufix-verify reports the marker.
  if (getVendor(M))
    return false;
  SmallVector<MarkerCall, 0> Calls = getMarkerCalls(M, PassID::Launch);
  Function *Prepared = nullptr;
  for (MarkerCall Marked : Calls) {
    if (Refusal Why = whyNotLowered(*Marked.Call)) {
      reportError(*Marked.Call,
                  "cannot lower " + describe(*Marked.Call) + ": " + *Why);
      replaceCall(*Marked.Call);
      continue;
    }
    if (Function *F = Marked.Call->getFunction(); F != Prepared)
      gatherStaticSlots(*(Prepared = F));
    LaunchLowering(dropUnwindEdge(*Marked.Call)).run();
  }
  return !Calls.empty();
}
