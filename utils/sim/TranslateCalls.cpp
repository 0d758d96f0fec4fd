//===- TranslateCalls.cpp - Calls, markers and intrinsics -----------------===//

#include "Translator.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gpufix::sim;

Site &Translator::newSite(StringRef OperationName) {
  Site &S = P.Sites.emplace_back();
  S.Source = Source;
  S.Op = OperationName.empty() ? nullptr : findOperation(OperationName);
  S.Order = P.Sites.size();
  S.Depth = Depth;
  return S;
}

Value *Translator::callHost(uintptr_t Function, Type *ResultType, const Site &S,
                            Value *Argument) {
  SmallVector<Value *, 2> Arguments = {
      B.getInt64(reinterpret_cast<uintptr_t>(&S))};
  SmallVector<Type *, 2> Types = {B.getInt64Ty()};
  if (Argument) {
    Arguments.push_back(Argument);
    Types.push_back(Argument->getType());
  }
  return B.CreateCall(FunctionType::get(ResultType, Types, false),
                      B.CreateIntToPtr(B.getInt64(Function), B.getPtrTy()),
                      Arguments);
}

Value *Translator::emitOperation(Site &S, ArrayRef<Operand> Operands,
                                 Type *ResultType) {
  unsigned Next = 0;
  for (auto [T, V] : Operands) {
    Site::Operand &Info = S.Operands.emplace_back();
    Info.Word = Next;
    Info.Bits = Layout.getTypeSizeInBits(T);
    Info.Space = T->isPointerTy() ? T->getPointerAddressSpace() : 0;
    Next += divideCeil(Info.Bits, 64);
    if (V->getType()->isIntegerTy())
      V = B.CreateZExt(V, B.getIntNTy(alignTo(Info.Bits, 64)));
    else if (Info.Bits % 64)
      B.CreateStore(B.getInt64(0), advance(Words, 8 * (Next - 1)));
    writeValue(T, V, advance(Words, 8 * Info.Word));
  }
  bool HasResult = ResultType && !ResultType->isVoidTy();
  S.ResultWord = Next;
  S.ResultBytes = HasResult ? Layout.getTypeStoreSize(ResultType) : 0;
  if (HasResult && ResultType->isPointerTy())
    S.ResultSpace = ResultType->getPointerAddressSpace();

  uint64_t Needed = 8 * (Next + 1 + S.ResultBytes / 8);
  uint64_t Had = cast<ConstantInt>(Words->getArraySize())->getZExtValue();
  if (Needed > Had) {
    Words->setOperand(0, B.getInt64(Needed));
    FrameBytes += Needed - Had;
  }
  callHost(reinterpret_cast<uintptr_t>(runOperation), B.getVoidTy(), S, Words);
  return HasResult ? readValue(ResultType, advance(Words, 8 * Next)) : nullptr;
}

void Translator::emitCheck(Value *Holds, StringRef Cause) {
  Site &S = newSite("ir.check");
  S.Text = Cause;
  emitOperation(S, {{Holds->getType(), Holds}});
}

/// Whether a marker is declared as documented, give or take address spaces and
/// the widths of integers. LLVM has checked the intrinsics.
static bool hasMarkerSignature(StringRef Name, const FunctionType &T) {
  if (Name.starts_with("__gpufix_shuffle_") ||
      Name.starts_with("__gpufix_reduce_")) {
    Type *Lane = Type::getInt32Ty(T.getContext());
    Type *Value = StringSwitch<Type *>(Name.take_back(3))
                      .Case("i64", Type::getInt64Ty(T.getContext()))
                      .Case("f32", Type::getFloatTy(T.getContext()))
                      .Case("f64", Type::getDoubleTy(T.getContext()))
                      .Default(Lane);
    Type *Parts[] = {Value, Value, Lane};
    return T.subtypes() == ArrayRef(Parts, Name.contains("shuffle") ? 3 : 2);
  }
  std::string Found;
  for (Type *Part : T.subtypes()) {
    if (Part->isVoidTy())
      Found += 'v';
    else if (Part->isPointerTy())
      Found += Part->getPointerAddressSpace() < BufferPointerSpace ? 'p' : '?';
    else
      Found += Part->isIntegerTy(32) || Part->isIntegerTy(64) ? 'i' : '?';
  }
  return Found == StringSwitch<StringRef>(Name)
                      .Case("__gpufix_barrier", "v")
                      .Case("__gpufix_lane_id", "i")
                      .Case("__gpufix_subgroup_size", "i")
                      .Case("__gpufix_copy_commit", "v")
                      .Case("__gpufix_copy_wait", "vi")
                      .Case("__gpufix_copy_async", "vppii")
                      .Case("__gpufix_copy_tile", "vppiiiii")
                      .Case("__gpufix_binding", "piii")
                      .Case("__gpufix_descriptor_init", "vppiiip")
                      .Case("__gpufix_element", "ppiip")
                      .Default("ii");
}

