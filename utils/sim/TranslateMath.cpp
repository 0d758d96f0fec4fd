//===- TranslateMath.cpp - Math intrinsics and library calls --------------===//

#include "Translator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;
using namespace gpufix::sim;

bool Translator::flushesDenormals(Type *T) const {
  return T->isFPOrFPVectorTy() &&
         Source->getFunction()
                 ->getDenormalMode(T->getScalarType()->getFltSemantics())
                 .Output == DenormalMode::PreserveSign;
}

Value *Translator::flush(Value *V) {
  Type *T = V->getType();
  if (!flushesDenormals(T))
    return V;
  unsigned Bits = T->getScalarSizeInBits();
  Type *Integer = T->getWithNewType(B.getIntNTy(Bits));
  Value *Pattern = B.CreateBitCast(V, Integer);
  Value *Exponent = B.CreateAnd(
      Pattern, B.CreateBitCast(ConstantFP::getInfinity(T), Integer));
  Value *Zero = B.CreateAnd(Pattern, APInt::getSignMask(Bits));
  return B.CreateBitCast(
      B.CreateSelect(B.CreateIsNull(Exponent), Zero, Pattern), T);
}

static bool fits(ArrayRef<Type *> Types, StringRef Kinds) {
  return llvm::equal(Types, Kinds, [](Type *T, char Kind) {
    return (Kind == 'f' ? T->isFloatingPointTy() : T->isIntegerTy()) &&
           T->getScalarSizeInBits() <= 64;
  });
}

/// Gives no results if the types are not those of the function.
SmallVector<Value *, 2> Translator::emitMath(MathCall Math,
                                             ArrayRef<Value *> Arguments,
                                             ArrayRef<Type *> Types) {
  for (Value *Argument : Arguments)
    Math.Operands.push_back(Argument->getType()->getScalarType());
  for (Type *T : Types)
    Math.Results.push_back(T->getScalarType());
  const MathFunction *F = Math.Function;
  if (!F || !fits(Math.Operands, F->operands()) ||
      !fits(Math.Results, F->results()))
    return {};
  Math.Flushes |=
      F->Kind == MathFunction::FlushesFloat && Types[0]->isFloatTy();
  auto Flush = [&](Value *V) {
    return F->Kind == MathFunction::Bitwise ? V : flush(V);
  };

  SmallVector<Value *, 2> Results;
  for (Type *T : Types)
    Results.push_back(PoisonValue::get(T));
  auto *Vector = dyn_cast<FixedVectorType>(Types[0]);
  for (uint64_t Lane = 0; Lane < (Vector ? Vector->getNumElements() : 1);
       ++Lane) {
    SmallVector<Operand, 3> Operands;
    for (Value *V : Arguments) {
      if (V->getType()->isVectorTy())
        V = B.CreateExtractElement(V, Lane);
      Operands.push_back({V->getType(), Flush(V)});
    }
    Site &S = newSite("ir.math");
    S.Math = Math;
    Value *Pair =
        emitOperation(S, Operands, FixedVectorType::get(B.getInt64Ty(), 2));
    for (auto [Index, Result, T] : enumerate(Results, Math.Results)) {
      Value *Pattern = B.CreateTrunc(B.CreateExtractElement(Pair, Index),
                                     B.getIntNTy(T->getScalarSizeInBits()));
      Value *Scalar = Flush(B.CreateBitCast(Pattern, T));
      Result = Vector ? B.CreateInsertElement(Result, Scalar, Lane) : Scalar;
    }
  }
  return Results;
}

/// An instruction that rounds.
Value *Translator::translateFloatOperator(const Instruction &I) {
  SmallVector<Value *, 2> Arguments;
  for (const Value *Argument : I.operands())
    Arguments.push_back(flush(mapValue(Argument)));
  if (auto *Compare = dyn_cast<FCmpInst>(&I))
    return B.CreateFCmp(Compare->getPredicate(), Arguments[0], Arguments[1]);
  // The host's runtime may lack these.
  if (I.getOpcode() == Instruction::FRem ||
      (isa<FPTruncInst>(I) && I.getType()->getScalarSizeInBits() == 16))
    if (auto Results = emitMath(findMathIntrinsic(I.getOpcodeName()), Arguments,
                                I.getType());
        !Results.empty())
      return Results[0];
  return flush(I.isCast() ? B.CreateFPCast(Arguments[0], I.getType())
                          : B.CreateNAryOp(I.getOpcode(), Arguments));
}

/// The NVVM intrinsics that take doubles apart, or multiply integers.
Value *Translator::translateWordIntrinsic(const IntrinsicInst &Call) {
  auto Argument = [&](unsigned Index) {
    return mapValue(Call.getArgOperand(Index));
  };
  auto UpperProduct = [&](bool IsSigned) {
    unsigned Bits = Call.getType()->getIntegerBitWidth();
    Value *X = B.CreateIntCast(Argument(0), B.getIntNTy(2 * Bits), IsSigned);
    Value *Y = B.CreateIntCast(Argument(1), X->getType(), IsSigned);
    return B.CreateTrunc(B.CreateLShr(B.CreateMul(X, Y), Bits), Call.getType());
  };
  Type *Pair = FixedVectorType::get(B.getInt32Ty(), 2);
  switch (Intrinsic::ID ID = Call.getIntrinsicID()) {
  case Intrinsic::nvvm_d2i_lo:
  case Intrinsic::nvvm_d2i_hi:
    return B.CreateExtractElement(B.CreateBitCast(Argument(0), Pair),
                                  ID == Intrinsic::nvvm_d2i_hi);
  case Intrinsic::nvvm_lohi_i2d:
    return B.CreateBitCast(
        B.CreateInsertElement(B.CreateVectorSplat(2, Argument(0)), Argument(1),
                              1),
        Call.getType());
  case Intrinsic::nvvm_mulhi_i:
  case Intrinsic::nvvm_mulhi_ll:
    return UpperProduct(true);
  case Intrinsic::nvvm_mulhi_ui:
  case Intrinsic::nvvm_mulhi_ull:
    return UpperProduct(false);
  default:
    return nullptr;
  }
}

