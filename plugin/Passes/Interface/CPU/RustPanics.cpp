//===- RustPanics.cpp - What a panic says, and where ----------------------===//
//
// The operands of Rust's panics change from release to release, and LTO drops
// some. So they are known by what they point to: the last may be a Location,
// and another a string or a format. Values are not formatted:
//
//   panic!("{} is odd", n)   =>   "{} is odd"
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Origins.h"
#include "Analysis/RustSymbols.h"
#include "Passes/Interface/CPU/FailurePaths.h"
#include "Target/GPUTarget.h"
#include "Transforms/Failure.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace gpufix;

/// By the start of the function's name. The text is empty where the operands
/// say it all.
static constexpr std::pair<StringLiteral, StringLiteral> PanicCauses[] = {
    {"begin_panic", ""},
    {"capacity_overflow", "capacity overflow"},
    {"expect_failed", ""},
    {"handle_alloc_error", "memory allocation failed"},
    {"handle_error", "capacity overflow, or memory allocation failed"},
    {"len_mismatch_fail", "copy_from_slice: the slices' lengths differ"},
    {"panic_already", "RefCell already borrowed"},
    {"panic_bounds_check", "index out of bounds"},
    {"panic_const_add_overflow", "attempt to add with overflow"},
    {"panic_const_div_by_zero", "attempt to divide by zero"},
    {"panic_const_div_overflow", "attempt to divide with overflow"},
    {"panic_const_mul_overflow", "attempt to multiply with overflow"},
    {"panic_const_neg_overflow", "attempt to negate with overflow"},
    {"panic_const_rem_by_zero",
     "attempt to calculate the remainder with a divisor of zero"},
    {"panic_const_rem_overflow",
     "attempt to calculate the remainder with overflow"},
    {"panic_const_shl_overflow", "attempt to shift left with overflow"},
    {"panic_const_shr_overflow", "attempt to shift right with overflow"},
    {"panic_const_sub_overflow", "attempt to subtract with overflow"},
    {"panic_display", ""},
    {"panic_explicit", "explicit panic"},
    {"panic_fmt", ""},
    {"panic_misaligned", "misaligned pointer dereference"},
    {"panic_nounwind", ""},
    {"panic_null_pointer", "null pointer dereference occurred"},
    {"panic_str", ""},
    {"slice_error_fail", "byte index is out of bounds or not a char boundary"},
    {"slice_", "range index out of range for slice"}};

// The fields of a Location, and of a piece of an older format.
static constexpr unsigned LineOffset = 16, LocationSize = 24, PieceSize = 16;

static Constant *readAt(const GlobalVariable &Variable, unsigned Offset,
                        Type *Ty) {
  return ConstantFoldLoadFromConst(
      const_cast<Constant *>(Variable.getInitializer()), Ty, APInt(64, Offset),
      Variable.getDataLayout());
}

static uint64_t getSize(const GlobalVariable &Variable) {
  return Variable.getDataLayout().getTypeAllocSize(Variable.getValueType());
}

/// The string that a field of \p Variable points to, with its variable.
static std::pair<GlobalVariable *, std::string>
readString(const GlobalVariable &Variable, unsigned Offset) {
  Constant *Pointer =
      readAt(Variable, Offset, PointerType::get(Variable.getContext(), 0));
  auto *Target = Pointer
                     ? dyn_cast<GlobalVariable>(Pointer->stripPointerCasts())
                     : nullptr;
  std::optional<StringRef> Bytes = Target ? getBytes(*Target) : std::nullopt;
  if (!Bytes)
    return {};
  return {Target, Bytes->split('\0').first.str()};
}

/// A format is a row of literals, each after its length, and of placeholders,
/// whose first byte tells which fields follow. A zero ends it.
static std::optional<std::string> readFormat(StringRef Rest) {
  std::string Text;
  while (Rest.size() > 1) {
    size_t Lead = Rest.bytes_begin()[0], Skipped = 1, Size = 0;
    if (Lead >= 0xC0) {
      Text += "{}";
      Skipped += 4 * (Lead & 1) + 2 * popcount(Lead & 0xE);
    } else if (Lead == 0x80 && Rest.size() > 3) {
      Size = support::endian::read16le(Rest.data() + 1);
      Skipped = 3;
    } else {
      Size = Lead;
    }
    Text += Rest.substr(Skipped, Size);
    Rest = Rest.substr(Skipped + Size);
  }
  if (Rest != StringRef("\0", 1))
    return std::nullopt;
  return Text;
}

static std::optional<std::string> readText(const GlobalVariable &Variable) {
  if (std::optional<StringRef> Bytes = getBytes(Variable)) {
    if (std::optional<std::string> Format = readFormat(*Bytes))
      return Format;
    if (!Bytes->contains('\0'))
      return Bytes->str();
    return std::nullopt;
  }
  // Older releases have an array of the literals between the placeholders.
  uint64_t Size = getSize(Variable);
  std::string Text;
  for (unsigned Offset = 0; Offset < Size && Size % PieceSize == 0;
       Offset += PieceSize)
    Text += (Offset ? "{}" : "") + readString(Variable, Offset).second;
  if (Text.find_first_not_of("{}") == std::string::npos)
    return std::nullopt;
  return Text;
}

