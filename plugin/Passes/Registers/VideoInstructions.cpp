//===- VideoInstructions.cpp - Packed arithmetic on whole words -----------===//
//
// clang's headers write CUDA's __vadd4 and its kin as PTX's video instructions.
// Chips since sm_50 lack nearly all of them, and ptxas takes each word apart
// into its lanes. Integer arithmetic handles all lanes at once, if no carry may
// leave a lane:
//
//   asm "vadd4.u32.u32.u32 $0,$1,$2,$3;"(a, b, c)
//     =>  ((a & 0x7f7f7f7f) + (b & 0x7f7f7f7f)) ^ ((a ^ b) & 0x80808080)
//
// Legal for a lone instruction that is not volatile, whose types agree, and
// that names no lanes. It then writes every lane, so only .add reads c.
//
//===----------------------------------------------------------------------===//

#include "Passes/Passes.h"
#include "Support/Diagnostics.h"
#include "Target/GPUTarget.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gpufix;

namespace {
struct Video {
  /// Such as "add" and "sat", or "set" and "lt".
  StringRef Operation, Suffix;
  unsigned LaneBits;
  bool IsSigned;
};

/// Arithmetic on a word's lanes. A flag is a lane's top bit, with the rest 0.
class Lanes {
public:
  Lanes(CallInst &Call, const Video &V)
      : B(&Call), V(V),
        Tops(APInt::getSplat(32, APInt::getSignMask(V.LaneBits))) {}

  Value *compute(CallInst &Call) {
    Value *X = fix(Call.getArgOperand(0)), *Y = fix(Call.getArgOperand(1));
    if (V.Operation == "set")
      return toOnes(compare(X, Y));
    if (V.Operation == "min")
      return pick(less(X, Y), X, Y);
    if (V.Operation == "max")
      return pick(less(X, Y), Y, X);
    if (V.Operation == "avrg")
      return average(X, Y);
    if (V.Operation == "absdiff") {
      Value *Distance = distance(X, Y);
      if (V.Suffix == "add")
        return total(Distance, Call.getArgOperand(2));
      return V.Suffix == "sat" && V.IsSigned
                 ? pick(top(Distance), B.getInt(~Tops), Distance)
                 : Distance;
    }
    Value *Wrapped = V.Operation == "add" ? add(X, Y) : subtract(X, Y);
    return V.Suffix == "sat" ? saturate(X, Y, Wrapped) : Wrapped;
  }

private:
  /// An operand is read several times, and all must see one value.
  Value *fix(Value *X) {
    return isGuaranteedNotToBeUndefOrPoison(X) ? X : B.CreateFreeze(X);
  }
  Value *top(Value *X) { return B.CreateAnd(X, Tops); }
  Value *rest(Value *X) { return B.CreateAnd(X, ~Tops); }
  Value *flip(Value *X) { return B.CreateXor(X, Tops); }
  Value *toOnes(Value *Flags) { return B.CreateLShr(Flags, V.LaneBits - 1); }
  Value *toMask(Value *Flags) {
    return B.CreateMul(toOnes(Flags), B.getInt32((1U << V.LaneBits) - 1));
  }
  Value *pickBits(Value *Mask, Value *Set, Value *Clear) {
    return B.CreateXor(B.CreateAnd(B.CreateXor(Set, Clear), Mask), Clear);
  }
  Value *pick(Value *Flags, Value *Set, Value *Clear) {
    return pickBits(toMask(Flags), Set, Clear);
  }
  /// Keeps the lanes' order and distances, and makes them unsigned.
  Value *bias(Value *X) { return V.IsSigned ? flip(X) : X; }

  Value *add(Value *X, Value *Y) {
    Value *Low = rest(X);
    Low = B.CreateAdd(Low, rest(Y));
    return B.CreateXor(Low, top(B.CreateXor(X, Y)));
  }

  /// Subtracts all but the top bits, which are left set where none is borrowed.
  Value *subtractRest(Value *X, Value *Y) {
    Value *Guarded = B.CreateOr(X, Tops);
    return B.CreateSub(Guarded, rest(Y));
  }

  Value *subtract(Value *X, Value *Y) {
    Value *Low = subtractRest(X, Y);
    return B.CreateXor(Low, flip(top(B.CreateXor(X, Y))));
  }

  Value *less(Value *X, Value *Y) {
    Value *Borrowed = B.CreateNot(subtractRest(X, Y));
    return top(pickBits(B.CreateXor(X, Y), V.IsSigned ? X : Y, Borrowed));
  }

