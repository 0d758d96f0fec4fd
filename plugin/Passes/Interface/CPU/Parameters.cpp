//===- Parameters.cpp - The parameters of a kernel made for a CPU ---------===//
//
// A CPU's ABI splits a small struct into registers. Only unoptimized IR shows
// which pieces belong together, and a launch must not change with -O or -g. So
// the pieces stay, and are noted for the manifest and the runtime.
//
// A large struct on AArch64, and a C++ class that is not trivial, travel as the
// address of a copy, which the callee may write. A launch has to pass the
// bytes:
//
//   @k(ptr dead_on_return %big)  =>  @k(ptr byval([40 x i8]) align 8 %big)
//
// Legal where the signature or the mangled name shows this at every -O level.
// Debug info gives the size; without it, the kernel takes the bytes up to the
// last that it can reach. Any other such parameter stays a pointer, and each
// thread that may write it gets a copy of its own.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Footprint.h"
#include "Analysis/Kernels.h"
#include "Analysis/SourceParameters.h"
#include "Passes/Interface/CPU/CPUCode.h"
#include "Support/Attributes.h"
#include "Support/Producers.h"
#include "Support/SymbolNames.h"
#include "Transforms/Calls.h"
#include "Transforms/Slots.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gpufix;

/// No GPU takes more bytes of parameters.
static constexpr uint64_t MaxPrefixBytes = 32 << 10;

/// clang promises noundef of every scalar, and cannot of a struct's padding.
static bool isPiece(const Argument &Arg) {
  Type *Ty = Arg.getType();
  if (Ty->isAggregateType() ||
      (Ty->isIntegerTy() && !isPowerOf2_32(Ty->getIntegerBitWidth())))
    return true;
  return !Arg.hasAttribute(Attribute::NoUndef) && !Arg.hasByValAttr() &&
         isFromClang(*Arg.getParent());
}

static bool isWholePointer(const Argument &Arg) {
  return Arg.getType()->isPointerTy() && !Arg.hasByValAttr() && !isPiece(Arg);
}

/// Whether a CPU's ABI can make \p Args of a parameter of the C++ type \p Type.
static bool canBecome(StringRef Type, ArrayRef<Argument> Args) {
  if (Type.ends_with("*") || Type.ends_with("&"))
    // The optimizer drops the noundef of a parameter that is not used.
    return Args.size() == 1 && Args[0].getType()->isPointerTy() &&
           (isWholePointer(Args[0]) || Args[0].use_empty()) &&
           (Type.ends_with("&") || !Args[0].getDereferenceableBytes());
  if (is_contained({"bool", "char", "short", "int", "long", "float", "double"},
                   Type.substr(Type.rfind(' ') + 1)))
    return Args.size() == 1 && !Args[0].getType()->isPointerTy();
  return Args.size() < 2 || all_of(Args, isPiece) ||
         ((Type.ends_with("int128") || Type.ends_with_insensitive("complex")) &&
          none_of(Args, isWholePointer));
}

static bool isNoPointer(StringRef Type, bool InTemplate) {
  // In a template, T::type could name a pointer.
  bool IsStandardClass =
      Type.starts_with("std::") && Type.ends_with(">") && !Type.contains(">::");
  return IsStandardClass ||
         (!Type.ends_with("*") && !Type.ends_with("&") && !Type.contains('(') &&
          Type != "std::nullptr_t" && !(InTemplate && Type.contains("::")));
}

/// The pointers that \p Kernel's mangled name declares as objects of a class,
/// in each way to match its types with none, one or two parameters apiece.
static SmallBitVector findClasses(const Function &Kernel) {
  SmallVector<std::string, 8> Types = getMangledTypes(Kernel);
  ArrayRef<Argument> Args(Kernel.arg_begin(), Kernel.arg_end());
  bool IsTemplate = StringRef(demangle(Kernel.getName())).contains(">(");
  SmallBitVector Classes(Args.size()), Others = Classes;
  DenseMap<std::pair<size_t, size_t>, bool> Known;
  // Whether the types from T on match the parameters from A on.
  auto Match = [&](auto &Rest, size_t T, size_t A) -> bool {
    if (T == Types.size())
      return A == Args.size();
    if (auto Found = Known.find({T, A}); Found != Known.end())
      return Found->second;
    bool Matches = false;
    for (size_t Count = 0; Count <= 2 && A + Count <= Args.size(); ++Count) {
      if (!canBecome(Types[T], Args.slice(A, Count)) ||
          !Rest(Rest, T + 1, A + Count))
        continue;
      Matches = true;
      if (Count == 1 && isWholePointer(Args[A]) &&
          !Args[A].getDereferenceableBytes())
        (isNoPointer(Types[T], IsTemplate) ? Classes : Others).set(A);
    }
    return Known[{T, A}] = Matches;
  };
  Match(Match, 0, 0);
  return Classes.reset(Others);
}

