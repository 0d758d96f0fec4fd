//===- Unregister.cpp - End stack registrations ---------------------------===//
//
// At each place where a stack object ends, as Lifetimes.cpp finds them:
//
//   while (held != 0) { gpufix_host_unregister(object, bytes); --held; }
//
// where `held` counts the registrations that succeeded, so that conditional and
// repeated ones come out even. The runtime waits for running kernels before it
// unpins anything. An alloca in a loop can have many instances alive at once;
// then each gets a record beside it, and the records form a list.
//
// A longjmp or a thread's exit runs none of that code. So the records lie in
// the frame, and from entry to exit a guard has the runtime release them when a
// jump leaves the frame. A jump to a setjmp of this very function leaves
// nothing: the object keeps its bytes to itself until it is released, which
// only a static slot, or one made before the setjmp, can do.
//
//===----------------------------------------------------------------------===//

#include "Passes/DescriptorSize/Unregister.h"
#include "Analysis/ControlFlow.h"
#include "Analysis/Origins.h"
#include "Support/Compat.h"
#include "Transforms/Calls.h"
#include "Transforms/Emit.h"
#include "Transforms/ShortBlocks.h"
#include "Transforms/Slots.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace gpufix;

/// The size of a gpufix_stack_guard.
static constexpr unsigned GuardWords = 6;

/// The instruction before which code must go to run before \p Exit.
static Instruction *getLastChance(Instruction &Exit) {
  CallInst *MustTail = Exit.getParent()->getTerminatingMustTailCall();
  return MustTail ? MustTail : &Exit;
}

static Constant *choosePersonality(Module &M) {
  // The inliner does not mix personalities, so prefer the module's own.
  for (Function &F : M)
    if (F.hasPersonalityFn() &&
        classifyEHPersonality(F.getPersonalityFn()) == EHPersonality::GNU_CXX)
      return F.getPersonalityFn();
  auto *Ty = FunctionType::get(Type::getInt32Ty(M.getContext()), true);
  return cast<Constant>(
      M.getOrInsertFunction(getEHPersonalityName(EHPersonality::GNU_C), Ty)
          .getCallee());
}

/// Makes every exception leave \p F through a resume.
static void catchUnwinding(Function &F) {
  if (F.doesNotThrow())
    return;
  auto Unwinds = [](Instruction &I) {
    auto *Call = dyn_cast<CallInst>(&I);
    return isa<LandingPadInst>(I) ||
           (Call && Call->mayThrow() && !Call->isMustTailCall() &&
            !Call->isInlineAsm() && !isa<IntrinsicInst>(Call));
  };
  SmallVector<Instruction *> Found(
      make_pointer_range(make_filter_range(instructions(F), Unwinds)));

  LLVMContext &Ctx = F.getContext();
  BasicBlock *Cleanup = nullptr;
  for (Instruction *I : Found) {
    // Otherwise the unwinder skips a pad whose clauses do not match.
    if (auto *Pad = dyn_cast<LandingPadInst>(I)) {
      Pad->setCleanup(true);
      continue;
    }
    if (!Cleanup) {
      if (!F.hasPersonalityFn())
        F.setPersonalityFn(choosePersonality(*F.getParent()));
      Type *Ty =
          StructType::get(PointerType::getUnqual(Ctx), Type::getInt32Ty(Ctx));
      for (BasicBlock &BB : F)
        if (BB.isLandingPad())
          Ty = BB.getLandingPadInst()->getType();
      Cleanup = BasicBlock::Create(Ctx, "unwind", &F);
      IRBuilder<> B(Cleanup);
      B.SetCurrentDebugLocation(I->getDebugLoc());
      LandingPadInst *Pad = B.CreateLandingPad(Ty, 0);
      Pad->setCleanup(true);
      B.CreateResume(Pad);
    }
    changeToInvokeAndSplitBasicBlock(cast<CallInst>(I), Cleanup);
  }
}

/// C++ can throw through C that was compiled without exceptions. LLVM would
/// remove a landing pad there, but the unwinder still calls the personality.
static void watchUnwinding(Function &F) {
  if (F.hasPersonalityFn())
    return;
  auto *Ty = FunctionType::get(Type::getInt32Ty(F.getContext()), true);
  F.setPersonalityFn(cast<Constant>(
      F.getParent()
          ->getOrInsertFunction("gpufix_stack_guard_personality", Ty)
          .getCallee()));
}

namespace {
/// The addresses of what is known about one instance of an object.
struct Record {
  Value *Object;
  Value *Bytes;
  Value *Held;
  /// Object and Bytes are no addresses, but the values themselves.
  bool IsFixed = false;
};

class Releaser {
public:
  Releaser(Function &F, SmallVectorImpl<AllocaInst *> &Variables)
      : F(F), B(F.getContext()), Variables(Variables),
        NodeTy(StructType::get(B.getPtrTy(), B.getInt64Ty(), B.getInt64Ty(),
                               B.getPtrTy())) {}

