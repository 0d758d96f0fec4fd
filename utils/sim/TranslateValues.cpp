//===- TranslateValues.cpp - Types, constants, globals and addresses ------===//

#include "Support/Compat.h"
#include "Translator.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gpufix::sim;

static constexpr uint64_t MaxObjectBytes = 1 << 28;

void Translator::unsupported(const Twine &What) {
  if (!Current->Unsupported.empty())
    return;
  Current->Unsupported = What.str();
  if (Source)
    Current->Unsupported +=
        (" in '" + Source->getFunction()->getName() + "'").str();
}

static bool isModelled(unsigned Space, const Program &P) {
  unsigned Bits = P.Source->getDataLayout().getPointerSizeInBits(Space);
  switch (Space) {
  case GenericSpace:
  case GlobalSpace:
  case ConstantSpace:
  case ParameterSpace:
    return Bits == 64;
  case SharedSpace:
  case PrivateSpace:
    return Bits == 32 || Bits == 64;
  case BufferPointerSpace:
    return Bits == 160;
  case BufferResourceSpace:
    return Bits == 128;
  default:
    return false;
  }
}

Type *Translator::mapType(Type *T) {
  if (T->isScalableTy() || T->isTargetExtTy() || T->isTokenTy() ||
      T->isX86_AMXTy() || T->getScalarType()->isPPC_FP128Ty() ||
      (T->isAggregateType() && !T->isSized())) {
    unsupported(formatv("the type {0}", *T));
    return T;
  }
  if (T->isAggregateType())
    return B.getPtrTy();
  if (!T->isPtrOrPtrVectorTy())
    return T;
  unsigned Space = T->getPointerAddressSpace();
  if (!isModelled(Space, P))
    unsupported("address space " + Twine(Space));
  return T->getWithNewType(B.getIntNTy(Layout.getPointerSizeInBits(Space)));
}

/// Extra parameters take the address of the variadic arguments, and then that
/// of an aggregate result.
FunctionType *Translator::mapSignature(FunctionType *T) {
  SmallVector<Type *> Parameters;
  for (Type *Parameter : T->params())
    Parameters.push_back(mapType(Parameter));
  if (T->isVarArg())
    Parameters.push_back(B.getInt64Ty());
  Type *Result = mapType(T->getReturnType());
  if (T->getReturnType()->isAggregateType())
    Parameters.push_back(std::exchange(Result, B.getVoidTy()));
  return FunctionType::get(Result, Parameters, false);
}

Value *Translator::mapValue(const Value *V) {
  if (auto *C = dyn_cast<Constant>(V))
    return mapConstant(*C);
  return Values.at(V);
}

Value *Translator::mapConstant(const Constant &C) {
  Type *T = mapType(C.getType());
  if (!Current->Unsupported.empty())
    return PoisonValue::get(T);

  if (C.getType()->isAggregateType()) {
    uint64_t Size = Layout.getTypeAllocSize(C.getType());
    if (Size > MaxObjectBytes) {
      unsupported("a constant of over 256 MiB");
      return PoisonValue::get(T);
    }
    Bytes Image(Size);
    serialize(C, Image.data());
    Constant *Data = ConstantDataArray::get(P.Context, Image);
    return new GlobalVariable(Host, Data->getType(), true,
                              GlobalValue::PrivateLinkage, Data);
  }
  if (isa<UndefValue>(C) || C.isNullValue())
    return Constant::getNullValue(T);
  if (auto *Alias = dyn_cast<GlobalAlias>(&C))
    return mapConstant(*Alias->getAliasee());
  if (auto *G = dyn_cast<GlobalValue>(&C))
    return ConstantInt::get(
        T, castPointer(addressOf(*G), GenericSpace, G->getAddressSpace()));
  if (auto *Label = dyn_cast<BlockAddress>(&C))
    return ConstantInt::get(T, addressOf(*Label->getBasicBlock()));
  if (auto *Same = dyn_cast<DSOLocalEquivalent>(&C))
    return mapConstant(*Same->getGlobalValue());
  if (isa<ConstantData>(C))
    return const_cast<Constant *>(&C);
  if (isa<ConstantVector>(C)) {
    SmallVector<Constant *> Elements;
    for (const Value *Element : C.operands())
      Elements.push_back(cast<Constant>(mapValue(Element)));
    return ConstantVector::get(Elements);
  }
  // With addresses known, the builder folds every expression.
  if (isa<ConstantExpr>(C))
    return ConstantFoldConstant(
        cast<Constant>(translateOperator(cast<Operator>(C))), Layout);
  unsupported(formatv("the constant {0}", C));
  return PoisonValue::get(T);
}

