//===- TranslateMemory.cpp - Stack slots and memory accesses --------------===//

#include "Support/Compat.h"
#include "Translator.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace gpufix::sim;

static std::string nameOf(const AllocaInst &Slot) {
  return Slot.hasName() ? ("slot '%" + Slot.getName() + "'").str() : "a slot";
}

/// All threads, and all calls of the function, have the same buffer.
Value *Translator::translateSharedSlot(const AllocaInst &Slot) {
  Unit &U = *Current->SharedSlots.emplace_back(std::make_unique<Unit>());
  U.Name = nameOf(Slot);
  Type *Element = Slot.getAllocatedType();
  auto *Count = dyn_cast<ConstantInt>(mapValue(Slot.getArraySize()));
  if (Count && !Element->isScalableTy())
    U.Storage = P.Shared.add(
        U.Name, SharedSpace,
        SaturatingMultiply<uint64_t>(Layout.getTypeAllocSize(Element),
                                     Count->getLimitedValue()),
        std::max(Slot.getAlign(), Layout.getABITypeAlign(Element)));
  if (!U.Storage) {
    unsupported("a shared alloca whose size is too large or not constant");
    return nullptr;
  }
  return ConstantInt::get(
      mapType(Slot.getType()),
      castPointer(U.Storage->Address, GenericSpace, SharedSpace));
}

Value *Translator::translateAlloca(const AllocaInst &Slot) {
  if (Slot.getAddressSpace() == SharedSpace)
    return translateSharedSlot(Slot);
  if (Slot.getAllocatedType()->isScalableTy() ||
      !is_contained({GenericSpace, PrivateSpace}, Slot.getAddressSpace())) {
    unsupported("an alloca that is scalable, or in address space " +
                Twine(Slot.getAddressSpace()));
    return nullptr;
  }
  Site &S = newSite("ir.alloca");
  S.Size = Layout.getTypeAllocSize(Slot.getAllocatedType());
  S.Alignment = Slot.getAlign();
  S.Text = nameOf(Slot);
  S.StartsDead = any_of(Slot.users(), [](const User *U) {
    auto *Marker = dyn_cast<IntrinsicInst>(U);
    return Marker && Marker->getIntrinsicID() == Intrinsic::lifetime_start;
  });
  return emitOperation(S, operand(Slot.getArraySize()), Slot.getType());
}

/// Marks a release that covers the workgroup's shared memory.
void Translator::emitRelease(AtomicOrdering Ordering) {
  if (!isReleaseOrStronger(Ordering))
    return;
  StringRef Scope = getScopeName(*Source);
  if (Scope.starts_with("singlethread") || Scope.starts_with("wavefront"))
    return;
  MMRAMetadata Tags(*Source);
  if (!Tags.hasTagWithPrefix(FenceSpaceTag) ||
      Tags.hasTag(FenceSpaceTag, "local"))
    emitOperation(newSite("ir.release"));
}

static bool isApartFromCopies(const Instruction &I) {
  const MDNode *Scopes = I.getMetadata(LLVMContext::MD_noalias);
  return Scopes && any_of(Scopes->operands(), [](const MDOperand &Scope) {
           const MDNode *Domain =
               AliasScopeNode(cast<MDNode>(Scope)).getDomain();
           return Domain &&
                  Domain->operands().back().equalsStr("gpufix.copies");
         });
}

Site &Translator::newAccess(const Value *Pointer, Type *T, Align A,
                            bool Writes) {
  Site &S = newSite();
  S.Size = Layout.getTypeStoreSize(T);
  S.Alignment = A;
  S.Space = Pointer->getType()->getPointerAddressSpace();
  S.Writes = Writes;
  S.Polls = Source->isAtomic() || Source->isVolatile();
  S.PassesDirectLoads = isApartFromCopies(*Source);
  return S;
}

Value *Translator::emitAccess(const Site &S, const Value *Pointer) {
  if (Layout.getPointerSizeInBits(S.Space) > 64)
    unsupported(Twine("'") + Source->getOpcodeName() + "' in address space " +
                Twine(S.Space));
  return callHost(reinterpret_cast<uintptr_t>(runAccess), B.getPtrTy(), S,
                  B.CreateZExtOrTrunc(mapValue(Pointer), B.getInt64Ty()));
}

Value *Translator::translateLoad(const LoadInst &Load) {
  const Value *Pointer = Load.getPointerOperand();
  if (Load.getPointerAddressSpace() == BufferPointerSpace)
    return emitOperation(newSite("ir.buffer.load"), operand(Pointer),
                         Load.getType());
  Site &S = newAccess(Pointer, Load.getType(), Load.getAlign(), false);
  return readValue(Load.getType(), emitAccess(S, Pointer));
}

