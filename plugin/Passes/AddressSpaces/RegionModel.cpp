//===- RegionModel.cpp - An OpenMP module without its runtime -------------===//
//
// Before the link, the runtime is out of sight, and so is the way from a kernel
// to its regions. The proofs are therefore made on a copy in which each region
// is called directly, with the fields of its record as arguments:
//
//   store ptr %a, ptr %record
//   call @__kmpc_for_static_loop_4u(@at, @body, %record, ...)
//     =>  call @body(i32 0, ptr %record, ptr %a)
//
// The copy is never run, and the proofs take no account of order or of threads,
// so one call stands for any number. The runtime keeps stack and shared
// addresses in its own state, but the entry points named here give none of them
// to the program. Any other stays a call of unknown code.
//
//===----------------------------------------------------------------------===//

#include "Passes/AddressSpaces/RegionModel.h"
#include "Analysis/ControlFlow.h"
#include "Analysis/OpenMPRegions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace gpufix;

/// The beginnings of the entry points that count threads, share out trips,
/// wait or shuffle. They call nothing of the program's, and give it only
/// numbers, its own values, or a buffer in global memory.
static constexpr StringLiteral BookkeepingEntries[] = {
    "__kmpc_barrier",
    "__kmpc_distribute_static_fini",
    "__kmpc_distribute_static_init_",
    "__kmpc_end_master",
    "__kmpc_end_single",
    "__kmpc_flush",
    "__kmpc_for_static_fini",
    "__kmpc_for_static_init_",
    "__kmpc_get_hardware_",
    "__kmpc_get_warp_size",
    "__kmpc_global_thread_num",
    "__kmpc_master",
    "__kmpc_reduction_get_fixed_buffer",
    "__kmpc_shuffle_int",
    "__kmpc_single",
    "__kmpc_target_deinit",
    "__kmpc_target_init",
};

/// A program may have a function of its own whose name only begins like these.
static constexpr StringLiteral ThreadQueries[] = {
    "omp_get_num_teams", "omp_get_num_threads", "omp_get_team_num",
    "omp_get_thread_num"};

static bool isBookkeeping(const Function &F) {
  return F.isDeclaration() && (is_contained(ThreadQueries, F.getName()) ||
                               any_of(BookkeepingEntries, [&](StringRef Start) {
                                 return F.getName().starts_with(Start);
                               }));
}

static void giveEmptyBody(Function &F) {
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  F.setLinkage(GlobalValue::InternalLinkage);
  if (F.getReturnType()->isVoidTy())
    B.CreateRetVoid();
  else if (F.getName().starts_with("__kmpc_shuffle_") && !F.arg_empty())
    B.CreateRet(F.getArg(0));
  else
    B.CreateRet(Constant::getNullValue(F.getReturnType()));
}

/// Replaces the runtime's \p Call with one of the body. Null if that fails.
static CallInst *callBodyDirectly(CallBase &Call, const OutlinedRegion &R) {
  if (!all_of(R.Body->getFunctionType()->params(),
              [](Type *Ty) { return Ty->isIntOrPtrTy(); }))
    return nullptr;
  IRBuilder<> B(&Call);
  SmallVector<Value *, 8> Operands;
  if (R.IsLoop) {
    Operands = {Constant::getNullValue(R.Body->getArg(0)->getType()),
                *R.Record};
  } else {
    SmallVector<Capture, 8> Fields = findCaptures(*R.Record, nullptr);
    if (Fields.size() + 2 != R.Body->arg_size() ||
        !all_of(enumerate(Fields), [](const auto &Field) {
          return Field.value().Store->getAccessType()->isPointerTy() &&
                 Field.value().Offset == 8 * int64_t(Field.index());
        }))
      return nullptr;
    // The thread's numbers are on the runtime's stack.
    Operands.assign(2, B.CreateAlloca(B.getInt32Ty()));
    for (Capture &Field : Fields) {
      Operands.push_back(Field.Store->getValueOperand());
      Field.Store->eraseFromParent();
    }
  }
  for (auto [Operand, Arg] : zip(Operands, R.Body->args()))
    if (Operand->getType() != Arg.getType())
      Operand = B.CreatePointerCast(Operand, Arg.getType());
  CallInst *Direct = B.CreateCall(R.Body, Operands);
  Call.eraseFromParent();
  return Direct;
}