  Value *compare(Value *X, Value *Y) {
    StringRef Test = V.Suffix;
    Value *Flags = nullptr;
    if (Test == "eq" || Test == "ne") {
      Value *Bits = B.CreateXor(X, Y);
      Flags = top(B.CreateOr(B.CreateAdd(rest(Bits), B.getInt(~Tops)), Bits));
    } else {
      Flags = Test == "lt" || Test == "ge" ? less(X, Y) : less(Y, X);
    }
    return Test == "eq" || Test == "ge" || Test == "le" ? flip(Flags) : Flags;
  }

  Value *saturate(Value *X, Value *Y, Value *Wrapped) {
    bool IsAdd = V.Operation == "add";
    if (!V.IsSigned)
      return IsAdd ? B.CreateOr(Wrapped, toMask(less(Wrapped, X)))
                   : pick(less(X, Y), B.getInt32(0), Wrapped);
    Value *MayOverflow = B.CreateXor(X, IsAdd ? B.CreateNot(Y) : Y);
    Value *Overflows = top(B.CreateAnd(MayOverflow, B.CreateXor(X, Wrapped)));
    Value *Limit = B.CreateAdd(toOnes(top(X)), B.getInt(~Tops));
    return pick(Overflows, Limit, Wrapped);
  }

  /// Rounds away from zero.
  Value *average(Value *X, Value *Y) {
    Value *Bits = B.CreateXor(X, Y);
    Value *Half = rest(B.CreateLShr(Bits, 1));
    if (!V.IsSigned)
      return B.CreateSub(B.CreateOr(X, Y), Half);
    Value *Biased = flip(X);
    Value *Floor = B.CreateAdd(B.CreateAnd(Biased, flip(Y)), Half);
    return flip(B.CreateAdd(Floor, B.CreateAnd(toOnes(top(Floor)), Bits)));
  }

  Value *distance(Value *X, Value *Y) {
    Value *Mask = toMask(less(X, Y));
    Value *Swap = B.CreateAnd(B.CreateXor(X, Y), Mask);
    Value *Larger = bias(B.CreateXor(X, Swap));
    return B.CreateSub(Larger, bias(B.CreateXor(Y, Swap)));
  }

  Value *total(Value *X, Value *Sum) {
    for (unsigned Shift = 0; Shift < 32; Shift += V.LaneBits)
      Sum = B.CreateAdd(
          Sum, B.CreateAnd(B.CreateLShr(X, Shift), (1U << V.LaneBits) - 1));
    return Sum;
  }

  IRBuilder<> B;
  Video V;
  APInt Tops;
};
} // namespace

static std::optional<Video> parse(const CallInst &Call) {
  const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  if (!Asm || Asm->hasSideEffects() ||
      StringRef(Asm->getConstraintString()) != "=r,r,r,r" ||
      !all_of(Asm->getFunctionType()->subtypes(),
              [](const Type *Ty) { return Ty->isIntegerTy(32); }))
    return std::nullopt;
  static const Regex Form(
      R"(^ *v(add|sub|avrg|absdiff|min|max|set)([24])(\.[su]32)(\3\3|\3))"
      R"((\.(sat|add|eq|ne|lt|le|gt|ge))? +\$0, *\$1, *\$2, *\$3; *$)");
  SmallVector<StringRef> Parts;
  if (!Form.match(Asm->getAsmString(), &Parts))
    return std::nullopt;
  Video V{Parts[1], Parts[6], Parts[2] == "4" ? 8U : 16U, Parts[3] == ".s32"};
  bool IsDistance = V.Operation == "absdiff";
  bool IsComparison = V.Suffix.size() == 2;
  // Chips still have the distance of unsigned bytes.
  if (IsComparison != (V.Operation == "set") ||
      (V.Suffix == "add" && !IsDistance) ||
      (IsDistance && V.LaneBits == 8 && !V.IsSigned))
    return std::nullopt;
  return V;
}

bool gpufix::expandVideoInstructions(Module &M, const PassContext &Ctx) {
  if (getVendor(M) != Vendor::NVIDIA)
    return false;
  bool Changed = false;
  for (Function &F : M) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      auto *Call = dyn_cast<CallInst>(&I);
      std::optional<Video> V = Call ? parse(*Call) : std::nullopt;
      if (!V || !Ctx.tunes(F))
        continue;
      remarkDone(PassID::Registers, "VideoInstruction", I,
                 "replaced a video instruction with integer arithmetic");
      I.replaceAllUsesWith(Lanes(*Call, *V).compute(*Call));
      I.eraseFromParent();
      Changed = true;
    }
  }
  return Changed;
}