/// Unoptimized code from clang reads a declared pointer from its slot. The
/// address of a struct it uses directly, and keeps in a slot for debuggers.
static bool bypassesItsSlot(const Argument &Arg) {
  return isFromClang(*Arg.getParent()) && !Arg.getDereferenceableBytes() &&
         Arg.hasNUsesOrMore(2) && any_of(Arg.users(), [](const User *U) {
           const auto *Store = dyn_cast<StoreInst>(U);
           return Store && !Store->isVolatile() &&
                  isa<AllocaInst>(Store->getPointerOperand()) &&
                  Store->getPointerOperand()->hasOneUse();
         });
}

static const DIType *stripQualifiers(const DIType *Ty) {
  while (const auto *Derived = dyn_cast_or_null<DIDerivedType>(Ty)) {
    if (!is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                       dwarf::DW_TAG_volatile_type},
                      Derived->getTag()))
      break;
    Ty = Derived->getBaseType();
  }
  return Ty;
}

static bool isInMemoryAt(const DbgVariableRecord &Record, const Argument &Arg) {
  if (Record.getNumVariableLocationOps() != 1)
    return false;
  const Value *Location = Record.getVariableLocationOp(0);
  const DIExpression &Path = *Record.getExpression();
  if (Location == &Arg)
    return Record.isAddressOfVariable() ? Path.getNumElements() == 0
                                        : Path.isDeref();
  // Unoptimized code keeps the address in a slot.
  return Record.isAddressOfVariable() && Path.isDeref() &&
         any_of(Arg.users(), [&](const User *U) {
           return isa<StoreInst>(U) && U->getOperand(1) == Location;
         });
}

/// The parameter of the source that debug info says lives where \p Arg points.
static const DILocalVariable *findDeclared(Argument &Arg) {
  const DISubprogram *Own = Arg.getParent()->getSubprogram();
  // Others, such as flang, say so of a reference too. rustc calls itself clang.
  if (!Own || !Own->getUnit()->getProducer().contains("clang"))
    return nullptr;
  for (Instruction &I : instructions(*Arg.getParent()))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      if (const DILocalVariable *Variable = Record.getVariable();
          isInMemoryAt(Record, Arg) && Variable->isParameter() &&
          Variable->getScope() == Own &&
          isa_and_nonnull<DICompositeType>(
              stripQualifiers(Variable->getType())))
        return Variable;
  return nullptr;
}

/// Debug info states only an alignment that the source asked for.
static Align getAlignment(const DIType *Ty) {
  if (!Ty || Ty->isStaticMember())
    return Align();
  if (uint32_t Stated = Ty->getAlignInBytes(); isPowerOf2_32(Stated))
    return Align(Stated);
  const auto *Composite = dyn_cast<DICompositeType>(Ty);
  if (Composite && !Composite->isVector()) {
    Align Largest = getAlignment(Composite->getBaseType());
    for (const DINode *Element : Composite->getElements())
      if (isa_and_nonnull<DIDerivedType>(Element))
        Largest = std::max(Largest, getAlignment(cast<DIType>(Element)));
    return Largest;
  }
  if (const auto *Derived = dyn_cast<DIDerivedType>(Ty))
    return is_contained({dwarf::DW_TAG_pointer_type,
                         dwarf::DW_TAG_reference_type,
                         dwarf::DW_TAG_rvalue_reference_type,
                         dwarf::DW_TAG_ptr_to_member_type},
                        Ty->getTag())
               ? Align(8)
               : getAlignment(Derived->getBaseType());
  const auto *Basic = dyn_cast<DIBasicType>(Ty);
  bool IsPair = Basic && Basic->getEncoding() == dwarf::DW_ATE_complex_float;
  return assumeAligned(PowerOf2Ceil(Ty->getSizeInBits() / (IsPair ? 16 : 8)));
}

/// The most that the code could be taking for granted of \p Arg.
static Align getAssumedAlignment(Argument &Arg, const PointerUses &Uses) {
  Align Largest = Arg.getParamAlign().valueOrOne();
  for (const PointerAccess &Access : Uses.accesses()) {
    Instruction &I = Access.instruction();
    MaybeAlign Own;
    if (isa<LoadInst, StoreInst>(I))
      Own = getLoadStoreAlignment(&I);
    else if (auto *Call = dyn_cast<CallBase>(&I))
      Own = Call->getParamAlign(Access.Operand->getOperandNo());
    else
      Own = Align(8);
    Largest = std::max(Largest, Own.valueOrOne());
  }
  return Largest;
}

/// Where the last byte that is reached through \p Arg ends; 0 if unknown.
static uint64_t measurePrefix(Argument &Arg, Analyses &AM) {
  Footprint Touched = Footprint::measure(Arg, AM);
  if (Touched.WhyIncomplete)
    return 0;
  uint64_t End = 1;
  for (const Extent &Run : Touched.Extents) {
    // A range as loose as an index's type could reach past the host's struct.
    if (!Run.Offsets.isSingleElement() || !Run.Sizes.isSingleElement() ||
        !Run.isSurelyWithin(APInt(Extent::EndBits, MaxPrefixBytes)))
      return 0;
    End = std::max(End, Run.ends().getSignedMax().getZExtValue());
  }
  return End;
}