static const Function *calleeOf(const CallInst &Call) {
  return dyn_cast<Function>(
      Call.getCalledOperand()->stripPointerCastsAndAliases());
}

Value *Translator::translateCall(const CallInst &Call) {
  if (auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand())) {
    StringRef Text = Assembly->getAsmString();
    bool IsComment = Text.starts_with(";") && !Text.contains('\n');
    if ((Text.empty() || IsComment) &&
        is_contained({"=v,0", "=r,0", "=l,0"},
                     StringRef(Assembly->getConstraintString())) &&
        Call.getType() == Call.getArgOperand(0)->getType())
      return mapValue(Call.getArgOperand(0));
    // Each access takes effect at once, so a fence has nothing to do.
    if (Call.getType()->isVoidTy() &&
        (Text.empty() ||
         Regex("^(fence|membar)(\\.(sc|acq_rel|cta|cluster|gpu|gl|sys))+;$")
             .match(Text)))
      return nullptr;
    if (vendorOf(*P.Source) == Vendor::NVIDIA)
      if (Value *Result = Text.starts_with("atom.") ? translateAtom(Call, Text)
                                                    : translatePTX(Call, Text))
        return Result;
    unsupported("the inline assembly \"" + Assembly->getAsmString() + "\", \"" +
                Assembly->getConstraintString() + "\"");
    return nullptr;
  }
  const Function *Callee = calleeOf(Call);
  if (const Operation *Service = Callee ? findService(*Callee) : nullptr)
    return translateService(Call, *Service);
  if (!Callee || !Callee->isDeclaration())
    return translateDeviceCall(Call);

  StringRef Name = Callee->getName();
  Vendor Maker = vendorOf(*P.Source);
  if ((Maker == Vendor::NVIDIA && Name.starts_with("llvm.amdgcn.")) ||
      (Maker == Vendor::AMD && Name.starts_with("llvm.nvvm."))) {
    unsupported("the other vendor's intrinsic '" + Name + "'");
    return nullptr;
  }
  if (Intrinsic::ID ID = Callee->getIntrinsicID();
      ID && isa<IntrinsicInst>(Call)) {
    if (const Operation *Op = findOperation(Intrinsic::getBaseName(ID)))
      return translateOperation(Call, *Op);
    return translateIntrinsic(cast<IntrinsicInst>(Call));
  }
  const Operation *Marker =
      Name.starts_with("__gpufix_") ? findOperation(Name) : nullptr;
  if (!Marker)
    return translateLibraryCall(Call, Name);
  if (!hasMarkerSignature(Name, *Call.getFunctionType()))
    unsupported("a call of '" + Name + "' with the wrong signature");
  else
    return translateOperation(Call, *Marker);
  return nullptr;
}

