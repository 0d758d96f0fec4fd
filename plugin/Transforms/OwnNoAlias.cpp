//===- OwnNoAlias.cpp - Withdraw the input's noalias across barriers ------===//
//
// noalias tells LLVM that a barrier does not touch the pointer's memory, so it
// may keep a value in a register across one, or move an access past it. That is
// wrong if another thread uses the memory through the same parameter.
//
//   @k(ptr noalias %p) { load %p; barrier; store %p; ... }  =>  @k(ptr %p)
//
// Dropping the promise is always legal. It stays only on a proof: every use is
// in sight, and either none writes or no barrier separates two accesses. The
// same goes for the scopes that LLVM's inliner makes of a noalias. A helper's
// read after a barrier may also be of what another thread's caller writes.
//
//===----------------------------------------------------------------------===//

#include "Transforms/OwnNoAlias.h"
#include "Analysis/CallNesting.h"
#include "Analysis/Kernels.h"
#include "Analysis/PointerSources.h"
#include "Analysis/SlotMemo.h"
#include "Analysis/Synchronization.h"
#include "Support/Marks.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

/// The most parameters and results that a helper's pointer is traced through.
static constexpr unsigned MaxSteps = 64;
/// The deepest calls under a helper for which a proof is looked for. Each level
/// of a chain would read all those below it.
static constexpr unsigned MaxHelperDepth = 64;

bool gpufix::mayRead(const PointerAccess &Access) {
  return Access.Kind != PointerAccess::Write ||
         !isa<StoreInst, MemIntrinsic>(Access.instruction());
}

static bool isThreadsOwn(Value &Object) {
  if (auto *Arg = dyn_cast<Argument>(&Object))
    return Arg->hasStructRetAttr() || Arg->hasByValAttr() ||
           isPassedByValue(*Arg);
  auto *Slot = dyn_cast<AllocaInst>(&Object);
  return Slot && Slot->getAddressSpace() != SharedSpace;
}

/// The sources of \p Arg that another thread may have too.
static SmallVector<Value *, 4> getSharedSources(Argument &Arg) {
  SmallVector<Value *, 4> Objects =
      findSources(Arg, {isThreadsOwn, /*OnlyCalls=*/nullptr, MaxSteps})
          .Objects.takeVector();
  erase_if(Objects, [](Value *Object) { return isThreadsOwn(*Object); });
  return Objects;
}

/// Whether code in sight may write one of \p Arg's sources.
static bool mayCallerWrite(Argument &Arg) {
  return any_of(getSharedSources(Arg), [&](Value *Object) {
    if (auto *Outer = dyn_cast<Argument>(Object))
      return Outer != &Arg && PointerUses(*Outer).findWrite();
    auto *Variable = dyn_cast<GlobalVariable>(Object);
    return Variable ? !Variable->isConstant() : !isa<Constant>(Object);
  });
}

static bool isPlain(const Instruction &I) {
  return !I.isAtomic() && !I.isVolatile();
}

/// One of \p Accesses that LLVM may move, and that a synchronization separates
/// from another; null if there is none.
static Instruction *findSeparated(ArrayRef<Instruction *> Accesses,
                                  const SyncOrder &Order) {
  auto Follows = [&](Instruction *I) { return Order.canFollowSync(*I); };
  auto Precedes = [&](Instruction *I) { return Order.canPrecedeSync(*I); };
  if (none_of(Accesses, Follows) || none_of(Accesses, Precedes))
    return nullptr;
  const auto *Found = find_if(Accesses, [&](Instruction *I) {
    return isPlain(*I) && (Follows(I) || Precedes(I));
  });
  return Found == Accesses.end() ? nullptr : *Found;
}

/// As in `y[i] += x`, where no thread is likely to read another's element.
static bool isOneElement(const PointerUses &Uses) {
  auto *Address = dyn_cast<GEPOperator>(Uses.accesses().front().Operand->get());
  return Address && !Address->hasAllConstantIndices() &&
         all_of(Uses.accesses(), [&](const PointerAccess &Access) {
           return Access.Operand->get() == Address;
         });
}

/// A read that LLVM may move and that can follow a synchronization, or null.
static const PointerAccess *findLateRead(const PointerUses &Uses,
                                         const SyncOrder &Order) {
  const PointerAccess *Late = find_if(Uses.accesses(), [&](const auto &Access) {
    return mayRead(Access) && isPlain(Access.instruction()) &&
           Order.canFollowSync(Access.instruction());
  });
  return Late == Uses.accesses().end() ? nullptr : Late;
}

