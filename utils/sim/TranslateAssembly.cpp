//===- TranslateAssembly.cpp - The inline PTX that libdevice uses ---------===//
//
// Either one floating-point instruction, or a straight line of 32-bit integer
// arithmetic with carries. Programs also read the dynamic shared size this way.
//
//===----------------------------------------------------------------------===//

#include "Translator.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gpufix::sim;

namespace {
/// The values of the operands, as "$0", and of the text's own registers.
using Registers = StringMap<Value *>;

struct Statement {
  StringRef Opcode;
  SmallVector<StringRef, 4> Names;
  /// One for each name; null for a register that has not been written.
  SmallVector<Value *, 4> Values;

  /// Whether the last operands, after \p Outputs others, have these types.
  bool reads(unsigned Outputs, ArrayRef<Type *> Types) const {
    return Values.size() == Outputs + Types.size() &&
           llvm::equal(
               drop_begin(Values, Outputs), Types,
               [](Value *V, Type *T) { return V && V->getType() == T; });
  }
};
} // namespace

/// add, sub, mul and mad on u32, with or without a carry in and out.
static bool emitCarrying(IRBuilder<> &B, const Statement &S, Registers &Known) {
  StringRef Opcode = S.Opcode;
  if (!Opcode.consume_back(".u32"))
    return false;
  bool CarriesOut = Opcode.consume_back(".cc");
  bool Upper = Opcode.consume_back(".hi");
  bool Multiplies = Upper || Opcode.consume_back(".lo");
  bool CarriesIn = Opcode.consume_back("c");
  Type *Word = B.getInt32Ty();
  Value *Carry = CarriesIn ? Known.lookup("CC.CF") : B.getInt64(0);
  if (!Carry ||
      !(Multiplies ? Opcode == "mul" || Opcode == "mad"
                   : Opcode == "add" || Opcode == "sub") ||
      !S.reads(1, SmallVector<Type *>(Opcode == "mad" ? 3 : 2, Word)))
    return false;

  auto Wide = [&](Value *V) { return B.CreateZExt(V, B.getInt64Ty()); };
  Value *Sum = Wide(S.Values[1]);
  if (Multiplies) {
    Value *Product = B.CreateMul(Sum, Wide(S.Values[2]));
    Sum = Upper ? B.CreateLShr(Product, 32) : B.CreateAnd(Product, UINT32_MAX);
  }
  if (Opcode != "mul") {
    Value *Term = B.CreateAdd(Wide(S.Values.back()), Carry);
    Sum = Opcode == "sub" ? B.CreateSub(Sum, Term) : B.CreateAdd(Sum, Term);
  }
  Known[S.Names[0]] = B.CreateTrunc(Sum, Word);
  if (CarriesOut)
    Known["CC.CF"] = B.CreateAnd(B.CreateLShr(Sum, 32), 1);
  return true;
}

static bool emitStatement(IRBuilder<> &B, const Statement &S,
                          Registers &Known) {
  Type *Word = B.getInt32Ty(), *Long = B.getInt64Ty(),
       *Double = B.getDoubleTy();
  ArrayRef<Value *> V = S.Values;
  if (S.Opcode == "mov.b64" && S.reads(2, Long)) {
    Known[S.Names[0]] = B.CreateTrunc(V[2], Word);
    Known[S.Names[1]] = B.CreateTrunc(B.CreateLShr(V[2], 32), Word);
  } else if (S.Opcode == "mov.b64" && S.reads(1, {Word, Word})) {
    Value *Upper = B.CreateShl(B.CreateZExt(V[2], Long), 32);
    Known[S.Names[0]] = B.CreateOr(Upper, B.CreateZExt(V[1], Long));
  } else if (S.Opcode == "setp.equ.f64" && S.reads(1, {Double, Double})) {
    Known[S.Names[0]] = B.CreateFCmpUEQ(V[1], V[2]);
  } else if (S.Opcode == "selp.f64" &&
             S.reads(1, {Double, Double, B.getInt1Ty()})) {
    Known[S.Names[0]] = B.CreateSelect(V[3], V[1], V[2]);
  } else {
    return S.Opcode == ".reg" || emitCarrying(B, S, Known);
  }
  return true;
}

/// Gives null for assembly that is not modelled.
Value *Translator::translatePTX(const CallInst &Call, StringRef Text) {
  Type *T = Call.getType();
  ArrayRef<Type *> Outputs = T->isStructTy() ? T->subtypes() : T;
  Registers Known = {{"0", B.getInt32(0)}};
  for (auto [Index, Argument] : enumerate(Call.args()))
    Known["$" + utostr(Outputs.size() + Index)] = mapValue(Argument);

  for (StringRef Line : split(Text, ';')) {
    Statement S;
    constexpr StringLiteral Separators = " \t\n,{}";
    std::tie(S.Opcode, Line) = getToken(Line, Separators);
    if (S.Opcode.empty())
      continue;
    SplitString(Line, S.Names, Separators);
    for (StringRef Name : S.Names)
      S.Values.push_back(Known.lookup(Name));
    if (is_contained({"mov.u32", "mov.b32"}, S.Opcode) && S.Names.size() == 2 &&
        S.Names[1].ltrim('%') == "dynamic_smem_size") {
      Known[S.Names[0]] =
          emitOperation(newSite("llvm.nvvm.read.ptx.sreg.dynamic_smem_size"),
                        {}, B.getInt32Ty());
      continue;
    }
    if (emitStatement(B, S, Known))
      continue;
    if (S.Names.size() < 2 || S.Names[0] != "$0" ||
        is_contained(drop_begin(S.Values), nullptr))
      return nullptr;
    auto Results = emitMath(findNVIDIAInstruction(S.Opcode),
                            ArrayRef(S.Values).drop_front(), T);
    if (Results.empty())
      return nullptr;
    Known["$0"] = Results[0];
  }

  SmallVector<Value *, 2> Results;
  for (auto [Index, Output] : enumerate(Outputs)) {
    Results.push_back(Known.lookup("$" + utostr(Index)));
    if (!Results.back() || Results.back()->getType() != Output)
      return nullptr;
  }
  return T->isStructTy() ? pack(T, Results) : Results[0];
}