static void collectFields(Type *T, uint64_t Offset, const DataLayout &Layout,
                          Site &S) {
  if (auto *Struct = dyn_cast<StructType>(T)) {
    for (auto [Field, Start] :
         zip(Struct->elements(),
             Layout.getStructLayout(Struct)->getMemberOffsets()))
      collectFields(Field, Offset + Start.getFixedValue(), Layout, S);
  } else if (auto *Array = dyn_cast<ArrayType>(T)) {
    uint64_t Stride = Layout.getTypeAllocSize(Array->getElementType());
    for (uint64_t Start = 0; Start < Stride * Array->getNumElements();
         Start += Stride)
      collectFields(Array->getElementType(), Offset + Start, Layout, S);
  } else {
    if (S.Fields.empty() ||
        S.Fields.back().first + S.Fields.back().second != Offset)
      S.Fields.emplace_back(Offset, 0);
    S.Fields.back().second += Layout.getTypeStoreSize(T);
  }
}

void Translator::translateStore(const StoreInst &Store) {
  const Value *Pointer = Store.getPointerOperand();
  Operand Stored = operand(Store.getValueOperand());
  if (!Current->Unsupported.empty())
    return;
  emitRelease(Store.getOrdering());
  if (Store.getPointerAddressSpace() == BufferPointerSpace) {
    emitOperation(newSite("ir.buffer.store"), {Stored, operand(Pointer)});
    return;
  }
  Site &S = newAccess(Pointer, Stored.DeviceType, Store.getAlign(), true);
  Value *To = emitAccess(S, Pointer);
  if (!Stored.DeviceType->isAggregateType())
    return writeValue(Stored.DeviceType, Stored.Translated, To);
  // The back ends store the fields, and leave the padding alone.
  Site &Fields = newSite("ir.store.fields");
  collectFields(Stored.DeviceType, 0, Layout, Fields);
  emitOperation(Fields,
                {{B.getInt64Ty(), To}, {B.getInt64Ty(), Stored.Translated}});
}

/// Lets the machine redo an atomic add of type \p T; see FloatSums.h.
void Translator::noteFloatAdd(Type *T, const Value *Pointer, Value *Cell,
                              Value *Old, Value *Term, bool Subtracts) {
  const ElementType *Element = ElementType::findFloat(*T);
  if (!Element || !Current->Unsupported.empty())
    return;
  Site &S = newSite("ir.float.add");
  S.Text = Element->Name;
  Type *Bits = B.getIntNTy(Layout.getTypeSizeInBits(T));
  emitOperation(S, {{B.getInt64Ty(), Cell},
                    {Bits, B.CreateBitCast(Old, Bits)},
                    {Bits, B.CreateBitCast(Term, Bits)},
                    {B.getInt64Ty(), B.getInt64(Subtracts)},
                    operand(Pointer)});
}

/// The float add or subtraction whose bits \p V puts into a word, or null.
static const BinaryOperator *findFloatAddIn(const Value *V,
                                            unsigned Depth = 6) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Depth)
    return nullptr;
  if (is_contained({Instruction::FAdd, Instruction::FSub}, I->getOpcode()))
    return cast<BinaryOperator>(I);
  if (isa<BitCastInst, ZExtInst>(I) || I->isBitwiseLogicOp() || I->isShift())
    for (const Value *Part : I->operands())
      if (const BinaryOperator *Add = findFloatAddIn(Part, Depth - 1))
        return Add;
  return nullptr;
}

/// A compare-and-swap is an atomic add if it replaces a float in the word that
/// it expects by that float plus a term.
void Translator::noteSwappedAdd(const Instruction &Swap, Value *Cell,
                                Value *Succeeded) {
  using namespace PatternMatch;
  Value *Assumed = Swap.getOperand(1), *New = Swap.getOperand(2);
  const BinaryOperator *Add = findFloatAddIn(New);
  if (!Add || !Current->Unsupported.empty())
    return;
  bool Subtracts = Add->getOpcode() == Instruction::FSub;
  for (unsigned Side = 0; Side < (Subtracts ? 1 : 2); ++Side) {
    Value *Old = Add->getOperand(Side), *Shift = nullptr;
    auto Word = m_Specific(Assumed);
    auto Field = m_Trunc(m_CombineOr(Word, m_LShr(Word, m_Value(Shift))));
    if (!match(Old, m_BitCast(m_CombineOr(Word, Field))) &&
        !match(Assumed, m_BitCast(m_Specific(Old))))
      continue;
    Value *Stored = mapValue(New);
    if (Shift) {
      Stored = B.CreateLShr(Stored, mapValue(Shift));
      Cell = B.CreatePtrAdd(Cell, B.CreateLShr(mapValue(Shift), 3));
    }
    Type *Bits = B.getIntNTy(Layout.getTypeSizeInBits(Add->getType()));
    Value *Added = B.CreateAnd(
        Succeeded, B.CreateICmpEQ(B.CreateTrunc(Stored, Bits),
                                  B.CreateBitCast(mapValue(Add), Bits)));
    return noteFloatAdd(
        Add->getType(), Swap.getOperand(0),
        B.CreateSelect(Added, Cell, Constant::getNullValue(B.getPtrTy())),
        mapValue(Old), mapValue(Add->getOperand(1 - Side)), Subtracts);
  }
}