/// Gives null for an intrinsic that is not in the tables.
Value *Translator::translateMathIntrinsic(const IntrinsicInst &Call) {
  Intrinsic::ID ID = Call.getIntrinsicID();
  // These keep a NaN's payload, which libraries use for their own ends.
  if (ID == Intrinsic::fabs || ID == Intrinsic::copysign)
    return nullptr;
  StringRef Name = Intrinsic::getBaseName(ID).drop_front(strlen("llvm."));
  auto *Strict = dyn_cast<ConstrainedFPIntrinsic>(&Call);
  unsigned Count = Call.arg_size();
  if (Name.consume_front("experimental.constrained."))
    Count = Strict->getNonMetadataArgCount();
  else if (Name.consume_front("vp."))
    Count -= 2; // The lanes that the mask and the length leave out are poison.
  MathCall Math = findMathIntrinsic(Name);
  auto *Compare = dyn_cast<ConstrainedFPCmpIntrinsic>(&Call);
  if (!Math.Function && !Compare)
    return translateWordIntrinsic(Call);

  SmallVector<Value *, 3> Arguments;
  for (unsigned Index = 0; Index < Count; ++Index)
    Arguments.push_back(mapValue(Call.getArgOperand(Index)));
  if (Compare)
    return B.CreateFCmp(Compare->getPredicate(), flush(Arguments[0]),
                        flush(Arguments[1]));
  Type *T = Call.getType();
  // By far the most frequent, and the host rounds it as the table does.
  if ((ID == Intrinsic::fma || ID == Intrinsic::fmuladd) &&
      T->getScalarSizeInBits() > 16)
    return flush(B.CreateIntrinsic(
        T, Intrinsic::fma,
        {flush(Arguments[0]), flush(Arguments[1]), flush(Arguments[2])}));
  if (Strict && Strict->getRoundingMode() != RoundingMode::Dynamic)
    Math.Rounding = Strict->getRoundingMode().value_or(Math.Rounding);
  // The tables' versions of these round to nearest.
  if (Name.contains("rint") || Name == "nearbyint")
    if (Math.Rounding != RoundingMode::NearestTiesToEven)
      return nullptr;

  auto Results = emitMath(Math, Arguments, T->isStructTy() ? T->subtypes() : T);
  if (Results.empty())
    return nullptr;
  return T->isStructTy() ? pack(T, Results) : Results[0];
}

static MathCall findByName(StringRef Name, Type *T) {
  StringRef Suffix = T->isHalfTy()     ? "f16"
                     : T->isBFloatTy() ? "bf16"
                     : T->isFloatTy()  ? "f"
                                       : "";
  // The suffix of lgammaf_r is in the middle.
  std::string Reentrant = Name.consume_back("_r") ? "_r" : "";
  return Name.consume_back(Suffix) ? findLibraryFunction(Name.str() + Reentrant)
                                   : MathCall();
}

Value *Translator::translateLibraryCall(const CallInst &Call, StringRef Name) {
  SmallVector<Value *, 3> Arguments;
  SmallVector<const Value *, 2> Pointers;
  Type *Float = nullptr;
  for (const Value *Argument : Call.args()) {
    Type *T = Argument->getType();
    if (T->isPointerTy())
      Pointers.push_back(Argument);
    else
      Arguments.push_back(mapValue(Argument));
    if (T->isFloatingPointTy())
      Float = T;
  }
  MathCall Math = Float ? findByName(Name, Float) : MathCall();
  if (!Math.Function) {
    unsupported("a call of the undefined function '" + Name + "'");
    return nullptr;
  }

  // The results that are not returned go through the pointers.
  SmallVector<Type *, 2> Types;
  if (!Call.getType()->isVoidTy())
    Types.push_back(Call.getType());
  for (char Kind : Math.Function->results().take_back(Pointers.size()))
    Types.push_back(Kind == 'f' ? Float : B.getInt32Ty());
  auto Results = emitMath(Math, Arguments, Types);
  if (Results.size() != Pointers.size() + !Call.getType()->isVoidTy() ||
      Results.empty()) {
    unsupported("a call of '" + Name + "' with the wrong signature");
    return nullptr;
  }
  for (auto [Pointer, Result] : zip(reverse(Pointers), reverse(Results))) {
    Type *T = Result->getType();
    Site &S = newAccess(Pointer, T, Layout.getABITypeAlign(T), true);
    writeValue(T, Result, emitAccess(S, Pointer));
  }
  return Results[0];
}