static void passBytes(Argument &Arg, Type *Bytes, Align A) {
  Function &Kernel = *Arg.getParent();
  AttrBuilder ByValue(Arg.getContext());
  ByValue.addByValAttr(Bytes).addAlignmentAttr(A);
  Kernel.addParamAttrs(Arg.getArgNo(), ByValue);
  for (CallBase *Call : getCallsTo(Kernel))
    Call->setAttributes(Call->getAttributes().addParamAttributes(
        Arg.getContext(), Arg.getArgNo(), ByValue));
}

static void copyForEachThread(Argument &Arg, Type *Bytes, Align A) {
  Function &Kernel = *Arg.getParent();
  AllocaInst *Own = createSlot(Kernel, Bytes, A, Arg.getName() + ".private");
  Arg.replaceAllUsesWith(Own);
  IRBuilder<>(Own->getNextNode())
      .CreateMemCpy(Own, A, &Arg, Arg.getParamAlign(),
                    Bytes->getArrayNumElements());
  for (Attribute::AttrKind Kind :
       {Attribute::WriteOnly, Attribute::ReadNone, Attribute::Initializes})
    Arg.removeAttr(Kind);
}

/// \p Arg points to a copy of a struct. \p IsStable says that the IR shows as
/// much at every -O level.
static void restoreObject(Argument &Arg, const DILocalVariable *Declared,
                          bool IsStable, SourceParameter &Result,
                          Analyses &AM) {
  Function &Kernel = *Arg.getParent();
  PointerUses Uses(Arg);
  Align A = getAssumedAlignment(Arg, Uses);
  uint64_t Size = Arg.getDereferenceableBytes();
  if (Declared) {
    Size = Declared->getSizeInBits().value_or(0) / 8;
    A = std::max(A, commonAlignment(getAlignment(Declared->getType()), Size));
  }
  if (!IsStable) {
    Result.Form = SourceForm::Copy;
    Result.CopyBytes = Size;
  }
  if (!Size && (Size = measurePrefix(Arg, AM)) && IsStable)
    Result.Form = SourceForm::Prefix;

  if (!Size) {
    Result.Form = SourceForm::Copy;
    std::string Cause =
        describe(Arg) + " is a struct whose size the IR does not show, ";
    std::string Remedy = formatv("; compile with -g, or state its size with "
                                 "by-value={0}:{1}:SIZE:ALIGN",
                                 Kernel.getName(), Arg.getArgNo());
    if (Uses.whyWritten())
      return reportError(
          Kernel, Cause + "and each thread needs a copy to write" + Remedy);
    return reportWarning(
        Kernel,
        Cause + "so a launch must pass the device's address of it" + Remedy);
  }
  if (!IsStable && !Uses.whyWritten())
    return;
  // The struct is about to be in the kernel's own frame.
  for_each(instructions(Kernel), dropTailMarker);
  Kernel.removeFnAttr(Attribute::Memory);
  Type *Bytes = ArrayType::get(Type::getInt8Ty(Arg.getContext()), Size);
  (IsStable ? passBytes : copyForEachThread)(Arg, Bytes, A);
}

static bool isNamedByOption(const Argument &Arg, const Options &Opts) {
  const Function &Kernel = *Arg.getParent();
  return any_of(Opts.ByValue, [&](const ByValueOption &Option) {
    return Option.ArgNo == Arg.getArgNo() &&
           findBySourceName(*Kernel.getParent(), Option.Kernel) == &Kernel;
  });
}

static void restoreKernel(Function &Kernel, const PassContext &Ctx) {
  SmallBitVector Classes = findClasses(Kernel);
  SourceParameters Parameters;
  for (Argument &Arg : Kernel.args()) {
    SourceParameter &Result = Parameters.emplace_back();
    Result.Type = describe(*Arg.getType());
    // It places a struct on AArch64's stack, and NVPTX would obey it too.
    Arg.removeAttr(Attribute::StackAlignment);
    if (Arg.hasStructRetAttr()) {
      reportError(Kernel, "a kernel must return void and take a fixed list of "
                          "parameters; return results through a pointer");
      Arg.removeAttr(Attribute::StructRet);
      continue;
    }
    if (!Arg.getType()->isPointerTy() || Arg.hasByValAttr() ||
        isNamedByOption(Arg, Ctx.Opts)) {
      Result.Form = isPiece(Arg) ? SourceForm::Piece : SourceForm::Plain;
      continue;
    }
    bool IsOwned = isOwnedByCallee(getAttributes(Arg));
    // rustc states the attribute only when it optimizes, and with a size.
    bool IsStable =
        Classes[Arg.getArgNo()] || (IsOwned && !Arg.getDereferenceableBytes());
    const DILocalVariable *Declared = findDeclared(Arg);
    if (IsStable || IsOwned || Declared || bypassesItsSlot(Arg))
      restoreObject(Arg, Declared, IsStable, Result, Ctx.analyses());
    else if (isPiece(Arg))
      Result.Form = SourceForm::Piece;
  }
  setSourceParameters(Kernel, Parameters);
}

void gpufix::restoreParameters(Module &M, const PassContext &Ctx) {
  for (Function *Kernel : getKernels(M))
    if (!Kernel->isDeclaration())
      restoreKernel(*Kernel, Ctx);
}