/// No other thread runs between the load and the store.
Value *Translator::translateAtomic(const Instruction &I) {
  auto *Update = dyn_cast<AtomicRMWInst>(&I);
  auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I);
  emitRelease(Update ? Update->getOrdering() : Swap->getSuccessOrdering());
  const Value *Pointer = I.getOperand(0);
  auto [T, Given] = operand(I.getOperand(1));
  Value *Cell = emitAccess(
      newAccess(Pointer, T, Update ? Update->getAlign() : Swap->getAlign(),
                true),
      Pointer);
  Value *Old = readValue(T, Cell);
  if (Update) {
    writeValue(T, buildAtomicRMWValue(Update->getOperation(), B, Old, Given),
               Cell);
    bool Subtracts = Update->getOperation() == AtomicRMWInst::FSub;
    if (Subtracts || Update->getOperation() == AtomicRMWInst::FAdd)
      noteFloatAdd(T, Pointer, Cell, Old, Given, Subtracts);
    return Old;
  }
  Value *Equal = B.CreateICmpEQ(Old, Given);
  writeValue(T, B.CreateSelect(Equal, mapValue(Swap->getNewValOperand()), Old),
             Cell);
  noteSwappedAdd(I, Cell, Equal);
  return pack(I.getType(), {Old, Equal});
}

Value *Translator::translateInsertValue(const InsertValueInst &Insert) {
  // A chain of insertions fills one temporary.
  auto *Previous = dyn_cast<InsertValueInst>(Insert.getAggregateOperand());
  Value *Whole = mapValue(Insert.getAggregateOperand());
  if (!Previous || !Previous->hasOneUse() ||
      Previous->getParent() != Insert.getParent())
    Whole = readValue(Insert.getType(), Whole);
  auto [T, Part] = operand(Insert.getInsertedValueOperand());
  writeValue(T, Part,
             advance(Whole, offsetOf(Insert.getType(), Insert.getIndices())));
  return Whole;
}

AllocaInst *Translator::newTemporary(uint64_t Size) {
  FrameBytes += std::min(Size, MaxFrameBytes);
  auto *Temporary =
      new AllocaInst(B.getInt8Ty(), 0, B.getInt64(Size), Align(8));
  BasicBlock &Entry = HostFunction->getEntryBlock();
  Temporary->insertInto(&Entry, Entry.begin());
  return Temporary;
}

/// Reads a value of the device's type \p T from host memory.
Value *Translator::readValue(Type *T, Value *From) {
  // The fast instruction selector would take a byte's other bits on trust.
  if (T->isIntegerTy(1))
    return B.CreateTrunc(B.CreateLoad(B.getInt8Ty(), From), T);
  // The host's back end takes each lane of such a vector to start on a byte.
  if (auto *Vector = dyn_cast<FixedVectorType>(T);
      Vector && T->isIntOrIntVectorTy() && T->getScalarSizeInBits() % 8 != 0) {
    Value *Bits = B.CreateAlignedLoad(
        B.getIntNTy(Layout.getTypeStoreSizeInBits(T)), From, Align(1));
    Value *Result = PoisonValue::get(T);
    for (uint64_t Lane : seq(Vector->getNumElements()))
      Result = B.CreateInsertElement(
          Result,
          B.CreateTrunc(B.CreateLShr(Bits, Lane * T->getScalarSizeInBits()),
                        Vector->getElementType()),
          Lane);
    return Result;
  }
  if (!T->isAggregateType())
    return B.CreateAlignedLoad(mapType(T), From, Align(1));
  Value *Copy = newTemporary(Layout.getTypeAllocSize(T));
  writeValue(T, From, Copy);
  return Copy;
}

void Translator::writeValue(Type *T, Value *V, Value *To) {
  if (T->isAggregateType())
    B.CreateMemCpy(To, Align(1), V, Align(1), Layout.getTypeAllocSize(T));
  else
    B.CreateAlignedStore(V, To, Align(1));
}

Value *Translator::pack(Type *T, ArrayRef<Value *> Fields) {
  Value *Whole = newTemporary(Layout.getTypeAllocSize(T));
  for (auto [Index, Field] : enumerate(Fields))
    writeValue(T->getStructElementType(Index), Field,
               advance(Whole, offsetOf(T, unsigned(Index))));
  return Whole;
}

Value *Translator::advance(Value *Pointer, uint64_t Offset) {
  return Offset ? B.CreatePtrAdd(Pointer, B.getInt64(Offset)) : Pointer;
}
