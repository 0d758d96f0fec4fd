//===- Lifetimes.cpp - Where a registered stack object ends ---------------===//
//
// A stack object ends at a return, at lifetime.end, at a stackrestore that pops
// it, and when an exception leaves the function. This file finds those places,
// or says why it cannot, and changes nothing.
//
//===----------------------------------------------------------------------===//

#include "Passes/DescriptorSize/Lifetimes.h"
#include "Analysis/ControlFlow.h"
#include "Analysis/Origins.h"
#include "Support/Compat.h"
#include "Transforms/Slots.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

/// With more objects than this, a static one is also released at the ends that
/// no registration of it reaches. There `held` is 0, and nothing happens.
static constexpr size_t MaxSearchedObjects = 64;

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

static bool returnsTwice(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->hasFnAttr(Attribute::ReturnsTwice);
}

/// Whether \p F can be left by a jump that the C library does not see.
static bool hasUnseenJump(Function &F) {
  for (StringRef Name : {"llvm.eh.sjlj.longjmp", "setcontext"}) {
    Function *Jump = F.getParent()->getFunction(Name);
    if (!Jump)
      continue;
    FunctionSet Reached = withCallees(&F);
    if (any_of(getCallsTo(*Jump), [&](CallBase *Call) {
          return Reached.contains(Call->getFunction());
        }))
      return true;
  }
  return false;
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

Refusal gpufix::whyUnsafeUnderJumps(Function &F, Value &Object) {
  if (hasUnseenJump(F))
    return "__builtin_longjmp or setcontext would skip the unregistration; use "
           "longjmp";
  if (isDynamicSlot(Object) && any_of(instructions(F), [&](Instruction &Jump) {
        return returnsTwice(Jump) &&
               canReach(Jump, [&](Instruction &I) { return &I == &Object; });
      }))
    return "a longjmp to this function's setjmp would free the object while it "
           "is "
           "registered; move it to a function of its own";
  return std::nullopt;
}

static bool isExit(Instruction &I) { return isa<ReturnInst, ResumeInst>(I); }

static void collectAfter(ArrayRef<Instruction *> Starts, InstructionTest Wanted,
                         InstructionSet &Found) {
  for (Instruction *Start : Starts)
    canReach(*Start, [&](Instruction &I) {
      if (Wanted(I))
        Found.insert(&I);
      return false;
    });
}

Landmarks::Landmarks(Function &F, const DominatorTree &DT) {
  for (Instruction &I : instructions(F)) {
    if (isExit(I))
      Exits.push_back(&I);
    if (returnsTwice(I))
      Jumps.push_back(&I);
    if (I.isLifetimeStartOrEnd())
      Markers[getMarkedSlot(I)].push_back(&I);

    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    bool IsRegister = Callee && Callee->getName() == "gpufix_host_register";
    if (!Callee ||
        (!IsRegister && Callee->getName() != "gpufix_host_unregister") ||
        Call->arg_size() < 2 ||
        !Call->getArgOperand(1)->getType()->isIntegerTy(64))
      continue;
    auto [Object, Offset] =
        splitOffset(*Call->getArgOperand(0), I.getDataLayout(), &DT);
    if (Offset == 0)
      (IsRegister ? Registers : Releases)[Object].push_back(&I);
  }
}

Lifetime gpufix::findLifetime(const StackRegistration &Registration,
                              const Landmarks &Marks, size_t Objects,
                              const DominatorTree &DT) {
  Lifetime Life;
  Life.Registration = &Registration;
  Value &Object = *Registration.Object;

  // Where the object may be registered: after these calls, and after a jump.
  SmallVector<Instruction *, 4> Starts(Registration.Calls.begin(),
                                       Registration.Calls.end());
  append_range(Starts, Marks.Jumps);
  auto KeepReached = [&](ArrayRef<Instruction *> Places, InstructionSet &Kept) {
    InstructionSet All(Places.begin(), Places.end());
    if (All.empty() || (Objects > MaxSearchedObjects && !isDynamicSlot(Object)))
      Kept = std::move(All);
    else
      collectAfter(
          Starts, [&](Instruction &I) { return All.contains(&I); }, Kept);
  };

  KeepReached(Marks.Exits, Life.Exits);
  // A jump out of the object's scope skips the end, but not the next start.
  Landmarks::List Ends = Marks.Markers.lookup(&Object);
  erase_if(Ends, [&](Instruction *I) {
    return Marks.Jumps.empty() && !isCallOf(*I, Intrinsic::lifetime_end);
  });
  KeepReached(Ends, Life.Ends);
  // If the program registers the object too, its releases may be for that. One
  // release too many is harmless: the runtime refuses it.
  SmallPtrSet<Instruction *, 4> Own(Registration.Calls.begin(),
                                    Registration.Calls.end());
  if (all_of(Marks.Registers.lookup(&Object),
             [&](Instruction *I) { return Own.contains(I); }))
    KeepReached(Marks.Releases.lookup(&Object), Life.OwnReleases);
  if (!isDynamicSlot(Object))
    return Life;

  auto &Slot = cast<AllocaInst>(Object);
  InstructionSet Restores;
  collectAfter(
      Starts,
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
