//===- TranslateFunctions.cpp - Functions, blocks and instructions --------===//

#include "Support/Compat.h"
#include "Translator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CycleInfo.h"

using namespace llvm;
using namespace gpufix::sim;

Translator::Translator(Program &P, Module &Host, uint64_t DynamicSharedBytes)
    : P(P), Host(Host), Layout(P.Source->getDataLayout()),
      DynamicSharedBytes(DynamicSharedBytes), B(P.Context) {}

void Translator::addKernel(const Function &Kernel) {
  if (Host.getFunction(entrySymbol(Kernel)))
    return;
  Current = nullptr;
  Unit &Root = useGlobal(Kernel);
  while (!Worklist.empty()) {
    const GlobalValue *G = Worklist.pop_back_val();
    Current = P.Units.at(G).get();
    Source = nullptr;
    if (auto *F = dyn_cast<Function>(G)) {
      translateFunction(*F);
      continue;
    }
    auto *Variable = cast<GlobalVariable>(G);
    if (Current->Storage && Variable->hasInitializer() &&
        !isa<UndefValue>(Variable->getInitializer())) {
      Current->Initial.resize(Current->Storage->Data.size());
      serialize(*Variable->getInitializer(), Current->Initial.data());
    }
  }
  if (!Root.Unsupported.empty())
    return;

  Current = &Root;
  Function *Entry =
      Function::Create(FunctionType::get(B.getVoidTy(), B.getPtrTy(), false),
                       GlobalValue::ExternalLinkage, entrySymbol(Kernel), Host);
  B.SetInsertPoint(BasicBlock::Create(P.Context, "", Entry));
  SmallVector<Value *> Arguments;
  for (const Argument &Parameter : Kernel.args()) {
    Type *T = Parameter.getType();
    Value *V = advance(Entry->getArg(0), 8 * Parameter.getArgNo());
    if (!T->isPointerTy())
      V = B.CreateLoad(B.getPtrTy(), V);
    Arguments.push_back(T->isAggregateType() ? V : readValue(T, V));
  }
  if (Kernel.isVarArg())
    Arguments.push_back(B.getInt64(0));
  B.CreateCall(Functions.at(&Kernel), Arguments);
  B.CreateRetVoid();
}

void Translator::translateFunction(const Function &F) {
  HostFunction = useFunction(F);
  mapSignature(F.getFunctionType());
  Values.clear();
  FrameBytes = 0;
  if (const Operation *Service = findService(F))
    return defineService(F, *Service);
  for (auto [From, To] : zip(F.args(), HostFunction->args()))
    Values[&From] = &To;
  ReversePostOrderTraversal<const Function *> Blocks(&F);
  for (const BasicBlock *Block : Blocks)
    Values[Block] = BasicBlock::Create(P.Context, "", HostFunction);
  Words = newTemporary(8);

  CycleInfo Cycles;
  Cycles.compute(const_cast<Function &>(F));
  for (const BasicBlock *Block : Blocks) {
    const Cycle *Loop = Cycles.getCycle(Block);
    Depth = Loop ? Loop->getDepth() : 0;
    if (Current->Unsupported.empty())
      translateBlock(*Block, Loop && Loop->getHeader() == Block);
  }
  // Each block's phis come first in its counterpart too.
  for (const BasicBlock *Block : Blocks)
    for (auto [From, To] :
         zip(Block->phis(), cast<BasicBlock>(Values.at(Block))->phis()))
      for (auto [V, Predecessor] : zip(From.incoming_values(), From.blocks()))
        if (Current->Unsupported.empty() && Values.contains(Predecessor)) {
          auto *Edge = cast<BasicBlock>(Values.at(Predecessor));
          int Seen = To.getBasicBlockIndex(Edge);
          To.addIncoming(Seen < 0 ? mapValue(V) : To.getIncomingValue(Seen),
                         Edge);
        }

  // Unoptimized code keeps about a word for each value.
  if (FrameBytes + 4 * HostFunction->getInstructionCount() > MaxFrameBytes)
    unsupported("too many or too large values");
  if (Current->Unsupported.empty())
    return;
  GlobalValue::LinkageTypes Linkage = HostFunction->getLinkage();
  HostFunction->deleteBody();
  HostFunction->setLinkage(Linkage);
  B.SetInsertPoint(BasicBlock::Create(P.Context, "", HostFunction));
  B.CreateUnreachable();
}

void Translator::translateBlock(const BasicBlock &Block, bool IsLoopHeader) {
  B.SetInsertPoint(cast<BasicBlock>(Values.at(&Block)));
  Source = &*Block.getFirstNonPHIIt();
  for (const PHINode &Phi : Block.phis())
    Values[&Phi] = B.CreatePHI(mapType(Phi.getType()), 2);
  if (!Current->Unsupported.empty())
    return;
  // An aggregate phi needs bytes of its own, since the next trip overwrites the
  // incoming ones. It takes two copies, as one phi may feed another.
  for (unsigned Copy = 0; Copy < 2; ++Copy)
    for (const PHINode &Phi : Block.phis())
      if (Phi.getType()->isAggregateType())
        Values[&Phi] = readValue(Phi.getType(), Values.at(&Phi));

  if (IsLoopHeader)
    callHost(reinterpret_cast<uintptr_t>(runLoopHeader), B.getVoidTy(),
             newSite());
  if (!Block.isEntryBlock() && P.readsActiveMask())
    emitOperation(newSite("ir.route"));
  for (const Instruction &I : make_range(Source->getIterator(), Block.end())) {
    Source = &I;
    mapType(I.getType());
    for (const Value *Used : I.operands())
      mapType(Used->getType());
    if (!Current->Unsupported.empty())
      return;
    Value *Result = translateInstruction(I);
    if (!Current->Unsupported.empty())
      return;
    Values[&I] = Result;
  }
}

