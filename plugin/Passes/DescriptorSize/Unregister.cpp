//===- Unregister.cpp - End stack registrations ---------------------------===//
//
// A stack object ends at a return, at lifetime.end, at a stackrestore that pops
// it, and when an exception leaves the function. At each of those:
//
//   while (held != 0) { gpufix_host_unregister(object, bytes); --held; }
//
// where `held` counts the registrations that succeeded, so that conditional and
// repeated ones come out even. The runtime waits for running kernels before it
// unpins anything. An alloca in a loop can have many instances alive at once;
// then each gets a record beside it, and the records form a list.
//
//===----------------------------------------------------------------------===//

#include "Passes/DescriptorSize/Unregister.h"
#include "Analysis/ControlFlow.h"
#include "Analysis/Origins.h"
#include "Support/Compat.h"
#include "Transforms/Cleanup.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;
using namespace gpufix;

static bool isCallOf(const Value &V, Intrinsic::ID ID) {
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  return Call && Call->getIntrinsicID() == ID;
}

/// The stacksave whose value \p Restore restores, or null.
static Instruction *getSave(Instruction &Restore, const DominatorTree &DT) {
  Value &Saved = lookThrough(*Restore.getOperand(0), &DT);
  return isCallOf(Saved, Intrinsic::stacksave) ? cast<Instruction>(&Saved)
                                               : nullptr;
}

Refusal gpufix::whyNotUnregistered(Function &F, Value &Object,
                                   const DominatorTree &DT) {
  if (F.isPresplitCoroutine())
    return "a coroutine's slots outlive its returns";
  if (F.hasPersonalityFn() &&
      isScopedEHPersonality(classifyEHPersonality(F.getPersonalityFn())))
    return "funclet-based exception handling is not supported";
  if (isDynamicSlot(Object) &&
      canReach(cast<Instruction>(Object), [&](Instruction &I) {
        return isCallOf(I, Intrinsic::stackrestore) && !getSave(I, DT);
      }))
    return "a stackrestore that may free it matches no single stacksave";
  return std::nullopt;
}

using InstructionSet = SmallSetVector<Instruction *, 8>;

