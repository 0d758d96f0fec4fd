//===- ComplexPowers.cpp - Multiply out a complex number's whole powers ---===//
//
// For AMDGPU, Flang turns `z**n` into `exp(n * log(z))`. That is slow and not
// exact, so the square of (0, 1) is not -1, and `z**0` may be a NaN. The CPU's
// routine multiplies:
//
//   %l = call { float, float } @__ocml_clog_f32(%z)
//   call @__ocml_cexp_f32((sitofp %n, 0) * %l)  =>  call @_FortranAcpowk(%z,
//   %n)
//
// Legal also if the source has the logarithm, since Fortran allows any form of
// an expression that is mathematically equal.
//
//===----------------------------------------------------------------------===//

#include "Passes/Libcalls/Fortran/Fortran.h"
#include "Passes/Passes.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace gpufix;

/// \p V, if it calls the ocml function \p Name in the way that Flang does.
static CallInst *asComplexCall(Value *V, StringRef Name) {
  auto *Call = dyn_cast<CallInst>(V);
  if (!Call || Call->arg_size() != 1 || !Call->getType()->isStructTy() ||
      Call->getArgOperand(0)->getType() != Call->getType() ||
      Call->getType()->getStructNumElements() != 2)
    return nullptr;
  return Call->getCalledOperand()->getName().starts_with(Name) ? Call : nullptr;
}

/// The integer that \p Real was made from, if it has at most 64 bits.
static Value *findWholeNumber(Value *Real) {
  if (auto *Cast = dyn_cast<SIToFPInst>(Real))
    return Cast->getSrcTy()->getScalarSizeInBits() <= 64 ? Cast->getOperand(0)
                                                         : nullptr;
  APSInt Whole(64, /*isUnsigned=*/false);
  bool IsExact = false;
  if (auto *Known = dyn_cast<ConstantFP>(Real))
    Known->getValue().convertToInteger(Whole, APFloat::rmTowardZero, &IsExact);
  return IsExact ? ConstantInt::get(Real->getContext(), Whole) : nullptr;
}

static bool multiplyOut(CallInst &Exp) {
  Value *Real = FindInsertedValue(Exp.getArgOperand(0), 0);
  Value *Imaginary = FindInsertedValue(Exp.getArgOperand(0), 1);
  Value *Factor = nullptr, *Inner = nullptr;
  auto LogReal = m_ExtractValue<0>(m_Deferred(Inner));
  auto LogImaginary = m_ExtractValue<1>(m_Deferred(Inner));
  if (!Real || !Imaginary ||
      !match(Real, m_FSub(m_c_FMul(m_Value(Factor),
                                   m_ExtractValue<0>(m_Value(Inner))),
                          m_c_FMul(LogImaginary, m_AnyZeroFP()))) ||
      !match(Imaginary, m_c_FAdd(m_c_FMul(LogReal, m_AnyZeroFP()),
                                 m_c_FMul(m_Specific(Factor), LogImaginary))))
    return false;
  CallInst *Log = asComplexCall(Inner, "__ocml_clog_f");
  Value *Exponent = findWholeNumber(Factor);
  if (!Log || !Exponent || Log->getType() != Exp.getType())
    return false;

  IRBuilder<> B(&Exp);
  FunctionCallee Routine = Exp.getModule()->getOrInsertFunction(
      Real->getType()->isFloatTy() ? "_FortranAcpowk" : "_FortranAzpowk",
      Exp.getType(), Exp.getType(), B.getInt64Ty());
  CallInst *Power = B.CreateCall(
      Routine, {Log->getArgOperand(0), B.CreateSExt(Exponent, B.getInt64Ty())});
  Power->setDoesNotAccessMemory();
  Power->setDoesNotThrow();
  Value *Product = Exp.getArgOperand(0);
  Exp.replaceAllUsesWith(Power);
  Exp.eraseFromParent();
  WeakVH Left = Log;
  RecursivelyDeleteTriviallyDeadInstructions(Product);
  if (Left && Log->use_empty())
    Log->eraseFromParent();
  return true;
}

bool gpufix::multiplyComplexPowers(Module &M, const PassContext &) {
  SmallVector<CallInst *, 8> Calls;
  for (StringRef Name : {"__ocml_cexp_f32", "__ocml_cexp_f64"})
    if (Function *Exp = M.getFunction(Name); Exp && isFromFlang(M))
      for (User *U : Exp->users())
        if (CallInst *Call = asComplexCall(U, Name))
          Calls.push_back(Call);
  return count_if(Calls, [](CallInst *Exp) { return multiplyOut(*Exp); }) != 0;
}
