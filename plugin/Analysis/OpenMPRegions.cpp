//===- OpenMPRegions.cpp - The code that OpenMP's runtime calls back ------===//

#include "Analysis/OpenMPRegions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::awaitsOpenMPRuntime(const Module &M) {
  const Function *Start = M.getFunction("__kmpc_target_init");
  return Start && Start->isDeclaration();
}

bool gpufix::handsCodeToOpenMP(const Module &M) {
  auto IsToRuntime = [](const Use &U) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    const Function *Entry = Call ? Call->getCalledFunction() : nullptr;
    return Entry && Entry->isDeclaration() &&
           Entry->getName().starts_with("__kmpc_");
  };
  return any_of(M, [&](const Function &F) {
    return !F.isDeclaration() && any_of(F.uses(), IsToRuntime);
  });
}

std::optional<OutlinedRegion> OutlinedRegion::match(CallBase &Call) {
  Function *Entry = Call.getCalledFunction();
  if (!Entry || !Entry->isDeclaration() || !isa<CallInst>(Call) ||
      !Call.use_empty())
    return std::nullopt;
  StringRef Name = Entry->getName();
  bool IsLoop = Name.starts_with("__kmpc_") && Name.contains("_static_loop_");
  if (!IsLoop && Name != "__kmpc_parallel_51" && Name != "__kmpc_parallel_60")
    return std::nullopt;
  auto [BodyAt, RecordAt] = IsLoop ? std::pair(1U, 2U) : std::pair(5U, 7U);
  if (Call.arg_size() <= RecordAt)
    return std::nullopt;
  // Other threads start a region through its wrapper, if it has one.
  if (!IsLoop && !isa<ConstantPointerNull>(Call.getArgOperand(BodyAt + 1)))
    return std::nullopt;
  auto *Body = dyn_cast<Function>(Call.getArgOperand(BodyAt));
  Use &Record = Call.getArgOperandUse(RecordAt);
  if (!Body || !Body->hasLocalLinkage() || !Body->hasOneUse() ||
      Body->isVarArg() || Body->arg_size() < 2 ||
      Body->getArg(1)->getType() != Record->getType() ||
      (IsLoop && Body->arg_size() != 2))
    return std::nullopt;
  return OutlinedRegion{Body, &Record, IsLoop};
}

/// Whether \p Accepts takes each use of \p Pointer, past casts and constant
/// offsets.
static bool acceptsEachUse(Value &Pointer, int64_t Offset, const DataLayout &DL,
                           function_ref<bool(Use &, int64_t)> Accepts) {
  return all_of(Pointer.uses(), [&](Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    if (isa<AddrSpaceCastInst>(I))
      return acceptsEachUse(*I, Offset, DL, Accepts);
    auto *Part = dyn_cast<GEPOperator>(I);
    if (!Part)
      return I->isLifetimeStartOrEnd() || Accepts(U, Offset);
    APInt Step(DL.getIndexTypeSizeInBits(Part->getType()), 0);
    return Part->accumulateConstantOffset(DL, Step) && Step.isIntN(24) &&
           acceptsEachUse(*I, Offset + Step.getSExtValue(), DL, Accepts);
  });
}

SmallVector<Capture, 8> gpufix::findCaptures(Use &Record, Argument *Received) {
  auto *Call = cast<Instruction>(Record.getUser());
  auto *Slot = dyn_cast<AllocaInst>(Record->stripPointerCasts());
  const DataLayout &DL = Call->getDataLayout();
  SmallVector<Capture, 8> Fields;
  auto AddStore = [&](Use &U, int64_t Offset) {
    auto *Store = dyn_cast<StoreInst>(U.getUser());
    if (!Store)
      return &U == &Record;
    Fields.push_back({Offset, Store});
    return U.getOperandNo() == StoreInst::getPointerOperandIndex() &&
           Store->isSimple() && Store->getParent() == Call->getParent() &&
           Store->comesBefore(Call);
  };
  if (!Slot || !acceptsEachUse(*Slot, 0, DL, AddStore))
    return {};

  sort(Fields,
       [](const Capture &A, const Capture &B) { return A.Offset < B.Offset; });
  int64_t End = 0;
  for (const Capture &Field : Fields) {
    TypeSize Bytes = DL.getTypeStoreSize(Field.Store->getAccessType());
    if (Field.Offset < End || Bytes.isScalable())
      return {};
    End = Field.Offset + static_cast<int64_t>(Bytes.getFixedValue());
  }

  auto AddLoad = [&](Use &U, int64_t Offset) {
    auto *Load = dyn_cast<LoadInst>(U.getUser());
    Capture *Field = partition_point(
        Fields, [&](const Capture &C) { return C.Offset < Offset; });
    if (!Load || !Load->isSimple() || Field == Fields.end() ||
        Field->Offset != Offset ||
        Field->Store->getAccessType() != Load->getType())
      return false;
    Field->Loads.push_back(Load);
    return true;
  };
  if (Received && !acceptsEachUse(*Received, 0, DL, AddLoad))
    return {};
  return Fields;
}