/// The text or format that \p Call gives to a constructor of fmt::Arguments.
static Value *getFormatOperand(Value &V) {
  auto *Call = dyn_cast<CallBase>(&V);
  if (!Call || Call->arg_size() <= unsigned(Call->hasStructRetAttr()) ||
      !StringRef(getRustPath(Call->getCalledOperand()->getName()))
           .starts_with("core::fmt::Arguments::"))
    return nullptr;
  return Call->getArgOperand(Call->hasStructRetAttr());
}

/// What holds the text, if \p Operand is a fmt::Arguments or a part of one.
static Value &findFormat(Value &Operand) {
  Value &V = lookThrough(Operand);
  if (auto *Part = dyn_cast<ExtractValueInst>(&V); Part && !*Part->idx_begin())
    if (Value *Format = getFormatOperand(*Part->getAggregateOperand()))
      return isa<Constant, Argument>(Format) ? *Format : Operand;
  if (auto *Merged = dyn_cast<PHINode>(&V)) {
    SmallVector<Value *, 4> Formats;
    for (Value *Way : Merged->incoming_values())
      Formats.push_back(isa<AllocaInst>(Way) ? &findFormat(*Way) : Way);
    if (equal(Formats, Merged->incoming_values()) ||
        !all_of(Formats, IsaPred<Constant>))
      return Operand;
    auto *Format = cast<PHINode>(Merged->clone());
    Format->insertBefore(*Merged->getParent(), Merged->getIterator());
    copy(Formats, Format->op_begin());
    return *Format;
  }
  if (!isa<AllocaInst>(V))
    return Operand;
  SmallSetVector<Value *, 2> Stored;
  for (User *U : V.users()) {
    if (auto *Store = dyn_cast<StoreInst>(U))
      Stored.insert(Store->getValueOperand());
    else if (Value *Format = getFormatOperand(*U))
      Stored.insert(Format);
  }
  return Stored.size() == 1 && isa<Constant, Argument>(Stored[0]) ? *Stored[0]
                                                                  : Operand;
}

/// LTO moves an operand that is always the same into the callee, and on from
/// there. Returns the first such constant for which \p IsWanted holds.
static Value *findInCallees(CallBase &Call,
                            function_ref<bool(GlobalVariable &)> IsWanted,
                            unsigned Depth) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->doesNotReturn() || Depth == 0)
    return nullptr;
  for (Instruction &I : instructions(*Callee)) {
    for (Value *Operand : I.operands())
      if (auto *G = dyn_cast<GlobalVariable>(Operand);
          G && G->isConstant() && G->hasDefinitiveInitializer() && IsWanted(*G))
        return G;
    if (auto *Next = dyn_cast<CallBase>(&I))
      if (Value *Found = findInCallees(*Next, IsWanted, Depth - 1))
        return Found;
  }
  return nullptr;
}

static bool isText(GlobalVariable &G) { return readText(G).has_value(); }

static bool isLocation(GlobalVariable &G) {
  return getSize(G) == LocationSize && readString(G, 0).first;
}

static Value *findText(CallBase &Call, unsigned First) {
  for (Value *Operand :
       drop_begin(Call.args(), std::min(First, Call.arg_size()))) {
    Value &Format = findFormat(*Operand);
    bool IsComplete = false;
    auto Known = findConstants(Format, IsComplete);
    if (any_of(make_pointee_range(Known), isText))
      return &Format;
  }
  return First == 0 ? findInCallees(Call, isText, 1) : nullptr;
}

static Value *emitCause(IRBuilderBase &B, CallBase &Call) {
  std::string Path = getRustPath(Call.getCalledOperand()->getName());
  StringRef Name = StringRef(Path).rsplit("::").second, Cause = Path;
  const auto *Row = find_if(PanicCauses, [&](const auto &Row) {
    return Name.starts_with(Row.first);
  });
  if (Row != std::end(PanicCauses))
    Cause = Row->second;
  if (Name == "panic" || Path == "core::result::unwrap_failed")
    Cause = "";
  if (Path == "core::option::unwrap_failed")
    Cause = "called `Option::unwrap()` on a `None` value";
  if (Path == "core::panicking::assert_failed") {
    // The kind of comparison and both sides come before the message.
    Cause = "assertion failed";
    if (auto *Kind = dyn_cast<ConstantInt>(Call.getOperand(0)))
      Cause = Kind->isZero() ? "assertion `left == right` failed"
                             : "assertion `left != right` failed";
    return emitMessage(B, Cause, findText(Call, 3), readText);
  }
  return emitMessage(B, Cause, Cause.empty() ? findText(Call, 0) : nullptr,
                     readText);
}

