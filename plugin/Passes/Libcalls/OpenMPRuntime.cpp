//===- OpenMPRuntime.cpp - Gaps in OpenMP's device runtime ----------------===//
//
// LLVM 19's device runtime lacks some of what it uses itself, and some of what
// later front ends call. Such a call goes to the entry that the runtime has:
//
//   __kmpc_parallel_60(..., 0)   =>   __kmpc_parallel_51(...)
//   __kmpc_for_static_loop_4u(loc, f, arg, n, ..., hint)
//       =>   __kmpc_for_static_loop_4u(loc, f, arg, n - 1, ...)
//
// This is legal in a link that holds the runtime, whose own definitions show
// what it expects. A module without the runtime is left alone.
//
//===----------------------------------------------------------------------===//

#include "Passes/Libcalls/Supply.h"
#include "Passes/Passes.h"
#include "Support/Diagnostics.h"
#include "Target/AMDGPU.h"
#include "Target/GPUTarget.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace gpufix;

/// Where a loop's entry takes the number of trips.
static constexpr unsigned TripsOperand = 3;

static Function *findRuntimeEntry(Module &M, StringRef Name) {
  Function *F = M.getFunction(Name);
  return F && !F->isDeclaration() ? F : nullptr;
}

/// The calls of \p Callee that would suit \p Entry without their last argument.
static SmallVector<CallInst *> findLongerCalls(Function &Callee,
                                               const Function &Entry) {
  SmallVector<CallInst *> Calls;
  for (Use &U : Callee.uses())
    if (auto *Call = dyn_cast<CallInst>(U.getUser());
        Call && Call->isCallee(&U) && Call->getType()->isVoidTy() &&
        Call->arg_size() == Entry.arg_size() + 1 &&
        Call->getFunctionType()->params().drop_back() ==
            Entry.getFunctionType()->params())
      Calls.push_back(Call);
  return Calls;
}

static void dropLastArgument(CallInst &Call, Function &Entry) {
  IRBuilder<>(&Call).CreateCall(&Entry,
                                SmallVector<Value *>(drop_end(Call.args())));
  Call.eraseFromParent();
}

/// Byte 1 of a kernel's environment says whether its regions may nest. The
/// optimizer clears it where it overlooks a region.
static bool allowNesting(Function &Entry) {
  bool Changed = false;
  const DataLayout &DL = Entry.getDataLayout();
  for (Instruction &I : instructions(Entry)) {
    auto *Flag = dyn_cast<LoadInst>(&I);
    if (!Flag || !Flag->getType()->isIntegerTy(8))
      continue;
    int64_t Offset = 0;
    auto *Base = dyn_cast<LoadInst>(GetPointerBaseWithConstantOffset(
        Flag->getPointerOperand(), Offset, DL));
    if (Base && Offset == 1 &&
        Base->getPointerOperand()->getName().contains("KernelEnvironmentPtr")) {
      Flag->replaceAllUsesWith(ConstantInt::get(Flag->getType(), 1));
      Changed = true;
    }
  }
  return Changed;
}

static bool isLoopEntry(const Function &F) {
  return F.getName().starts_with("__kmpc_") &&
         F.getName().contains("_static_loop_");
}

/// The optimizer overlooks the regions in a loop's body that the runtime calls,
/// whatever the runtime's version. Only flang makes such loops.
static bool allowNestingInLoops(Module &M) {
  auto IsCalled = [](const Function &F) {
    return isLoopEntry(F) && any_of(F.users(), IsaPred<CallInst>);
  };
  if (none_of(M, IsCalled))
    return false;
  bool Changed = false;
  for (StringRef Name : {"__kmpc_parallel_51", "__kmpc_parallel_60"})
    if (Function *Entry = findRuntimeEntry(M, Name))
      Changed |= allowNesting(*Entry);
  return Changed;
}

/// Outside SPMD mode, the other threads get a region through its wrapper, and
/// flang makes none. Then the region has one thread, as OpenMP allows.
static void serializeWithoutWrapper(CallInst &Call) {
  constexpr unsigned Condition = 2, Wrapper = 6;
  Function *IsSPMD =
      findRuntimeEntry(*Call.getModule(), "__kmpc_is_spmd_exec_mode");
  if (!IsSPMD || Call.arg_size() <= Wrapper ||
      !isa<ConstantPointerNull>(Call.getArgOperand(Wrapper)))
    return;
  IRBuilder<> B(&Call);
  Use &Asked = Call.getArgOperandUse(Condition);
  Asked = B.CreateSelect(B.CreateIsNotNull(B.CreateCall(IsSPMD)), Asked,
                         Constant::getNullValue(Asked->getType()));
}

/// The new argument asks for exactly so many threads, which the old entry
/// cannot promise.
static bool bridgeParallelRegions(Module &M) {
  Function *New = M.getFunction("__kmpc_parallel_60");
  Function *Old = findRuntimeEntry(M, "__kmpc_parallel_51");
  if (!New || !Old || !New->isDeclaration())
    return false;
  bool Changed = false;
  for (CallInst *Call : findLongerCalls(*New, *Old))
    if (match(Call->getArgOperand(Old->arg_size()), PatternMatch::m_Zero())) {
      serializeWithoutWrapper(*Call);
      dropLastArgument(*Call, *Old);
      Changed = true;
    }
  // The optimizer takes no call of the old entry for a region.
  if (Changed)
    allowNesting(*Old);
  return Changed;
}