/// Looks through slots that are stored once, as unoptimized code has them.
static std::optional<uint64_t> knownNumber(const Value *V) {
  if (auto *Known = dyn_cast<ConstantInt>(V))
    return Known->getZExtValue();
  auto *Load = dyn_cast<LoadInst>(V);
  if (!Load)
    return std::nullopt;
  const Value *Slot = Load->getPointerOperand();
  if (!isa<AllocaInst>(Slot->stripPointerCasts()))
    return std::nullopt;
  SmallVector<const User *> Others(Slot->users());
  erase_if(Others, IsaPred<LoadInst, LifetimeIntrinsic>);
  auto *Store = Others.size() == 1 ? dyn_cast<StoreInst>(Others[0]) : nullptr;
  auto *Stored = Store ? dyn_cast<ConstantInt>(Store->getOperand(0)) : nullptr;
  if (!Stored || Stored->getType() != V->getType())
    return std::nullopt;
  return Stored->getZExtValue();
}

void Translator::noteArgumentMarker(const CallInst &Call, StringRef Name) {
  std::optional<uint64_t> Number = knownNumber(Call.getArgOperand(0));
  if (!Number || !isUInt<32>(*Number))
    unsupported("a call of '" + Name + "' whose number is not constant");
  else if (Name == "__gpufix_constant")
    Current->Constants = std::max(Current->Constants, *Number + 1);
  else
    Current->Bindings[*Number] |=
        !(knownNumber(Call.getArgOperand(2)).value_or(0) & 1);
}

Value *Translator::translateOperation(const CallInst &Call,
                                      const Operation &Op) {
  if (Op.Name == "__gpufix_binding" || Op.Name == "__gpufix_constant")
    noteArgumentMarker(Call, Op.Name);
  if (Op.Name.ends_with(".load.lds") || Op.Name.ends_with(".load.to.lds"))
    Current->HasDirectLoads = true;
  Current->DependsOnWidth |= dependsOnWidth(Op);
  if (Op.Name == "llvm.amdgcn.strict.wwm")
    return translateWholeWave(Call);
  SmallVector<Operand> Operands;
  for (const Value *Argument : Call.args())
    Operands.push_back(operand(Argument));
  Site &S = newSite(Op.Name);
  Value *Result = emitOperation(S, Operands, Call.getType());
  for (auto [Index, Info] : enumerate(S.Operands)) {
    Info.Alignment = Call.getParamAlign(Index).valueOrOne();
    Info.IsConstant = isa<ConstantInt>(Call.getArgOperand(Index));
  }
  return Result;
}

Value *Translator::translateDeviceCall(const CallInst &Call) {
  const Function *Callee = calleeOf(Call);
  Value *Target;
  if (Callee && Callee->getFunctionType() == getCalledType(Call))
    Target = useFunction(*Callee);
  else
    Target = B.CreateIntToPtr(emitOperation(newSite("ir.callee"),
                                            operand(Call.getCalledOperand()),
                                            B.getInt64Ty()),
                              B.getPtrTy());

  emitOperation(newSite("ir.enter"));
  SmallVector<Value *> Arguments;
  unsigned Fixed = Call.getFunctionType()->getNumParams();
  for (auto [Index, Argument] : enumerate(ArrayRef(Call.arg_begin(), Fixed))) {
    if (isHighHalf(Call, Index)) {
      Arguments.back() =
          translateSpaceCast(Arguments.back(), PrivateSpace, 0,
                             mapType(PointerType::get(Call.getContext(), 0)));
      continue;
    }
    Arguments.push_back(mapValue(Argument));
    Type *Copied = Call.getParamByValType(Index);
    if (!Copied)
      continue;
    Site &S = newSite("ir.byval");
    S.Size = Layout.getTypeAllocSize(Copied);
    MaybeAlign Stated = Call.getParamAlign(Index);
    if (!Stated && Callee && Index < Callee->arg_size())
      Stated = Callee->getParamAlign(Index);
    S.Alignment = Stated.value_or(Layout.getABITypeAlign(Copied));
    if (vendorOf(*P.Source) == Vendor::Neutral)
      S.Alignment = std::max(S.Alignment, Layout.getABITypeAlign(Copied));
    S.Text = "a byval copy";
    Arguments.back() = emitOperation(S, operand(Argument), Argument->getType());
  }
  if (Call.getFunctionType()->isVarArg())
    Arguments.push_back(packArguments(Call, Fixed, /*Promotes=*/false));
  bool ReturnsAggregate = Call.getType()->isAggregateType();
  if (ReturnsAggregate)
    Arguments.push_back(newTemporary(Layout.getTypeAllocSize(Call.getType())));
  Value *Result =
      B.CreateCall(mapSignature(getCalledType(Call)), Target, Arguments);
  emitOperation(newSite("ir.leave"));
  return ReturnsAggregate ? Arguments.back() : Result;
}