/// Both are null unless \p Location points to one.
static std::pair<Value *, Value *> emitPlace(IRBuilderBase &B,
                                             Value &Location) {
  bool IsComplete = false;
  SmallVector<GlobalVariable *, 2> Known = findConstants(Location, IsComplete);
  MapVector<GlobalVariable *, std::string> Files;
  for (GlobalVariable *Variable : Known) {
    if (!isLocation(*Variable))
      return {};
    Files.insert(readString(*Variable, 0));
  }
  if (Known.empty())
    return {};
  auto Load = [&](Type *Ty, unsigned Offset) -> Value * {
    if (Constant *Field = readAt(*Known[0], Offset, Ty);
        Field && IsComplete && (Offset ? Known.size() : Files.size()) == 1)
      return Field;
    LoadInst *Field = B.CreateLoad(
        Ty, Offset ? B.CreateConstGEP1_32(B.getInt8Ty(), &Location, Offset)
                   : &Location);
    Field->setMetadata(LLVMContext::MD_invariant_load,
                       MDNode::get(B.getContext(), {}));
    return Field;
  };
  Value *File = emitTextChoice(B, *Load(B.getPtrTy(), 0), Files.takeVector(),
                               IsComplete ? "" : "?");
  return {File, Load(B.getInt32Ty(), LineOffset)};
}

void gpufix::cutRustPanic(CallBase &Call) {
  IRBuilder<> B(&Call);
  Value *Cause = emitCause(B, Call);
  std::pair<Value *, Value *> Place;
  if (!Call.arg_empty())
    Place = emitPlace(B, *Call.getArgOperand(Call.arg_size() - 1));
  if (!Place.first)
    if (Value *Location = findInCallees(Call, isLocation, 3))
      Place = emitPlace(B, *Location);
  replaceWithFailure(Call, Cause, Place.first, Place.second);
}

Function *gpufix::findPanicHandler(Module &M) {
  auto Found = find_if(M, [](Function &F) {
    return F.getName().ends_with("rust_begin_unwind");
  });
  // LTO inlines it.
  if (Found == M.end())
    Found = find_if(M, [](Function &F) {
      return F.doesNotReturn() &&
             getRustPath(F.getName()) == "core::panicking::panic_fmt";
    });
  return Found == M.end() || Found->isDeclaration() ? nullptr : &*Found;
}

static bool onlyStops(const Function &F) {
  return isRustFailure(F) ||
         is_contained({"abort", "exit", "_exit", "llvm.trap", "llvm.debugtrap",
                       "llvm.sideeffect", "llvm.x86.sse2.pause",
                       "llvm.aarch64.isb"},
                      F.getName());
}

/// Whether \p I, leaving aside a body that it calls, does what others can see.
static bool hasOwnEffect(Instruction &I) {
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    Function *Callee = Call->getCalledFunction();
    return !Callee || (Callee->isDeclaration() && !onlyStops(*Callee) &&
                       I.mayHaveSideEffects() && !isAssumeLikeIntrinsic(&I));
  }
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Value *Object = getUnderlyingObject(Store->getPointerOperand());
    auto *Parameter = dyn_cast<Argument>(Object);
    return Parameter ? !Parameter->hasStructRetAttr()
                     : !isa<AllocaInst>(Object);
  }
  return I.mayWriteToMemory() && !isa<LoadInst, FenceInst>(I);
}

/// Null for a panic, which would only lead back to the handler.
static Function *getBody(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && !isRustFailure(*Callee) ? Callee : nullptr;
}

static bool mayRun(Function &Start, InstructionTest IsWanted) {
  FunctionSet Reached;
  Reached.insert(&Start);
  for (size_t Next = 0; Next != Reached.size(); ++Next) {
    for (Instruction &I : instructions(*Reached[Next])) {
      if (IsWanted(I))
        return true;
      if (Function *Body = getBody(I))
        Reached.insert(Body);
    }
  }
  return false;
}

static bool hasEffect(Instruction &I) {
  Function *Body = getBody(I);
  return hasOwnEffect(I) || (Body && mayRun(*Body, hasOwnEffect));
}

/// The handler of std itself unwinds, and reads the environment.
static bool needsCPU(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  return Call &&
         (Call->isInlineAsm()
              ? !getVendor(*I.getModule())
              : StringRef(getRustPath(Call->getCalledOperand()->getName()))
                    .starts_with("std::"));
}

bool gpufix::isWorthCalling(Function &Handler) {
  return mayRun(Handler, hasOwnEffect) && !mayRun(Handler, needsCPU);
}

bool gpufix::endIdleLoops(Function &Handler) {
  bool Changed = false;
  for (Function *F : withCallees(&Handler)) {
    for (BasicBlock &BB : *F) {
      Instruction &Last = *BB.getTerminator();
      if (F->doesNotReturn() && isInCycle(Last) && !canReach(Last, hasEffect)) {
        replaceWithFailure(Last, "panic");
        Changed = true;
      }
    }
  }
  return Changed;
}
