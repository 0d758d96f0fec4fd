//===- Runtime.cpp - Stand in for Flang's runtime -------------------------===//
//
// Flang calls its runtime for many intrinsics, and for much of what is done to
// an array through its descriptor. A GPU has no such library, so each entry
// point gets an internal body from runtime/device/fortran:
//
//   declare float @_FortranASumReal4(ptr, ptr, i32, i32, ptr)
//     =>   define internal float @gpufix.fortran.SumReal4(ptr, ptr, ...)
//
// Legal since only the compiler may use these names, and the routines keep no
// state. They work on the same descriptors and heap blocks as Flang's own would
// in another module. The state of an I/O statement is their own, though, so a
// module that needs more I/O than they have gets none of it. OpenMP's is the
// exception: what is left there ends in an error or a trap.
//
// This comes after inlining, when a helper's descriptors are in its caller's
// sight.
//
//===----------------------------------------------------------------------===//

#include "Passes/Libcalls/Fortran/Fortran.h"
#include "Passes/Libcalls/Supply.h"
#include "Passes/Passes.h"
#include "Support/Compat.h"
#include "Support/Producers.h"
#include "Target/GPUTarget.h"
#include "Target/MathFunctions.h"
#include "Transforms/Calls.h"
#include "Transforms/LibraryLink.h"
#include "Transforms/Slots.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace gpufix;

static constexpr StringLiteral BeginPrint = "ioBeginExternalListOutput";
/// The room for `struct record` in runtime/device/fortran/print.c.
static constexpr unsigned RecordBytes = 96;

namespace {
/// A routine, and how a declaration's operands reach it.
struct Binding {
  Function *Routine;
  std::string Result, Operands;

  Libcall describe() const { return {"", Result, Operands}; }
};

class RuntimeSupplier {
public:
  RuntimeSupplier(Function &Model, const PassContext &Ctx)
      : Model(Model), Ctx(Ctx),
        Link(DeviceLibrary(DeviceLibrary::Fortran), Model, Ctx.Opts, Pending) {}

  /// Returns the functions that it has added, which are yet to be finished.
  FunctionSet supply(ArrayRef<Function *> Entries);
  void finish(const FunctionSet &Routines);

private:
  std::optional<Binding> bind(Function &Entry);
  void define(Function &Entry, const Binding &Found);

  Function &Model;
  const PassContext &Ctx;
  const FunctionSet Pending;
  LibraryLink Link;
};
} // namespace

static char getLetter(Type *Ty, char ForInteger) {
  if (Ty->isVoidTy())
    return 'v';
  return Ty->isPointerTy() ? 'p' : Ty->isIntegerTy() ? ForInteger : 'x';
}

/// A routine leaves out the last operands if it has no use for them, and Flang
/// 19 returns an empty struct for nothing.
static bool fits(const Function &Entry, const Binding &Found) {
  CallForm Form(Entry);
  ArrayRef<Type *> Operands = Form.Ty->params();
  Type *Result = Form.Ty->getReturnType();
  if (Result->isEmptyTy())
    Result = Type::getVoidTy(Entry.getContext());
  return any_of(seq(Operands.size() + 1), [&](size_t Count) {
    Form.Ty = FunctionType::get(Result, Operands.take_front(Count), false);
    return Form.fits(Found.describe(), *Found.Routine);
  });
}

std::optional<Binding> RuntimeSupplier::bind(Function &Entry) {
  for (StringRef Suffix : {"", "_old"}) {
    Expected<Function &> Routine =
        Link.declare((Entry.getName() + Suffix).str());
    if (!Routine) {
      consumeError(Routine.takeError());
      break;
    }
    Binding Found = {&*Routine, {getLetter(Routine->getReturnType(), 'b')}, ""};
    for (Type *Ty : Routine->getFunctionType()->params())
      Found.Operands += getLetter(Ty, Ty->isIntegerTy(1) ? 'b' : 'i');
    if (getEntryName(Entry) == BeginPrint
            ? Entry.getFunctionType()->params() ==
                  Routine->getFunctionType()->params().drop_front()
            : fits(Entry, Found))
      return Found;
  }
  return std::nullopt;
}

