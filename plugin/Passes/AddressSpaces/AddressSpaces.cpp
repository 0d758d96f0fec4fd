//===- AddressSpaces.cpp - Prove which memory a generic pointer is in -----===//
//
// An access through a generic pointer must find its memory when it runs. LLVM
// infers the space within a function, but not for a pointer that is loaded,
// made from an integer, passed to a helper or returned by one.
//
//   %p = load ptr, ptr %context       %p = load ptr, ptr %context
//   store i32 0, ptr %p          =>   %g = addrspacecast %p to ptr addrspace(1)
//                                     store i32 0, ptr addrspace(1) %g
//
// Legal when all the pointer's sources, through every caller and callee, are in
// one space. A source of unknown space is global if it is computed from the
// launch's parameters alone, or if it cannot hold a window address; see
// WindowAddresses.h. InferAddressSpaces takes the space on to the accesses.
// Before OpenMP's runtime is linked, the proof is made on a model of the
// module; see RegionModel.cpp.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Analysis/OpenMPRegions.h"
#include "Analysis/Origins.h"
#include "Analysis/PointerUses.h"
#include "Passes/AddressSpaces/RegionModel.h"
#include "Passes/AddressSpaces/WindowAddresses.h"
#include "Passes/Passes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/InferAddressSpaces.h"

using namespace llvm;
using namespace gpufix;

/// The most values that one proof looks behind.
static constexpr unsigned MaxSteps = 256;

/// The kernel's by-value parameter that \p V is loaded from, if any.
static Argument *getLoadedParameter(Value &V) {
  auto *Load = dyn_cast<LoadInst>(&V);
  auto *Arg = Load ? dyn_cast<Argument>(&getObject(*Load->getPointerOperand()))
                   : nullptr;
  return Arg && isPassedByValue(*Arg) ? Arg : nullptr;
}

namespace {
class SpaceProver {
public:
  explicit SpaceProver(Module &M) : M(M) {}

  /// GenericSpace if there is no proof.
  unsigned getSpace(Value &Pointer);

private:
  unsigned getSpaceOfSource(Value &Source);
  bool isLaunchValue(Value &V);
  bool isComputedFromLaunch(Value &V);

  Module &M;
  DenseMap<Value *, unsigned> Spaces;
  DenseMap<Argument *, bool> AreWritten;
  std::optional<WindowAddresses> Windows;
};
} // namespace

/// Whether the host chose \p V.
bool SpaceProver::isLaunchValue(Value &V) {
  if (auto *Arg = dyn_cast<Argument>(&V))
    return isKernel(*Arg->getParent()) && !isPassedByValue(*Arg);
  Argument *Struct = getLoadedParameter(V);
  if (!Struct)
    return false;
  auto [Entry, IsNew] = AreWritten.try_emplace(Struct);
  if (IsNew)
    Entry->second = PointerUses(*Struct).whyWritten().has_value();
  return !Entry->second;
}

/// Whether \p I is a function of its operands, and takes no pointer apart.
static bool isArithmetic(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->doesNotAccessMemory() && Call->getType()->isIntegerTy();
  return isa<BinaryOperator, ZExtInst, SExtInst, TruncInst, IntToPtrInst,
             FreezeInst, ExtractValueInst, ExtractElementInst>(I);
}

bool SpaceProver::isComputedFromLaunch(Value &V) {
  SmallSetVector<Value *, 8> Terms;
  Terms.insert(&V);
  for (size_t Next = 0; Next != Terms.size(); ++Next) {
    Value &Term = *Terms[Next];
    // The launch may pass an offset into shared memory.
    if (Term.getType()->isPtrOrPtrVectorTy() &&
        Term.getType()->getPointerAddressSpace() > GlobalSpace)
      return false;
    if (isa<ConstantData, CmpInst>(Term) || isLaunchValue(Term))
      continue;
    auto *I = dyn_cast<Instruction>(&Term);
    if (!I || !isArithmetic(*I) || Terms.size() > MaxSteps)
      return false;
    auto *Call = dyn_cast<CallBase>(I);
    for (Value *Operand : Call ? Call->args() : I->operands())
      Terms.set_union(
          findSources(*Operand, {nullptr, nullptr, MaxSteps}).Objects);
  }
  return true;
}

unsigned SpaceProver::getSpaceOfSource(Value &Source) {
  if (!Source.getType()->isPointerTy())
    return GenericSpace;
  unsigned Space = Source.getType()->getPointerAddressSpace();
  bool IsVariable = isa<GlobalVariable>(Source);
  if (is_contained<unsigned>({GlobalSpace, SharedSpace, PrivateSpace}, Space) ||
      (Space == ConstantSpace && IsVariable))
    return Space;
  if (Space != GenericSpace)
    return GenericSpace;
  if (auto *Slot = dyn_cast<AllocaInst>(&Source))
    return Slot->getFunction()->isPresplitCoroutine() ? GenericSpace
                                                      : PrivateSpace;
  // Null counts as global, since no other space's cast is sure to keep it.
  if (IsVariable || isComputedFromLaunch(Source))
    return GlobalSpace;
  auto *I = dyn_cast<Instruction>(&Source);
  if (!I)
    return GenericSpace;
  if (!Windows)
    Windows.emplace(M);
  Refusal Why = Windows->whyMayHold(*I);
  if (Why)
    remarkMissed(PassID::AddressSpaces, "StaysGeneric", *I,
                 "a pointer stays generic: " + *Why);
  return Why ? GenericSpace : GlobalSpace;
}