/// Writes \p C in the device's layout, over zeros.
void Translator::serialize(const Constant &C, uint8_t *Out) {
  Type *T = C.getType();
  if (isa<UndefValue>(C) || C.isNullValue())
    return;
  if (auto *Data = dyn_cast<ConstantDataSequential>(&C)) {
    copy(Data->getRawDataValues(), Out);
    return;
  }
  if (T->isAggregateType()) {
    for (unsigned I = 0; I < C.getNumOperands(); ++I)
      serialize(*C.getAggregateElement(I), Out + offsetOf(T, I));
    return;
  }
  auto *Mapped = cast<Constant>(mapConstant(C));
  if (!Current->Unsupported.empty())
    return;
  auto *Bits = dyn_cast<ConstantInt>(ConstantFoldCastOperand(
      Instruction::BitCast, Mapped, B.getIntNTy(Layout.getTypeSizeInBits(T)),
      Layout));
  if (!Bits)
    return unsupported(formatv("the constant {0}", C));
  StoreIntToMemory(Bits->getValue(), Out, Layout.getTypeStoreSize(T));
}

uint64_t Translator::offsetOf(Type *T, ArrayRef<unsigned> Indices) const {
  uint64_t Offset = 0;
  for (unsigned Index : Indices) {
    if (auto *Struct = dyn_cast<StructType>(T)) {
      Offset += Layout.getStructLayout(Struct)->getElementOffset(Index);
      T = Struct->getElementType(Index);
    } else {
      T = T->getArrayElementType();
      Offset += Index * Layout.getTypeAllocSize(T).getFixedValue();
    }
  }
  return Offset;
}

Unit &Translator::useGlobal(const GlobalValue &G) {
  if (Current)
    Current->Uses.insert(&G);
  std::unique_ptr<Unit> &U = P.Units[&G];
  if (!U) {
    U = std::make_unique<Unit>();
    Worklist.push_back(&G);
    if (auto *Variable = dyn_cast<GlobalVariable>(&G))
      placeVariable(*Variable, *U);
  }
  return *U;
}

Function *Translator::useFunction(const Function &F) {
  useGlobal(F);
  Function *&Translated = Functions[&F];
  if (!Translated)
    Translated = Function::Create(mapSignature(F.getFunctionType()),
                                  GlobalValue::InternalLinkage, "device", Host);
  return Translated;
}

uint64_t Translator::addressOf(const GlobalValue &G) {
  if (G.hasExternalWeakLinkage() && !isa<Function>(G))
    return 0;
  if (isa<GlobalVariable>(G)) {
    Object *Storage = useGlobal(G).Storage;
    return Storage ? Storage->Address : 0;
  }
  auto *F = dyn_cast<Function>(&G);
  if (!F || (F->isDeclaration() && !findService(*F))) {
    if (!G.hasExternalWeakLinkage())
      unsupported("the address of '" + G.getName() + "'");
    return 0;
  }
  Function *Translated = useFunction(*F);
  auto [Entry, IsNew] = CalleeIndices.try_emplace(F, P.Callees.size());
  if (IsNew) {
    Translated->setName(calleeSymbol(Entry->second));
    Translated->setLinkage(GlobalValue::ExternalLinkage);
    P.Callees.push_back({F, 0});
  }
  return Program::calleeAddress(Entry->second);
}

/// Labels lie between the functions' addresses, so none can be called.
uint64_t Translator::addressOf(const BasicBlock &Block) {
  auto Entry = LabelIndices.try_emplace(&Block, LabelIndices.size()).first;
  return Program::calleeAddress(Entry->second) + 128;
}

static bool isDynamicShared(const GlobalVariable &G) {
  return G.isDeclaration() && G.getAddressSpace() == SharedSpace;
}

void Translator::placeVariable(const GlobalVariable &G, Unit &U) {
  U.Name = ("'@" + G.getName() + "'").str();
  unsigned Space = G.getAddressSpace();
  if (isDynamicShared(G)) {
    if (!P.DynamicShared) {
      Align Alignment;
      for (const GlobalVariable &Other : P.Source->globals())
        if (isDynamicShared(Other))
          Alignment = std::max(Alignment, Other.getPointerAlignment(Layout));
      P.DynamicShared = P.Shared.add("dynamic shared memory", SharedSpace,
                                     DynamicSharedBytes, Alignment);
    }
    U.Storage = P.DynamicShared;
  } else if (G.isDeclaration()) {
    U.Unsupported = "the external variable " + U.Name;
    return;
  } else if (!is_contained(
                 {GenericSpace, GlobalSpace, SharedSpace, ConstantSpace},
                 Space)) {
    U.Unsupported = formatv("{0} in address space {1}", U.Name, Space);
    return;
  } else if (uint64_t Size = Layout.getTypeAllocSize(G.getValueType());
             Size <= MaxObjectBytes) {
    Segment &Home = Space == SharedSpace ? P.Shared : P.Globals;
    U.Storage =
        Home.add(U.Name, Space == GenericSpace ? unsigned(GlobalSpace) : Space,
                 Size, G.getPointerAlignment(Layout));
  }
  if (U.Storage)
    U.Storage->ReadOnly = G.isConstant() || Space == ConstantSpace;
  else
    U.Unsupported = "too many or too large variables, at " + U.Name;
}

