//===- TranslateAssembly.cpp - Inline PTX ---------------------------------===//
//
// libdevice's is either one floating-point instruction, or a straight line of
// 32-bit integer arithmetic with carries. Programs also read the dynamic shared
// size this way, and write an `atom` that has an ordering or a scope.
//
//===----------------------------------------------------------------------===//

#include "Translator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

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

/// Gives null unless \p Text is one `atom`, on a pointer and on integers.
Value *Translator::translateAtom(const CallInst &Call, StringRef Text) {
  static const Regex Form(
      R"(^atom(\.relaxed|\.acquire|\.release|\.acq_rel)?(\.cta|\.cluster|\.gpu|)"
      R"(\.sys)?(\.global|\.shared)?\.([a-z]+)(\.noftz)?\.([a-z]+)([0-9]+) )"
      R"(\$0, \[\$1\], \$2(, \$3)?;$)");
  SmallVector<StringRef, 9> Parts;
  Type *T = Call.getType();
  if (!Form.match(Text, &Parts) || !T->isIntegerTy() ||
      Parts[7] != utostr(T->getIntegerBitWidth()))
    return nullptr;
  StringRef Name = Parts[4], Kind = Parts[6];
  bool IsSwap = Name == "cas";
  unsigned Space = StringSwitch<unsigned>(Parts[3])
                       .Case(".global", GlobalSpace)
                       .Case(".shared", SharedSpace)
                       .Default(GenericSpace);
  SmallVector<Type *, 3> Operands(IsSwap ? 3 : 2, T);
  Operands[0] = PointerType::get(T->getContext(), Space);
  using RMW = AtomicRMWInst;
  bool IsReal = Kind.ends_with("f");
  auto Op = StringSwitch<RMW::BinOp>(Name)
                .Case("exch", RMW::Xchg)
                .Case("add", IsReal ? RMW::FAdd : RMW::Add)
                .Case("and", RMW::And)
                .Case("or", RMW::Or)
                .Case("xor", RMW::Xor)
                .Case("max", Kind == "s" ? RMW::Max : RMW::UMax)
                .Case("min", Kind == "s" ? RMW::Min : RMW::UMin)
                .Case("inc", RMW::UIncWrap)
                .Case("dec", RMW::UDecWrap)
                .Default(RMW::BAD_BINOP);
  if (Call.getFunctionType()->params() != ArrayRef(Operands) ||
      (!IsSwap && Op == RMW::BAD_BINOP))
    return nullptr;

  const Value *Pointer = Call.getArgOperand(0);
  Site &S = newAccess(Pointer, T, Align(Layout.getTypeStoreSize(T)), true);
  S.Polls = true;
  Value *Cell = emitAccess(S, Pointer);
  Value *Old = readValue(T, Cell), *Given = mapValue(Call.getArgOperand(1));
  Type *As = T;
  if (IsReal)
    As = StringSwitch<Type *>(Parts[7])
             .Case("16", Kind == "bf" ? B.getBFloatTy() : B.getHalfTy())
             .Case("32", B.getFloatTy())
             .Default(B.getDoubleTy());
  Value *New = IsSwap ? B.CreateSelect(B.CreateICmpEQ(Old, Given),
                                       mapValue(Call.getArgOperand(2)), Old)
                      : buildAtomicRMWValue(Op, B, B.CreateBitCast(Old, As),
                                            B.CreateBitCast(Given, As));
  writeValue(T, B.CreateBitCast(New, T), Cell);
  if (IsSwap)
    noteSwappedAdd(Call, Cell, B.CreateICmpEQ(Old, Given));
  else if (Op == RMW::FAdd)
    noteFloatAdd(As, Pointer, Cell, Old, Given, false);
  return Old;
}