/// Statements on one unit cannot nest, so they share their record.
static void passRecords(Function &Begin, Function &Routine) {
  DenseMap<std::pair<Function *, Value *>, AllocaInst *> Records;
  for (CallBase *Call : getCallsTo(Begin)) {
    IRBuilder<> B(Call);
    Function &F = *Call->getFunction();
    AllocaInst *&Record = Records[{&F, Call->getArgOperand(0)}];
    if (!Record) {
      Record = createSlot(F, ArrayType::get(B.getInt8Ty(), RecordBytes),
                          Align(8), "record");
      for_each(instructions(F), dropTailMarker);
    }
    SmallVector<Value *, 4> Operands = {
        B.CreateAddrSpaceCast(Record, B.getPtrTy())};
    append_range(Operands, Call->args());
    replaceCall(*Call, B.CreateCall(&Routine, Operands));
  }
}

void RuntimeSupplier::define(Function &Entry, const Binding &Found) {
  LLVMContext &Context = Entry.getContext();
  Entry.setName("gpufix.fortran." + getEntryName(Entry).str());
  Entry.clearMetadata();
  Entry.setAttributes(Entry.getAttributes().removeFnAttributes(Context));
  Entry.addFnAttrs(AttrBuilder(Context, getLibraryEnvironment(Model)));
  emitAdapter(Entry, Found.describe(), *Found.Routine);
  Entry.setLinkage(GlobalValue::InternalLinkage);
}

/// Standard output is unit 6, or -1 in Flang 19, and standard error unit 0.
static bool printsToFile(const CallBase &Begin) {
  auto *Unit = dyn_cast<ConstantInt>(Begin.getArgOperand(0));
  return Unit && !is_contained({6, -1, 0}, Unit->getSExtValue());
}

FunctionSet RuntimeSupplier::supply(ArrayRef<Function *> Entries) {
  SmallVector<std::pair<WeakVH, Binding>, 16> Bound;
  SmallVector<CallBase *, 8> Missing;
  bool IsLinked = isOpenMPLink(*Model.getParent());
  bool IsClosed = IsLinked || isWholeProgram(Ctx);
  for (Function *Entry : Entries) {
    std::optional<Binding> Found = bind(*Entry);
    StringRef Name = getEntryName(*Entry);
    size_t Before = Missing.size();
    for (CallBase *Call : getCallsTo(*Entry))
      if (!Found || hasUnsupportedType(*Call, Name) ||
          (Name == BeginPrint && printsToFile(*Call)))
        Missing.push_back(Call);
    if (Found && (Missing.size() == Before || IsClosed))
      Bound.emplace_back(Entry, *Found);
  }
  reportMissingEntries(Missing, Ctx);
  bool AwaitsRuntime =
      !IsClosed && !Model.getParent()->getModuleFlag("openmp-device");
  bool LeavesIO =
      AwaitsRuntime && any_of(Missing, [](CallBase *Call) {
        return Call->getCalledOperand()->getName().starts_with("_FortranAio");
      });
  // The link keeps each `declare target` routine, even if no region calls it.
  if (IsLinked)
    for (CallBase *Call : Missing)
      IRBuilder<>(Call).CreateIntrinsic(Intrinsic::trap, ArrayRef<Type *>(),
                                        {});
  // The errors have been given, so nothing more is to be said of these.
  if (IsClosed)
    for (CallBase *Call : Missing)
      if (!Call->getCalledOperand()->getName().ends_with(BeginPrint))
        replaceCall(*Call);

  FunctionSet Routines;
  for (auto &[Handle, Found] : Bound) {
    // An entry goes with its last call.
    auto *Entry = cast_or_null<Function>(Handle);
    if (!Entry || (LeavesIO && getEntryName(*Entry).starts_with("io")))
      continue;
    if (getEntryName(*Entry) == BeginPrint) {
      passRecords(*Entry, *Found.Routine);
      continue;
    }
    define(*Entry, Found);
    Routines.insert(Entry);
  }
  Routines.set_union(cantFail(Link.link(Ctx.analyses())));
  return Routines;
}