  void emit(const Lifetime &Life, ArrayRef<Instruction *> AllExits);

private:
  Value *createVariable(Type *Ty, const Twine &Name);
  void callRuntime(StringRef Name, Value *Operand);
  void enterGuard(Value *OnlyNode);
  Record getRecord(Value *Node);
  Value *getLink(Value *Node) { return B.CreateStructGEP(NodeTy, Node, 3); }
  Record createRecord(const Lifetime &Life, Value *OnlyNode);
  void release(const Record &Instance);
  void releaseDownTo(Value *Mark);

  Function &F;
  IRBuilder<> B;
  SmallVectorImpl<AllocaInst *> &Variables;
  /// gpufix_stack_object: a Record's three fields, and the node that was the
  /// head before.
  StructType *NodeTy;
  /// A gpufix_stack_guard, whose first field is the newest node.
  Value *Head = nullptr;
  /// The last of the static slots at the top of the entry block.
  Instruction *LastSlot = nullptr;
};
} // namespace

/// A variable that starts as zero, and ends up in registers.
Value *Releaser::createVariable(Type *Ty, const Twine &Name) {
  AllocaInst *Slot = createSlot(F, Ty, Align(8), Name);
  new StoreInst(Constant::getNullValue(Ty), Slot,
                std::next(LastSlot->getIterator()));
  return Variables.emplace_back(Slot);
}

Record Releaser::getRecord(Value *Node) {
  return {B.CreateStructGEP(NodeTy, Node, 0),
          B.CreateStructGEP(NodeTy, Node, 1),
          B.CreateStructGEP(NodeTy, Node, 2)};
}

/// B is in the entry block, after the guard's start.
Record Releaser::createRecord(const Lifetime &Life, Value *OnlyNode) {
  Value *Object = Life.Registration->Object;
  Value *Bytes = Life.Registration->Bytes;
  Record Instance = OnlyNode ? getRecord(OnlyNode) : Record();
  if (isDynamicSlot(*Object))
    B.SetInsertPoint(cast<Instruction>(isa<Instruction>(Bytes) ? Bytes : Object)
                         ->getNextNode());
  if (!OnlyNode) {
    Value *Node = B.CreateAlloca(NodeTy, nullptr, "registered");
    B.CreateStore(B.CreateLoad(B.getPtrTy(), Head), getLink(Node));
    Instance = getRecord(Node);
    B.CreateStore(B.getInt64(0), Instance.Held);
    B.CreateStore(Node, Head);
  }
  auto Describe = [&] {
    B.CreateStore(B.CreateAddrSpaceCast(Object, B.getPtrTy()), Instance.Object);
    B.CreateStore(Bytes, Instance.Bytes);
  };
  Describe();
  if (!isDynamicSlot(*Object))
    return {B.CreateAddrSpaceCast(Object, B.getPtrTy()), Bytes, Instance.Held,
            /*IsFixed=*/true};
  if (OnlyNode) {
    // The function's own copy, which needs no loads.
    Instance.Object = createVariable(B.getPtrTy(), "registered");
    Instance.Bytes = createVariable(B.getInt64Ty(), "registered.bytes");
    Describe();
  }
  return Instance;
}

void Releaser::callRuntime(StringRef Name, Value *Operand) {
  B.CreateCall(
       F.getParent()->getOrInsertFunction(Name, B.getVoidTy(), B.getPtrTy()),
       Operand)
      ->setDoesNotThrow();
}

/// Each guard is entered before the earlier ones, and left after them.
void Releaser::enterGuard(Value *OnlyNode) {
  if (!LastSlot)
    LastSlot = F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()->getPrevNode();
  B.SetInsertPoint(LastSlot->getNextNode());
  Head = B.CreateAddrSpaceCast(Head, B.getPtrTy());
  Value *Null = ConstantPointerNull::get(B.getPtrTy());
  if (OnlyNode)
    B.CreateStore(Constant::getNullValue(NodeTy), OnlyNode);
  B.CreateStore(OnlyNode ? B.CreateAddrSpaceCast(OnlyNode, B.getPtrTy()) : Null,
                Head);
  callRuntime("gpufix_stack_guard_enter", Head);
}

void Releaser::release(const Record &Instance) {
  FunctionCallee Unregister = F.getParent()->getOrInsertFunction(
      "gpufix_host_unregister", B.getInt32Ty(), B.getPtrTy(), B.getInt64Ty());
  Value *Held = nullptr;
  emitWhile(
      B, "unregister",
      [&] {
        Held = B.CreateLoad(B.getInt64Ty(), Instance.Held);
        return B.CreateIsNotNull(Held);
      },
      [&] {
        Value *Object = Instance.Object, *Bytes = Instance.Bytes;
        if (!Instance.IsFixed) {
          Object = B.CreateLoad(B.getPtrTy(), Object);
          Bytes = B.CreateLoad(B.getInt64Ty(), Bytes);
        }
        B.CreateCall(Unregister, {Object, Bytes})->setDoesNotThrow();
        B.CreateStore(B.CreateSub(Held, B.getInt64(1)), Instance.Held);
      });
}