/// clang gives noalias to what an OpenMP region captures, unasked.
static bool isOpenMPRegion(const Function &F) {
  return F.getName().starts_with("__omp_offloading_") ||
         F.getName().contains("omp_outlined");
}

/// Whether the accesses in sight forbid noalias. If so, tells the user.
static bool reportConflict(Argument &Arg, const PointerUses &Uses,
                           const SyncOrder &Order) {
  SmallVector<Instruction *, 16> Accesses;
  bool IsWritten = false;
  for (const PointerAccess &Access : Uses.accesses()) {
    Accesses.push_back(&Access.instruction());
    IsWritten |= Access.Kind == PointerAccess::Write ||
                 Access.Kind == PointerAccess::MayWrite;
  }
  Instruction *Separated = IsWritten ? findSeparated(Accesses, Order) : nullptr;
  if (!Separated)
    return false;
  const PointerAccess *Late = findLateRead(Uses, Order);
  std::string Message =
      describe(Arg) + " of " + describe(*Arg.getParent()) +
      " is noalias (restrict), but it is written, and " +
      (Late ? "read here after a barrier, fence or atomic, so another "
              "thread's write could be missed"
            : "used on both sides of a barrier, fence or atomic") +
      "; gpufix ignores the noalias";
  if (Late && Uses.findWrite() && !isOneElement(Uses) &&
      !isOpenMPRegion(*Arg.getParent()))
    reportWarning(Late->instruction(), Message);
  else
    remarkDone(PassID::PointerAttrs, "Withdrawn",
               Late ? Late->instruction() : *Separated, Message);
  return true;
}

/// Whether a helper reads, after a synchronization, what its caller may write.
/// LLVM would move that read up to the call. If so, tells the user.
static bool reportLateRead(Argument &Arg, const PointerUses &Uses,
                           const SyncOrder &Order) {
  const PointerAccess *Late = findLateRead(Uses, Order);
  if (!Late || isKernel(*Arg.getParent()) || !mayCallerWrite(Arg))
    return false;
  remarkDone(PassID::PointerAttrs, "Withdrawn", Late->instruction(),
             describe(Arg) +
                 " is noalias (restrict), but a caller may write it, and it is "
                 "read here after a barrier, fence or atomic; gpufix ignores "
                 "the noalias");
  return true;
}

static void reportEscape(Argument &Arg, const PointerUses &Uses) {
  remarkDone(PassID::PointerAttrs, "Withdrawn", *Arg.getParent(),
             describe(Arg) + " is noalias (restrict), but " +
                 *Uses.whyEscapes() +
                 ", so it may be written across a barrier, fence or atomic; "
                 "gpufix ignores the noalias");
}

static void removeNoAlias(Argument &Arg) {
  Arg.removeAttr(Attribute::NoAlias);
  for (CallBase *Call : getCallsTo(*Arg.getParent()))
    if (Arg.getArgNo() < Call->arg_size())
      Call->removeParamAttr(Arg.getArgNo(), Attribute::NoAlias);
}

static bool withdrawFromParameter(Argument &Arg, const SyncOrder &Order) {
  Function &F = *Arg.getParent();
  PointerUses Uses(Arg);
  bool MayWrite = !Arg.onlyReadsMemory();
  if (!(MayWrite && reportConflict(Arg, Uses, Order)) &&
      !reportLateRead(Arg, Uses, Order)) {
    if (!MayWrite || !Uses.whyEscapes())
      return false;
    if (isKernel(F))
      Arg.addAttr(Attribute::get(F.getContext(), WasNoAliasAttr));
    else
      reportEscape(Arg, Uses);
  }
  removeNoAlias(Arg);
  return true;
}

namespace {
/// Which functions of a module reach a synchronization by direct calls.
class Synchronizers {
public:
  bool contains(Function &F);

  bool contains(Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? getVisibleCallee(*Call) : nullptr;
    return Callee ? contains(*Callee) : getSync(I) != Sync::None;
  }

private:
  std::optional<FunctionSet> Found;
};
} // namespace

bool Synchronizers::contains(Function &F) {
  if (Found)
    return Found->contains(&F);
  FunctionSet &All = Found.emplace();
  for (Function &Other : *F.getParent())
    if (any_of(instructions(Other),
               [](Instruction &I) { return getSync(I) != Sync::None; }))
      All.insert(&Other);
  for (size_t Next = 0; Next != All.size(); ++Next)
    for (CallBase *Call : getCallsTo(*All[Next]))
      if (Call->getCalledFunction())
        All.insert(Call->getFunction());
  return All.contains(&F);
}