static void collectAfter(ArrayRef<CallInst *> Calls, InstructionTest Wanted,
                         InstructionSet &Found) {
  for (CallInst *Call : Calls)
    canReach(*Call, [&](Instruction &I) {
      if (Wanted(I))
        Found.insert(&I);
      return false;
    });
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

/// Makes every exception after a registration leave \p F through a resume.
static void catchUnwinding(Function &F,
                           ArrayRef<StackRegistration> Registrations) {
  if (F.doesNotThrow())
    return;
  auto Unwinds = [](Instruction &I) {
    auto *Call = dyn_cast<CallInst>(&I);
    return isa<LandingPadInst>(I) ||
           (Call && Call->mayThrow() && !Call->isMustTailCall() &&
            !Call->isInlineAsm() && !isa<IntrinsicInst>(Call));
  };
  InstructionSet Found;
  for (const StackRegistration &Registration : Registrations)
    collectAfter(Registration.Calls, Unwinds, Found);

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

namespace {
/// Where one object ends. Found before any of them changes the function.
struct Lifetime {
  const StackRegistration *Registration;
  InstructionSet Exits;
  InstructionSet Ends;
  /// Calls by which the program unregisters the object itself.
  InstructionSet OwnReleases;
  /// The stackrestores that may pop it, each with its stacksave.
  SmallMapVector<Instruction *, Instruction *, 2> Restores;
  bool NeedsList = false;
};

/// The addresses of what is known about one instance of an object.
struct Record {
  Value *Object;
  Value *Bytes;
  Value *Held;
};
} // namespace

/// Whether \p I passes \p Object to the runtime's function \p Name.
static bool isRuntimeCall(Instruction &I, StringRef Name, Value &Object,
                          const DominatorTree &DT) {
  auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->getName() == Name && Call->arg_size() >= 2 &&
         Call->getArgOperand(1)->getType()->isIntegerTy(64) &&
         splitOffset(*Call->getArgOperand(0), I.getDataLayout(), &DT) ==
             std::pair<Value *, int64_t>(&Object, 0);
}

static Lifetime findLifetime(const StackRegistration &Registration,
                             const DominatorTree &DT) {
  Lifetime Life;
  Life.Registration = &Registration;
  Value &Object = *Registration.Object;
  collectAfter(
      Registration.Calls,
      [](Instruction &I) { return isa<ReturnInst, ResumeInst>(I); },
      Life.Exits);
  collectAfter(
      Registration.Calls,
      [&](Instruction &I) {
        return isCallOf(I, Intrinsic::lifetime_end) &&
               getMarkedSlot(I) == &Object;
      },
      Life.Ends);
  // If the program registers the object too, its releases may be for that. One
  // release too many is harmless: the runtime refuses it.
  if (none_of(instructions(*Registration.Calls.front()->getFunction()),
              [&](Instruction &I) {
                return isRuntimeCall(I, "gpufix_host_register", Object, DT) &&
                       !is_contained(Registration.Calls, &I);
              }))
    collectAfter(
        Registration.Calls,
        [&](Instruction &I) {
          return isRuntimeCall(I, "gpufix_host_unregister", Object, DT);
        },
        Life.OwnReleases);
  if (!isDynamicSlot(Object))
    return Life;

  auto &Slot = cast<AllocaInst>(Object);
  InstructionSet Restores;
  collectAfter(
      Registration.Calls,
      [](Instruction &I) { return isCallOf(I, Intrinsic::stackrestore); },
      Restores);
  for (Instruction *Restore : Restores)
    if (Instruction *Save = getSave(*Restore, DT); !DT.dominates(&Slot, Save))
      Life.Restores[Restore] = Save;
  // One record is enough if each of those restores is sure to pop the instance,
  // and one of them does before there is another.
  Life.NeedsList = canReach(
      Slot,
      [&](Instruction &I) {
        return &I == &Slot ||
               is_contained(make_second_range(Life.Restores), &I);
      },
      [&](Instruction &I) { return Life.Restores.contains(&I); });
  return Life;
}

namespace {
class Releaser {
public:
  Releaser(Function &F, SmallVectorImpl<AllocaInst *> &Variables)
      : F(F), B(F.getContext()), Variables(Variables),
        NodeTy(StructType::get(B.getPtrTy(), B.getInt64Ty(), B.getInt64Ty(),
                               B.getPtrTy())) {}

  void emit(const Lifetime &Life);

private:
  Value *createVariable(Type *Ty, const Twine &Name);
  Record getRecord(Value *Node);
  Value *getLink(Value *Node) { return B.CreateStructGEP(NodeTy, Node, 3); }
  Record createRecord(const Lifetime &Life);
  void release(const Record &Instance);
  void releaseDownTo(Value *Mark);

  Function &F;
  IRBuilder<> B;
  SmallVectorImpl<AllocaInst *> &Variables;
  /// A Record's three fields, and the node that was the head before.
  StructType *NodeTy;
  Value *Head = nullptr;
};
} // namespace

/// A variable that starts as zero, and ends up in registers.
Value *Releaser::createVariable(Type *Ty, const Twine &Name) {
  AllocaInst *Slot = createSlot(F, Ty, Align(8), Name);
  new StoreInst(Constant::getNullValue(Ty), Slot,
                std::next(Slot->getIterator()));
  return Variables.emplace_back(Slot);
}

Record Releaser::getRecord(Value *Node) {
  return {B.CreateStructGEP(NodeTy, Node, 0),
          B.CreateStructGEP(NodeTy, Node, 1),
          B.CreateStructGEP(NodeTy, Node, 2)};
}

Record Releaser::createRecord(const Lifetime &Life) {
  Value *Object = Life.Registration->Object;
  Value *Bytes = Life.Registration->Bytes;
  if (isDynamicSlot(*Object))
    B.SetInsertPoint(cast<Instruction>(isa<Instruction>(Bytes) ? Bytes : Object)
                         ->getNextNode());
  else
    B.SetInsertPoint(F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());

  Record Instance;
  if (Life.NeedsList) {
    Head = createVariable(B.getPtrTy(), "registered.head");
    Value *Node = B.CreateAlloca(NodeTy, nullptr, "registered");
    B.CreateStore(B.CreateLoad(B.getPtrTy(), Head), getLink(Node));
    B.CreateStore(Node, Head);
    Instance = getRecord(Node);
    B.CreateStore(B.getInt64(0), Instance.Held);
  } else {
    Instance = {createVariable(B.getPtrTy(), "registered"),
                createVariable(B.getInt64Ty(), "registered.bytes"),
                createVariable(B.getInt64Ty(), "held")};
  }
  B.CreateStore(B.CreateAddrSpaceCast(Object, B.getPtrTy()), Instance.Object);
  B.CreateStore(Bytes, Instance.Bytes);
  return Instance;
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
        Value *Object = B.CreateLoad(B.getPtrTy(), Instance.Object);
        Value *Bytes = B.CreateLoad(B.getInt64Ty(), Instance.Bytes);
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

void Releaser::emit(const Lifetime &Life) {
  Record Instance = createRecord(Life);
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
  for (Instruction *Exit : Life.Exits) {
    CallInst *MustTail = Exit->getParent()->getTerminatingMustTailCall();
    Pop(MustTail ? MustTail : Exit, nullptr);
  }
}

void gpufix::unregisterAtExits(Function &F,
                               ArrayRef<StackRegistration> Registrations) {
  gatherStaticSlots(F);
  catchUnwinding(F, Registrations);

  DominatorTree DT(F);
  SmallVector<Lifetime, 2> Lifetimes;
  for (const StackRegistration &Registration : Registrations)
    Lifetimes.push_back(findLifetime(Registration, DT));
  SmallVector<AllocaInst *, 8> Variables;
  for (const Lifetime &Life : Lifetimes) {
    Releaser(F, Variables).emit(Life);
    gatherStaticSlots(F);
  }
  DT.recalculate(F);
  PromoteMemToReg(Variables, DT);
}