/// Translates what may be an instruction or a constant expression.
Value *Translator::translateOperator(const Operator &Op) {
  if (auto *GEP = dyn_cast<GEPOperator>(&Op))
    return translateGEP(*GEP);
  Type *T = mapType(Op.getType());
  Value *First = mapValue(Op.getOperand(0));
  unsigned Opcode = Op.getOpcode();
  if (auto *Cast = dyn_cast<AddrSpaceCastOperator>(&Op))
    return translateSpaceCast(First, Cast->getSrcAddressSpace(),
                              Cast->getDestAddressSpace(), T);
  if (Opcode == Instruction::PtrToInt || isPtrToAddr(Opcode) ||
      Opcode == Instruction::IntToPtr)
    return B.CreateZExtOrTrunc(First, T);
  if (Instruction::isCast(Opcode))
    return B.CreateCast(Instruction::CastOps(Opcode), First, T);
  if (Instruction::isBinaryOp(Opcode))
    return B.CreateBinOp(Instruction::BinaryOps(Opcode), First,
                         mapValue(Op.getOperand(1)));
  if (Opcode == Instruction::ExtractElement)
    return B.CreateExtractElement(First, mapValue(Op.getOperand(1)));
  unsupported(Twine("a constant ") + Instruction::getOpcodeName(Opcode));
  return PoisonValue::get(T);
}

Value *Translator::translateGEP(const GEPOperator &GEP) {
  Type *T = mapType(GEP.getType());
  auto Broadcast = [&](Value *V) {
    auto *Vector = dyn_cast<VectorType>(T);
    if (!Vector || V->getType()->isVectorTy())
      return V;
    return B.CreateVectorSplat(Vector->getElementCount(), V);
  };
  Value *Base = Broadcast(mapValue(GEP.getPointerOperand()));
  if (GEP.getSourceElementType()->isScalableTy()) {
    unsupported("a scalable vector");
    return Base;
  }

  unsigned Bits = Layout.getIndexSizeInBits(GEP.getPointerAddressSpace());
  Type *IndexType = T->getWithNewBitWidth(Bits);
  auto Number = [&](uint64_t N) {
    return ConstantInt::get(IndexType, APInt(64, N).zextOrTrunc(Bits));
  };
  Value *Sum = B.CreateTrunc(Base, IndexType);
  uint64_t Fixed = 0;
  for (auto It = gep_type_begin(GEP); It != gep_type_end(GEP); ++It) {
    if (StructType *Struct = It.getStructTypeOrNull()) {
      const APInt &Field = cast<Constant>(It.getOperand())->getUniqueInteger();
      Fixed += offsetOf(Struct, Field.getZExtValue());
      continue;
    }
    uint64_t Stride = It.getSequentialElementStride(Layout);
    if (auto *Known = dyn_cast<ConstantInt>(It.getOperand())) {
      Fixed += Known->getValue().sextOrTrunc(64).getZExtValue() * Stride;
      continue;
    }
    Value *Index =
        B.CreateSExtOrTrunc(Broadcast(mapValue(It.getOperand())), IndexType);
    Sum = B.CreateAdd(Sum,
                      Stride == 1 ? Index : B.CreateMul(Index, Number(Stride)));
  }
  if (Fixed)
    Sum = B.CreateAdd(Sum, Number(Fixed));
  if (IndexType == T)
    return Sum;
  // The bits above the index, a buffer pointer's resource, stay as they are.
  Value *Kept = B.CreateShl(B.CreateLShr(Base, Bits), Bits);
  return B.CreateOr(Kept, B.CreateZExt(Sum, T));
}

Value *Translator::translateSpaceCast(Value *Pointer, unsigned From,
                                      unsigned To, Type *ResultType) {
  if (From == BufferResourceSpace && To == BufferPointerSpace)
    return B.CreateShl(B.CreateZExt(Pointer, ResultType), 32);
  if (Layout.getPointerSizeInBits(From) > 64 ||
      Layout.getPointerSizeInBits(To) > 64)
    unsupported(formatv("a cast from address space {0} to {1}", From, To));
  if (!Current->Unsupported.empty())
    return PoisonValue::get(ResultType);
  if (!is_contained({From, To}, SharedSpace) &&
      !is_contained({From, To}, PrivateSpace))
    return Pointer;

  if (auto *Vector = dyn_cast<FixedVectorType>(ResultType)) {
    Value *Result = PoisonValue::get(Vector);
    for (uint64_t I = 0; I < Vector->getNumElements(); ++I)
      Result = B.CreateInsertElement(
          Result,
          translateSpaceCast(B.CreateExtractElement(Pointer, I), From, To,
                             Vector->getElementType()),
          I);
    return Result;
  }
  uint64_t Null = vendorOf(*P.Source) == Vendor::AMD ? UINT32_MAX : 0;
  if (auto *Known = dyn_cast<ConstantInt>(Pointer))
    return ConstantInt::get(ResultType,
                            castPointer(Known->getZExtValue(), From, To, Null));
  if (isa<Constant>(Pointer))
    return Constant::getNullValue(ResultType);
  return emitOperation(newSite("ir.addrspacecast"),
                       {{B.getPtrTy(From), Pointer}, operand(B.getInt64(Null))},
                       B.getPtrTy(To));
}