unsigned SpaceProver::getSpace(Value &Pointer) {
  auto IsKnown = [&](Value &V) { return Spaces.contains(&V); };
  std::optional<unsigned> Common;
  for (Value *Source :
       findSources(Pointer, {IsKnown, nullptr, MaxSteps}).Objects) {
    if (isa<UndefValue>(Source))
      continue;
    auto [Entry, IsNew] = Spaces.try_emplace(Source);
    if (IsNew)
      Entry->second = getSpaceOfSource(*Source);
    Common =
        !Common || Common == Entry->second ? Entry->second : GenericSpace + 0U;
    if (Common == GenericSpace)
      break;
  }
  return Spaces[&Pointer] = Common.value_or(GenericSpace);
}

static bool isGenericPointer(const Value &V) {
  return V.getType()->isPointerTy() &&
         V.getType()->getPointerAddressSpace() == GenericSpace;
}

/// Whether \p Pointer is the base of a generic access in its own function.
static bool hasGenericAccess(Value &Pointer) {
  if (all_of(Pointer.users(), IsaPred<AddrSpaceCastInst>))
    return false;
  PointerUses Uses(Pointer, PointerUses::Scope::Function);
  return any_of(Uses.accesses(), [](const PointerAccess &Access) {
    return Access.IsDirect && Access.Kind != PointerAccess::Passed &&
           isGenericPointer(**Access.Operand);
  });
}

/// The generic pointers of \p F behind which LLVM does not look.
static SmallVector<Value *, 8> findOpaquePointers(Function &F,
                                                  bool IsModelled) {
  SmallVector<Value *, 8> Found;
  if (!isKernel(F) && (IsModelled ? F.hasLocalLinkage() : hasOnlyKnownCalls(F)))
    for (Argument &Arg : F.args())
      if (isGenericPointer(Arg) && !Arg.hasByValAttr())
        Found.push_back(&Arg);
  // Both back ends take the pointers in a by-value parameter for global.
  for (Instruction &I : instructions(F))
    if (isGenericPointer(I) &&
        isa<LoadInst, IntToPtrInst, CallInst, ExtractValueInst,
            ExtractElementInst, FreezeInst>(I) &&
        !getLoadedParameter(I))
      Found.push_back(&I);
  return Found;
}

/// Casts \p Pointer to \p Space and back, for all its users. Returns the first
/// cast.
static Value *stateSpace(Function &F, Value &Pointer, unsigned Space) {
  auto *I = dyn_cast<Instruction>(&Pointer);
  IRBuilder<> B(I ? I->getNextNode()
                  : &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *Specific = B.CreateAddrSpaceCast(&Pointer, B.getPtrTy(Space));
  Value *Generic = B.CreateAddrSpaceCast(Specific, Pointer.getType());
  Pointer.replaceUsesWithIf(Generic,
                            [&](Use &U) { return U.getUser() != Specific; });
  return Specific;
}

/// Gives the pointer itself back to the users that stayed generic.
static void removeRoundTrips(AddrSpaceCastInst &Specific) {
  for (User *U : make_early_inc_range(Specific.users()))
    if (auto *Back = dyn_cast<AddrSpaceCastInst>(U);
        Back && Back->getType() == Specific.getSrcTy()) {
      Back->replaceAllUsesWith(Specific.getPointerOperand());
      Back->eraseFromParent();
    }
  if (Specific.use_empty())
    Specific.eraseFromParent();
}

bool gpufix::proveAddressSpaces(Module &M, const PassContext &Ctx) {
  if (!getVendor(M) || !Ctx.isOptimizing() || hasErrors(M))
    return false;
  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Model =
      awaitsOpenMPRuntime(M) ? modelRegions(M, Copies) : nullptr;
  SpaceProver Prover(Model ? *Model : M);
  MapVector<Function *, SmallVector<std::pair<Value *, unsigned>, 4>> Proved;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    for (Value *Pointer : findOpaquePointers(F, Model != nullptr)) {
      if (!hasGenericAccess(*Pointer) || !Ctx.tunes(F))
        continue;
      unsigned Space = Prover.getSpace(Model ? *Copies[Pointer] : *Pointer);
      // llc has no store to constant memory, even for a path that never runs.
      if (Space != GenericSpace &&
          (Space != ConstantSpace || !PointerUses(*Pointer).whyWritten()))
        Proved[&F].emplace_back(Pointer, Space);
    }
  }
  for (auto &[F, Pointers] : Proved) {
    SmallVector<WeakVH, 4> Casts;
    for (auto [Pointer, Space] : Pointers)
      Casts.emplace_back(stateSpace(*F, *Pointer, Space));
    Ctx.analyses().run(InferAddressSpacesPass(GenericSpace), *F);
    for (Value *Cast : Casts)
      if (Cast)
        removeRoundTrips(cast<AddrSpaceCastInst>(*Cast));
    remarkDone(PassID::AddressSpaces, "KnownSpace", *F,
               "proved the address space of " + Twine(Pointers.size()) +
                   (Pointers.size() == 1 ? " pointer" : " pointers"));
  }
  return !Proved.empty();
}