/// Adds an argument for each field of the record that \p Call passes last.
static void passCapturesDirectly(CallInst &Call) {
  Function &Old = *Call.getCalledFunction();
  unsigned Last = Old.arg_size() - 1;
  SmallVector<Capture, 8> Fields =
      findCaptures(Call.getArgOperandUse(Last), Old.getArg(Last));
  if (Fields.empty())
    return;
  SmallVector<Value *, 8> Operands(Call.args());
  SmallVector<Type *, 8> Types(Old.getFunctionType()->params());
  for (Capture &Field : Fields) {
    Operands.push_back(Field.Store->getValueOperand());
    Types.push_back(Field.Store->getAccessType());
    Field.Store->eraseFromParent();
  }
  Function *New =
      Function::Create(FunctionType::get(Old.getReturnType(), Types, false),
                       Old.getLinkage(), "", Old.getParent());
  New->takeName(&Old);
  New->splice(New->end(), &Old);
  for (auto [From, To] : zip(Old.args(), New->args()))
    From.replaceAllUsesWith(&To);
  for (auto [Field, Arg] : zip(Fields, drop_begin(New->args(), Last + 1)))
    for (LoadInst *Load : Field.Loads) {
      Load->replaceAllUsesWith(&Arg);
      Load->eraseFromParent();
    }
  IRBuilder<>(&Call).CreateCall(New, Operands);
  Call.eraseFromParent();
  Old.eraseFromParent();
}

/// A reduction gives its list of variables to the front end's functions, which
/// are its last operands. Those with two pointers get the teams' buffer first.
static void modelReduction(CallBase &Call, unsigned ListAt) {
  if (Call.arg_size() <= ListAt ||
      !all_of(drop_begin(Call.args(), ListAt + 1), IsaPred<Function>))
    return;
  Value *List = Call.getArgOperand(ListAt);
  for (Value *Operand : drop_begin(Call.args(), ListAt + 1)) {
    auto *Helper = cast<Function>(Operand);
    SmallVector<Value *, 4> Operands;
    for (Argument &Arg : Helper->args())
      Operands.push_back(Constant::getNullValue(Arg.getType()));
    auto Last = find_if(reverse(Operands), [&](Value *V) {
      return V->getType() == List->getType();
    });
    if (Last == Operands.rend())
      return;
    *Last = List;
    IRBuilder<>(&Call).CreateCall(Helper, Operands);
  }
  // The call keeps the helpers' addresses, so their arguments get no space.
  Function *Empty = Function::Create(
      Call.getFunctionType(), Function::InternalLinkage, "", Call.getModule());
  giveEmptyBody(*Empty);
  Call.setCalledFunction(Empty);
}

std::unique_ptr<Module> gpufix::modelRegions(Module &M,
                                             ValueToValueMapTy &Copies) {
  std::unique_ptr<Module> Model = CloneModule(M, Copies);
  SmallVector<CallBase *, 8> Calls;
  for (Function &F : *Model) {
    if (isBookkeeping(F))
      giveEmptyBody(F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && OutlinedRegion::match(*Call))
        Calls.push_back(Call);
  }
  for (auto [Name, ListAt] :
       {std::pair("__kmpc_nvptx_parallel_reduce_nowait_v2", 2U),
        std::pair("__kmpc_nvptx_teams_reduce_nowait_v2", 4U)})
    if (Function *Entry = Model->getFunction(Name))
      for (CallBase *Call : getCallsTo(*Entry))
        modelReduction(*Call, ListAt);
  for (CallBase *Call : Calls)
    if (std::optional<OutlinedRegion> R = OutlinedRegion::match(*Call))
      if (CallInst *Direct = callBodyDirectly(*Call, *R))
        passCapturesDirectly(*Direct);
  return Model;
}