/// Older runtimes take a loop's last index, and add one to it. The addition is
/// in plain sight in the unsigned entries, where it cannot be folded.
static bool takesLastIndex(Module &M) {
  using namespace PatternMatch;
  Function *Entry = findRuntimeEntry(M, "__kmpc_for_static_loop_4u");
  if (!Entry || Entry->arg_size() <= TripsOperand)
    return false;
  Argument *Trips = Entry->getArg(TripsOperand);
  return Trips->hasOneUse() &&
         match(Trips->user_back(), m_Add(m_Specific(Trips), m_One()));
}

/// The old entry for `distribute` assumes that thread 0 calls it, though a
/// team's main thread is in the last warp, and in SPMD mode all threads call.
static void dropAssumptions(Function &Entry) {
  for (Instruction &I : make_early_inc_range(instructions(Entry)))
    if (isa<AssumeInst>(I))
      I.eraseFromParent();
}

/// The new argument only says that no thread has more than one trip.
static bool bridgeLoops(Module &M) {
  if (!takesLastIndex(M))
    return false;
  bool Changed = false;
  for (Function &Entry : M) {
    if (Entry.isDeclaration() || !isLoopEntry(Entry))
      continue;
    SmallVector<CallInst *> Calls = findLongerCalls(Entry, Entry);
    if (!Calls.empty())
      dropAssumptions(Entry);
    for (CallInst *Call : Calls) {
      Use &Trips = Call->getArgOperandUse(TripsOperand);
      Trips = IRBuilder<>(Call).CreateSub(
          Trips, ConstantInt::get(Trips->getType(), 1));
      dropLastArgument(*Call, Entry);
      Changed = true;
    }
  }
  return Changed;
}

/// NVPTX's runtime declares the lock of `critical`, and never defines it.
static bool supplyCriticalLock(Module &M) {
  static constexpr std::pair<StringLiteral, StringLiteral> Locks[] = {
      {"_ZN4impl15setCriticalLockEP10omp_lock_t", "omp_set_lock"},
      {"_ZN4impl17unsetCriticalLockEP10omp_lock_t", "omp_unset_lock"}};
  bool Changed = false;
  for (auto [Name, PlainName] : Locks) {
    Function *Missing = M.getFunction(Name);
    Function *Plain = findRuntimeEntry(M, PlainName);
    if (Missing && Plain && isNeeded(*Missing)) {
      Missing->replaceAllUsesWith(Plain);
      Changed = true;
    }
  }
  return Changed;
}

/// AMDGPU's runtime reads this constant, which clang 19 put in every module.
static bool supplyABIVersion(Module &M) {
  GlobalVariable *Version = M.getNamedGlobal("__oclc_ABI_version");
  if (!Version || !isNeeded(*Version) ||
      !Version->getValueType()->isIntegerTy())
    return false;
  Version->setInitializer(ConstantInt::get(Version->getValueType(),
                                           amdgpu::getCodeObjectVersion(M)));
  Version->setConstant(true);
  Version->setLinkage(GlobalValue::LinkOnceODRLinkage);
  Version->setVisibility(GlobalValue::HiddenVisibility);
  return true;
}

static void returnMinusOne(Function &F) {
  F.deleteBody();
  F.setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<>(BasicBlock::Create(F.getContext(), "", &F))
      .CreateRet(Constant::getAllOnesValue(F.getReturnType()));
}

/// AMDGPU's runtime may be built to print through LLVM's C library for GPUs.
/// Where the link lacks that, nothing reaches the host, so printing fails as C
/// allows it to. A message before a trap is not worth a warning, and the
/// runtime's own assertions have one in every program.
static bool failPrinting(Module &M) {
  Function *Library = M.getFunction("rpc_fprintf");
  Function *Printer = findRuntimeEntry(M, "__llvm_omp_vprintf");
  if (!Library || !Printer || !isNeeded(*Library))
    return false;
  SmallVector<Function *> Printers = {Printer};
  for (StringRef Name : {"printf", "puts", "putchar", "vprintf"})
    if (Function *F = M.getFunction(Name);
        F && isNeeded(*F) && F->getReturnType()->isIntegerTy())
      Printers.push_back(F);

  CallInst *Lost = nullptr;
  for (Function *F : Printers) {
    for (User *U : F->users())
      if (auto *Call = dyn_cast<CallInst>(U);
          Call && !match(Call->getNextNode(),
                         PatternMatch::m_Intrinsic<Intrinsic::trap>()))
        Lost = Call;
    returnMinusOne(*F);
  }
  // The runtime has inlined its printer into its own assertions.
  if (isNeeded(*Library) && Library->getReturnType()->isIntegerTy())
    returnMinusOne(*Library);
  if (GlobalVariable *Stream = M.getNamedGlobal("stdout");
      Stream && isNeeded(*Stream)) {
    Stream->setInitializer(Constant::getNullValue(Stream->getValueType()));
    Stream->setLinkage(GlobalValue::InternalLinkage);
  }
  if (Lost)
    reportWarning(*Lost, "this program prints nothing from the GPU, since "
                         "OpenMP's device runtime prints through LLVM's C "
                         "library for GPUs; link that library, or print on the "
                         "host");
  return true;
}

bool gpufix::completeOpenMPRuntime(Module &M, const PassContext &) {
  if (!getVendor(M) || !findRuntimeEntry(M, "__kmpc_target_init"))
    return false;
  bool Changed = bridgeParallelRegions(M);
  Changed |= allowNestingInLoops(M);
  Changed |= bridgeLoops(M);
  Changed |= supplyCriticalLock(M);
  Changed |= supplyABIVersion(M);
  Changed |= failPrinting(M);
  return Changed;
}