void RuntimeSupplier::finish(const FunctionSet &Routines) {
  SmallVector<Function *, 16> Roots;
  for (Function &F : *Model.getParent())
    if (!F.isDeclaration() && (!Routines.contains(&F) || F.hasAddressTaken()))
      Roots.push_back(&F);
  // Some call each other, so they would not come to be unused.
  FunctionSet Live = withCallees(Roots);
  SmallVector<Function *, 16> Adapters;
  for (Function *F : Routines) {
    if (Live.contains(F)) {
      lowerBuiltins(*F);
      continue;
    }
    F->dropAllReferences();
    if (F->getName().starts_with("gpufix.fortran."))
      Adapters.push_back(F);
  }
  for (Function *F : Adapters)
    F->eraseFromParent();
  Link.finish();
  for (Function &F : make_early_inc_range(*Model.getParent()))
    if (F.getName().starts_with("__gpufix_fortran_") && F.use_empty())
      F.eraseFromParent();
}

bool gpufix::isFromFlang(const Module &M) {
  auto NamesFlang = [](StringRef Name) { return Name.contains("flang"); };
  // Flang 19 does not name itself, and a link replaces the file's name.
  return hasProducer(M, NamesFlang) || M.getSourceFileName() == "FIRModule" ||
         any_of(M.global_values(), [](const GlobalValue &Symbol) {
           return is_contained({"_QF", "_QM", "_QQ"},
                               Symbol.getName().take_front(3));
         });
}

/// The host has no use for them, and PTX cannot export the tables of a type
/// that contains itself. Each module that uses one has its own copy.
bool gpufix::hideFortranTypes(Module &M, const PassContext &Ctx) {
  if (!getVendor(M) || !isWholeProgram(Ctx))
    return false;
  bool Changed = false;
  for (GlobalVariable &Variable : M.globals()) {
    // The user's own names are in lower case.
    StringRef Name = Variable.getName();
    if (Name.starts_with("_Q") &&
        (Name.contains("EX") || Name.starts_with("_QQ")) &&
        Variable.isConstant() && !Variable.isDeclaration() &&
        !Variable.hasLocalLinkage()) {
      Variable.setLinkage(GlobalValue::InternalLinkage);
      Variable.setComdat(nullptr);
      Changed = true;
    }
  }
  return Changed;
}

bool gpufix::supplyFortran(Module &M, const PassContext &Ctx) {
  // Flang has no target with narrower pointers.
  if (!getVendor(M) || M.getDataLayout().getPointerSizeInBits() != 64)
    return false;
  SmallVector<Function *, 16> Entries;
  for (Function &F : M)
    if (!getEntryName(F).empty() && !MathSymbol::find(F))
      Entries.push_back(&F);
  auto FindUsers = [&](const FunctionSet &Routines) {
    FunctionSet Callees = Routines, Users;
    if (Function *Malloc = M.getFunction("malloc"))
      Callees.insert(Malloc);
    for (Function *Callee : Callees)
      for (CallBase *Call : getCallsTo(*Callee))
        if (Function *F = Call->getFunction();
            !Routines.contains(F) && Ctx.tunes(*F))
          Users.insert(F);
    return Users;
  };
  if (Entries.empty())
    return isFromFlang(M) &&
           specializeRoutines(FindUsers({}), {}, Ctx.analyses());

  Function &Model = createModel(*Entries[0]);
  RuntimeSupplier Supplier(Model, Ctx);
  FunctionSet Routines = Supplier.supply(Entries);
  specializeRoutines(FindUsers(Routines), Routines, Ctx.analyses());
  Supplier.finish(Routines);
  Model.eraseFromParent();
  return true;
}