Value *Translator::translateIntrinsic(const IntrinsicInst &Call) {
  if (Call.getCalledFunction()->getName() == "llvm.fake.use")
    return nullptr;
  switch (Call.getIntrinsicID()) {
  case Intrinsic::donothing:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::invariant_end:
  case Intrinsic::prefetch:
  case Intrinsic::sideeffect:
  case Intrinsic::vaend:
  case Intrinsic::var_annotation:
    return nullptr;
  case Intrinsic::vastart:
  case Intrinsic::vacopy:
    translateListIntrinsic(Call);
    return nullptr;
  case Intrinsic::invariant_start:
  case Intrinsic::is_constant:
    return Constant::getNullValue(mapType(Call.getType()));
  case Intrinsic::objectsize: // Unknown, which is always allowed.
    return B.CreateSExt(B.CreateNot(mapValue(Call.getArgOperand(1))),
                        Call.getType());
  case Intrinsic::annotation:
  case Intrinsic::arithmetic_fence:
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::ptr_annotation:
  case Intrinsic::strip_invariant_group:
    return mapValue(Call.getArgOperand(0));
  case Intrinsic::assume:
    emitCheck(mapValue(Call.getArgOperand(0)), "llvm.assume does not hold");
    return nullptr;
  case Intrinsic::ptrmask: {
    Value *Cleared = B.CreateNot(mapValue(Call.getArgOperand(1)));
    return B.CreateAnd(
        mapValue(Call.getArgOperand(0)),
        B.CreateNot(B.CreateZExt(Cleared, mapType(Call.getType()))));
  }
  default:
    if (Value *Result = translateMathIntrinsic(Call))
      return Result;
    return translateArithmetic(Call);
  }
}

/// Whether the intrinsic computes on numbers alone, alike on every target.
static bool isArithmetic(const IntrinsicInst &Call) {
  Intrinsic::ID ID = Call.getIntrinsicID();
  StringRef Name = Intrinsic::getBaseName(ID);
  return isTriviallyVectorizable(ID) || isa<WithOverflowInst>(Call) ||
         is_contained({Intrinsic::scmp, Intrinsic::ucmp, Intrinsic::sdiv_fix,
                       Intrinsic::udiv_fix, Intrinsic::sdiv_fix_sat,
                       Intrinsic::udiv_fix_sat, Intrinsic::sshl_sat,
                       Intrinsic::ushl_sat, Intrinsic::experimental_cttz_elts,
                       Intrinsic::get_active_lane_mask},
                      ID) ||
         Name.starts_with("llvm.vector.reduce.") ||
         (!Call.getType()->isPtrOrPtrVectorTy() &&
          (ID == Intrinsic::vector_reverse ||
           Name.starts_with("llvm.vector.splice")));
}

Value *Translator::translateArithmetic(const IntrinsicInst &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  if (!isArithmetic(Call)) {
    unsupported("the intrinsic '" + Name + "'");
    return nullptr;
  }
  SmallVector<Value *> Arguments;
  for (const Value *Argument : Call.args())
    Arguments.push_back(mapValue(Argument));
  Intrinsic::ID ID = Call.getIntrinsicID();
  // Poison would be whatever a host register held, and differ between runs.
  if (ID == Intrinsic::ctlz || ID == Intrinsic::cttz ||
      ID == Intrinsic::experimental_cttz_elts)
    Arguments[1] = B.getFalse();

  Value *Result = B.CreateCall(
      Host.getOrInsertFunction(Name, Call.getFunctionType()), Arguments);
  if (!Call.getType()->isStructTy())
    return Result;
  return pack(Call.getType(), {B.CreateExtractValue(Result, 0),
                               B.CreateExtractValue(Result, 1)});
}