Value *Translator::translateInstruction(const Instruction &I) {
  if (I.isIntDivRem())
    checkDivision(I);
  if (isa<FCmpInst, FPExtInst, FPTruncInst>(I) ||
      (I.isBinaryOp() && I.getType()->isFPOrFPVectorTy()))
    return translateFloatOperator(I);
  if (I.isCast() || I.isBinaryOp() || isa<GetElementPtrInst>(I))
    return translateOperator(cast<Operator>(I));

  switch (I.getOpcode()) {
  case Instruction::Alloca:
    return translateAlloca(cast<AllocaInst>(I));
  case Instruction::Load:
    return translateLoad(cast<LoadInst>(I));
  case Instruction::Store:
    translateStore(cast<StoreInst>(I));
    return nullptr;
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
    return translateAtomic(I);
  case Instruction::Fence:
    emitRelease(cast<FenceInst>(I).getOrdering());
    return nullptr;
  case Instruction::Call:
    return translateCall(cast<CallInst>(I));
  case Instruction::VAArg:
    return translateVAArg(cast<VAArgInst>(I));
  case Instruction::IndirectBr:
    return translateIndirectBranch(cast<IndirectBrInst>(I));
  case Instruction::InsertValue:
    return translateInsertValue(cast<InsertValueInst>(I));
  case Instruction::ExtractValue: {
    const Value *Whole = I.getOperand(0);
    Value *Part = advance(
        mapValue(Whole),
        offsetOf(Whole->getType(), cast<ExtractValueInst>(I).getIndices()));
    return I.getType()->isAggregateType() ? Part : readValue(I.getType(), Part);
  }
  case Instruction::Freeze:
    return mapValue(I.getOperand(0));
  case Instruction::Unreachable:
    emitCheck(B.getFalse(), "reached 'unreachable'");
    return B.CreateUnreachable();
  case Instruction::Ret:
    if (Type *T = I.getFunction()->getReturnType(); T->isAggregateType()) {
      writeValue(T, mapValue(I.getOperand(0)),
                 std::prev(HostFunction->arg_end()));
      return B.CreateRetVoid();
    }
    return cloneInstruction(I);
  case Instruction::Br:
  case Instruction::Switch:
  case Instruction::FNeg:
  case Instruction::ICmp:
  case Instruction::Select:
  case Instruction::ExtractElement:
  case Instruction::InsertElement:
  case Instruction::ShuffleVector:
    return cloneInstruction(I);
  default:
    unsupported(Twine("the instruction '") + I.getOpcodeName() + "'");
    return nullptr;
  }
}

/// Has the same edges as \p Branch, so that the phis fit.
Value *Translator::translateIndirectBranch(const IndirectBrInst &Branch) {
  Value *Address = mapValue(Branch.getAddress());
  Value *Chosen = B.getInt32(Branch.getNumDestinations());
  for (unsigned Index : seq(Branch.getNumDestinations())) {
    Value *Label = ConstantInt::get(Address->getType(),
                                    addressOf(*Branch.getDestination(Index)));
    Chosen = B.CreateSelect(B.CreateICmpEQ(Address, Label), B.getInt32(Index),
                            Chosen);
  }
  emitCheck(B.CreateICmpNE(Chosen, B.getInt32(Branch.getNumDestinations())),
            "indirectbr to an address that is not in its list");
  if (!Branch.getNumDestinations())
    return B.CreateUnreachable();
  auto Target = [&](unsigned Index) {
    return cast<BasicBlock>(Values.at(Branch.getDestination(Index)));
  };
  SwitchInst *Switch = B.CreateSwitch(Chosen, Target(0));
  for (unsigned Index : seq(1U, Branch.getNumDestinations()))
    Switch->addCase(B.getInt32(Index), Target(Index));
  return Switch;
}

Value *Translator::cloneInstruction(const Instruction &I) {
  Instruction *Clone = I.clone();
  Clone->mutateType(mapType(I.getType()));
  for (Use &U : Clone->operands())
    U.set(mapValue(U));
  Clone->dropUnknownNonDebugMetadata();
  Clone->setDebugLoc({});
  Clone->clearSubclassOptionalData();
  return B.Insert(Clone);
}

/// The host's division traps where the device's gives some value.
void Translator::checkDivision(const Instruction &I) {
  auto Check = [&](Value *Holds, StringRef Cause) {
    if (auto *Known = dyn_cast<Constant>(Holds); Known && Known->isOneValue())
      return;
    emitCheck(I.getType()->isVectorTy() ? B.CreateAndReduce(Holds) : Holds,
              Cause);
  };
  Value *Divisor = mapValue(I.getOperand(1));
  Check(B.CreateIsNotNull(Divisor), "division by zero");
  if (I.getOpcode() != Instruction::SDiv && I.getOpcode() != Instruction::SRem)
    return;
  Type *T = I.getType();
  Value *Safe = B.CreateICmpNE(Divisor, Constant::getAllOnesValue(T));
  if (Safe != ConstantInt::getTrue(Safe->getType())) {
    Constant *Least =
        ConstantInt::get(T, APInt::getSignedMinValue(T->getScalarSizeInBits()));
    Safe = B.CreateOr(Safe, B.CreateICmpNE(mapValue(I.getOperand(0)), Least));
  }
  Check(Safe, "signed division overflows");
}