void Releaser::releaseDownTo(Value *Mark) {
  Value *Node = nullptr;
  emitWhile(
      B, "pop",
      [&] {
        Node = B.CreateLoad(B.getPtrTy(), Head);
        return B.CreateICmpNE(Node, Mark);
      },
      [&] {
        release(getRecord(Node));
        B.CreateStore(B.CreateLoad(B.getPtrTy(), getLink(Node)), Head);
      });
}

void Releaser::emit(const Lifetime &Life, ArrayRef<Instruction *> AllExits) {
  Head = createSlot(F, ArrayType::get(B.getPtrTy(), GuardWords), Align(8),
                    "guard");
  Value *OnlyNode = Life.NeedsList
                        ? nullptr
                        : createSlot(F, NodeTy, Align(8), "registered.node");
  enterGuard(OnlyNode);
  Record Instance = createRecord(Life, OnlyNode);
  auto Count = [&](Intrinsic::ID Operation, Value *By) {
    Value *Held = B.CreateLoad(B.getInt64Ty(), Instance.Held);
    B.CreateStore(B.CreateBinaryIntrinsic(Operation, Held, By), Instance.Held);
  };
  for (CallInst *Call : Life.Registration->Calls) {
    B.SetInsertPoint(Call->getNextNode());
    Count(Intrinsic::uadd_sat,
          B.CreateZExt(B.CreateIsNull(Call), B.getInt64Ty()));
  }
  for (Instruction *Call : Life.OwnReleases) {
    B.SetInsertPoint(Call);
    Value *IsWhole =
        B.CreateICmpEQ(Call->getOperand(1), Life.Registration->Bytes);
    Count(Intrinsic::usub_sat, B.CreateZExt(IsWhole, B.getInt64Ty()));
  }
  for (Instruction *End : Life.Ends) {
    B.SetInsertPoint(End);
    release(Instance);
  }

  // Pops what came after Save, or everything.
  auto Pop = [&](Instruction *Before, Instruction *Save) {
    Value *Mark = ConstantPointerNull::get(B.getPtrTy());
    if (Save && Life.NeedsList)
      Mark = IRBuilder<>(Save).CreateLoad(B.getPtrTy(), Head);
    B.SetInsertPoint(Before);
    Life.NeedsList ? releaseDownTo(Mark) : release(Instance);
  };
  for (auto [Restore, Save] : Life.Restores)
    Pop(Restore, Save);
  for (Instruction *Exit : Life.Exits)
    Pop(getLastChance(*Exit), nullptr);
  for (Instruction *Exit : AllExits) {
    B.SetInsertPoint(getLastChance(*Exit));
    callRuntime("gpufix_stack_guard_leave", Head);
  }
}

/// In the frame of a caller that calls setjmp, a jump would not run the guards.
static void keepOwnFrame(Function &F) {
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
  for (CallBase *Call : getCallsTo(F))
    Call->removeFnAttr(Attribute::AlwaysInline);
  // Any call may now read the records.
  for (Instruction &I : instructions(F))
    dropTailMarker(I);
  // ASan moves a frame's slots off the thread's stack, unless it has assembly.
  if (F.hasFnAttribute(Attribute::SanitizeAddress)) {
    IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false), "", "",
                                /*hasSideEffects=*/true));
  }
}

void gpufix::unregisterAtExits(Function &F,
                               ArrayRef<StackRegistration> Registrations) {
  gatherStaticSlots(F);
  catchUnwinding(F);
  watchUnwinding(F);
  keepOwnFrame(F);

  DominatorTree DT(F);
  Landmarks Marks(F, DT);
  SmallVector<Lifetime, 2> Lifetimes;
  SmallVector<Instruction *, 8> Ends;
  for (const StackRegistration &Registration : Registrations) {
    Lifetimes.push_back(
        findLifetime(Registration, Marks, Registrations.size(), DT));
    append_range(Ends, Lifetimes.back().Ends);
  }

  SmallVector<AllocaInst *, 8> Variables;
  {
    ShortBlocks Pieces(Ends);
    Releaser Emitter(F, Variables);
    for (const Lifetime &Life : Lifetimes)
      Emitter.emit(Life, Marks.Exits);
  }
  gatherStaticSlots(F);
  // Without its markers, a slot shares its bytes with no other.
  if (!Marks.Jumps.empty())
    for (const StackRegistration &Registration : Registrations)
      for (Instruction *Marker : Marks.Markers.lookup(Registration.Object))
        Marker->eraseFromParent();
  DT.recalculate(F);
  PromoteMemToReg(Variables, DT);
}