/// Takes the scopes of written memory off the barriers that separate its uses.
static bool withdrawScopes(Function &F, Synchronizers &Syncing,
                           function_ref<const SyncOrder &()> GetOrder) {
  SmallVector<Instruction *, 4> Barriers;
  DenseMap<Metadata *, SmallVector<Instruction *, 4>> Members;
  for (Instruction &I : instructions(F)) {
    if (I.hasMetadata(LLVMContext::MD_noalias) && Syncing.contains(I))
      Barriers.push_back(&I);
    if (MDNode *Scopes = I.getMetadata(LLVMContext::MD_alias_scope))
      for (Metadata *Scope : Scopes->operands())
        Members[Scope].push_back(&I);
  }
  if (Barriers.empty())
    return false;
  SmallPtrSet<Metadata *, 4> Unsafe;
  for (const auto &[Scope, Accesses] : Members)
    if (any_of(Accesses, std::mem_fn(&Instruction::mayWriteToMemory)) &&
        findSeparated(Accesses, GetOrder()))
      Unsafe.insert(Scope);

  bool Changed = false;
  for (Instruction *Barrier : Barriers) {
    MDNode *Old = Barrier->getMetadata(LLVMContext::MD_noalias);
    SmallVector<Metadata *, 4> Kept(Old->operands());
    erase_if(Kept, [&](Metadata *Scope) { return Unsafe.contains(Scope); });
    if (Kept.size() == Old->getNumOperands())
      continue;
    remarkDone(
        PassID::PointerAttrs, "Withdrawn", *Barrier,
        describe(*Barrier) +
            " is marked as not touching memory that is written, and used "
            "on both sides of it; gpufix ignores the noalias");
    Barrier->setMetadata(LLVMContext::MD_noalias,
                         Kept.empty() ? nullptr
                                      : MDNode::get(F.getContext(), Kept));
    Changed = true;
  }
  return Changed;
}

static bool withdrawIn(Function &F, Synchronizers &Syncing,
                       CallNesting &Calls) {
  std::optional<SyncOrder> Order;
  auto GetOrder = [&]() -> const SyncOrder & {
    return Order ? *Order : Order.emplace(F);
  };
  bool Changed = withdrawScopes(F, Syncing, GetOrder);
  for (Argument &Arg : F.args()) {
    if (!Arg.hasNoAliasAttr() || getSharedSources(Arg).empty() ||
        (isKernel(F)
             ? Arg.onlyReadsMemory() || GetOrder().strongest() == Sync::None
             : !Syncing.contains(F)))
      continue;
    if (isKernel(F) || Calls.getDepth(F) <= MaxHelperDepth) {
      Changed |= withdrawFromParameter(Arg, GetOrder());
      continue;
    }
    remarkMissed(
        PassID::PointerAttrs, "TooDeep", F,
        describe(Arg) +
            " is noalias (restrict), but the function "
            "reaches a barrier, fence or atomic, and its calls go more than " +
            Twine(MaxHelperDepth) + " deep; gpufix ignores the noalias");
    removeNoAlias(Arg);
    Changed = true;
  }
  return Changed;
}

bool gpufix::withdrawNoAlias(Module &M) {
  SlotMemo Memo;
  Synchronizers Syncing;
  CallNesting Calls;
  bool Changed = false;
  for (Function &F : M)
    Changed |= !F.isDeclaration() && withdrawIn(F, Syncing, Calls);
  return Changed;
}

bool gpufix::reconsiderNoAlias(Function &Kernel) {
  std::optional<SyncOrder> Order;
  for (Argument &Arg : Kernel.args()) {
    if (!Kernel.getAttributes()
             .getParamAttrs(Arg.getArgNo())
             .hasAttribute(WasNoAliasAttr))
      continue;
    Kernel.removeParamAttr(Arg.getArgNo(), WasNoAliasAttr);
    if (!Order)
      Order.emplace(Kernel);
    PointerUses Uses(Arg);
    if (reportConflict(Arg, Uses, *Order))
      continue;
    if (Uses.whyEscapes() && !Arg.onlyReadsMemory())
      reportEscape(Arg, Uses);
    else
      Arg.addAttr(Attribute::NoAlias);
  }
  return Order.has_value();
}
