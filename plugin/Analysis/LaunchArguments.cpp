//===- LaunchArguments.cpp - What a launch marker is given ----------------===//

#include "Analysis/LaunchArguments.h"
#include "Analysis/SourceParameters.h"
#include "Support/Compat.h"
#include "Support/Marks.h"
#include "Support/Producers.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gpufix;

Type *gpufix::getPassedType(const CallBase &Call, unsigned ArgNo) {
  return Call.isByValArgument(ArgNo) ? Call.getParamByValType(ArgNo)
                                     : Call.getArgOperand(ArgNo)->getType();
}

bool gpufix::isIndirect(const CallBase &Call, unsigned ArgNo) {
  const auto *Callee = cast<Function>(Call.getCalledOperand());
  return Call.getAttributes().hasParamAttr(ArgNo, IndirectAttr) ||
         Callee->getAttributes().hasParamAttr(ArgNo, IndirectAttr);
}

/// Any other producer's IR means the types that it has.
static bool followsCVarargs(const CallBase &Call) {
  const Function &Caller = *Call.getFunction();
  bool IsFromRustc = Caller.hasFnAttribute("probe-stack") &&
                     Caller.getParent()->getNamedMetadata("llvm.ident");
  return IsFromRustc || isFromClang(Caller);
}

/// clang and an optimizing rustc promise this of every scalar.
static bool marksScalars(const CallBase &Call) {
  return followsCVarargs(Call) && Call.paramHasAttr(0, Attribute::NoUndef);
}

/// clang and an optimizing rustc add dead_on_return from LLVM 21 on.
static bool marksCopies(const CallBase &Call) {
  auto IsOlder = [](StringRef Name) {
    unsigned Major = 0;
    return !Name.split("clang version ").second.consumeInteger(10, Major) &&
           Major < 21;
  };
  return marksScalars(Call) &&
         Attribute::getAttrKindFromName("dead_on_return") != Attribute::None &&
         !hasProducer(*Call.getModule(), IsOlder);
}

static bool isOnlyFilledFor(const Value &Address, const CallBase &Call) {
  return all_of(Address.uses(), [&](const Use &U) {
    const auto *I = cast<Instruction>(U.getUser());
    if (isa<GetElementPtrInst>(I))
      return isOnlyFilledFor(*I, Call);
    return I == &Call || I->isLifetimeStartOrEnd() ||
           (isa<MemIntrinsic>(I) && U.getOperandNo() == 0) ||
           (isa<StoreInst>(I) && U.getOperandNo() == 1);
  });
}

bool gpufix::mayBeUnmarkedCopy(const CallBase &Call, unsigned ArgNo) {
  const auto *Slot = dyn_cast<AllocaInst>(Call.getArgOperand(ArgNo));
  return Slot && !marksCopies(Call) && followsCVarargs(Call) &&
         getTriple(*Call.getModule()).isAArch64() &&
         !Call.isByValArgument(ArgNo) &&
         Slot->getAllocationSize(Call.getDataLayout())
                 .value_or(TypeSize::getZero())
                 .getKnownMinValue() > uint64_t{2} * ArgumentWordBytes &&
         isOnlyFilledFor(*Slot, Call);
}

bool gpufix::isFromFrontEnd(const CallBase &Call) {
  return followsCVarargs(Call) ||
         Call.getModule()->getNamedMetadata("llvm.ident");
}

ArgumentKind gpufix::getArgumentKind(const CallBase &Call, unsigned ArgNo) {
  Type *Ty = getPassedType(Call, ArgNo);
  if (isIndirect(Call, ArgNo))
    return ArgumentKind::Pointer;
  // The kernel may have an __int128 in two halves.
  if (Call.isByValArgument(ArgNo) || Ty->getScalarSizeInBits() > 64)
    return ArgumentKind::Bytes;
  if (marksScalars(Call) && !Call.paramHasAttr(ArgNo, Attribute::NoUndef))
    return ArgumentKind::Piece;
  if (Ty->isPointerTy())
    return ArgumentKind::Pointer;
  if (Ty->isDoubleTy() && Call.getFunctionType()->isVarArg() &&
      followsCVarargs(Call))
    return ArgumentKind::Promoted;
  if (Ty->isFloatingPointTy())
    return ArgumentKind::Real;
  return Ty->isIntegerTy() && isPowerOf2_32(Ty->getIntegerBitWidth())
             ? ArgumentKind::Integer
             : ArgumentKind::Bytes;
}
