//===- Operations.cpp - Find the math that needs lowering -----------------===//

#include "Passes/Math/Operations.h"
#include "Target/MathLibrary.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

bool MathOperation::isApproximate() const {
  return isa<FPMathOperator>(I) && I->hasApproxFunc();
}

bool MathOperation::isNative() const {
  // llc selects few predicated forms, and of the constrained only fused ones.
  if (Undefined || isa<VPIntrinsic>(I))
    return false;
  const Function &User = *I->getFunction();
  Type *Ty = Operands[0]->getType()->getScalarType();
  bool IsWide = Ty->isFloatTy() || Ty->isDoubleTy();
  if (isa<ConstrainedFPIntrinsic>(I))
    return Row->Operands.size() == 3 && IsWide;
  // llc multiplies these out, unless that costs size.
  if (Row->Method == MathFunction::IntegerPower)
    return IsWide && isa<ConstantInt>(Operands[1]) && !User.hasOptSize() &&
           Operands[1]->getType()->isIntegerTy(32);
  auto Types = map_to_vector(Operands, std::mem_fn(&Value::getType));
  // These only move bits, at any type.
  if (!MathFunction::classify(*Row->getType(Types)))
    return Row->Name == "fabs" || Row->Name == "copysign";
  return Row->isNative(ResultTypes, Types, isApproximate(), User);
}

static MathOperation matchIntrinsic(Instruction &I, const MathFunction &Row) {
  MathOperation Op{&I, &Row};
  append_range(Op.Operands, ArrayRef(I.op_begin(), Row.Operands.size()));
  if (auto *Struct = dyn_cast<StructType>(I.getType()))
    append_range(Op.ResultTypes, Struct->elements());
  else
    Op.ResultTypes.push_back(I.getType());
  return Op;
}

/// A function with the right name and another signature is the user's own.
static std::optional<MathOperation> matchCall(CallBase &Call, Function &Callee,
                                              const MathSymbol &Symbol) {
  const MathFunction &Row = *Symbol.Row;
  auto Fits = [&](char Kind, Type *Ty) {
    return Kind == 'f' ? Ty == Symbol.Ty : Ty->isIntegerTy();
  };
  size_t Inputs = Row.Operands.size();
  size_t Returned = !Call.getType()->isVoidTy();
  size_t Used = Inputs + Row.Results.size() - Returned;
  if (Call.arg_size() < Used ||
      (Call.arg_size() > Used && !Symbol.TakesLocation) ||
      (Returned ? !Fits(Row.Results[0], Call.getType()) : Row.Results != "ff"))
    return std::nullopt;

  MathOperation Op{&Call, &Row, &Callee};
  if (Returned)
    Op.ResultTypes.push_back(Call.getType());
  for (auto [Kind, Operand] : zip(Row.Operands, Call.args())) {
    if (!Fits(Kind, Operand->getType()))
      return std::nullopt;
    Op.Operands.push_back(Operand);
  }
  for (auto [Kind, Operand] :
       zip(Row.Results.drop_front(Returned), drop_begin(Call.args(), Inputs))) {
    if (!Operand->getType()->isPointerTy())
      return std::nullopt;
    ++Op.Destinations;
    Op.ResultTypes.push_back(Kind == 'f' ? Symbol.Ty
                                         : Type::getInt32Ty(Call.getContext()));
  }
  return Op;
}

std::optional<MathOperation> gpufix::matchUndefined(CallBase &Call,
                                                    Function &Callee) {
  if (std::optional<MathSymbol> Symbol = MathSymbol::find(Callee)) {
    // With -fno-builtin, another module may define the name as it likes.
    if (Call.isNoBuiltin() && !Symbol->TakesLocation)
      return std::nullopt;
    return matchCall(Call, Callee, *Symbol);
  }
  // flang passes it exponents of any width.
  if (Callee.getName().starts_with("__ocml_pown_f") &&
      Call.getType()->isFloatingPointTy())
    return matchCall(Call, Callee,
                     {&MathFunction::get("powi"), Call.getType()});
  MathOperation Op{&Call, nullptr, &Callee};
  append_range(Op.Operands, Call.args());
  Op.ResultTypes.push_back(Call.getType());
  return Op;
}

SmallVector<MathOperation, 0> gpufix::findMathOperations(Module &M) {
  // A null row is for an undefined function.
  DenseMap<Value *, const MathFunction *> Callees;
  for (Function &F : M) {
    const MathFunction *Row = MathFunction::findIntrinsic(F.getName());
    if (Row ? F.getIntrinsicID() != Intrinsic::not_intrinsic
            : isUndefinedMath(F))
      Callees[&F] = Row;
  }
  SmallVector<MathOperation, 0> Found;
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      if (I.getOpcode() == Instruction::FRem)
        Found.push_back(matchIntrinsic(I, MathFunction::get("fmod")));
      auto *Call = dyn_cast<CallBase>(&I);
      auto Known =
          Call ? Callees.find(Call->getCalledOperand()) : Callees.end();
      if (Known == Callees.end())
        continue;
      if (Known->second)
        Found.push_back(matchIntrinsic(I, *Known->second));
      else if (std::optional<MathOperation> Op =
                   matchUndefined(*Call, *cast<Function>(Known->first)))
        Found.push_back(*Op);
    }
  }
  return Found;
}
