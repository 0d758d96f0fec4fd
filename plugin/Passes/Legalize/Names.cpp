//===- Names.cpp - Rename symbols that a back end cannot take -------------===//
//
// A name in PTX has only letters, digits, '_' and '$', and some are reserved.
// AMDGPU's assembler and linker give a meaning to a few. Such a symbol gets the
// spelling of Support/SymbolNames.h:
//
//   @"std.mem.copy"  =>  @"std$2Emem$2Ecopy$gpufix"
//
// That depends on the name alone, so it is legal when every module of the
// program goes through gpufix; otherwise the link fails. An LTO link makes most
// symbols local, and llc mends most local names, so those wait for the link.
//
// A name such as `param0` is legal, and the host may ask for it, but llc hides
// it with a name of its own in some functions. There, a helper gives the
// symbol's address, which is always legal.
//
// AMD's loader skips local symbols, so an internal or hidden kernel is
// exported.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Analysis/SharedBuffers.h"
#include "Passes/Passes.h"
#include "Support/Marks.h"
#include "Support/SymbolNames.h"
#include "Target/Symbols.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;
using namespace gpufix;

static Function *asKernel(GlobalValue &Symbol) {
  auto *F = dyn_cast<Function>(&Symbol);
  return F && isKernel(*F) ? F : nullptr;
}

/// Whether no other module, and no launch, can ask for \p Symbol by name.
static bool isUnseen(GlobalValue &Symbol) {
  return Symbol.hasLocalLinkage() && !asKernel(Symbol);
}

static void renameComdat(GlobalValue &Symbol, StringRef Name) {
  Module &M = *Symbol.getParent();
  auto Found = M.getComdatSymbolTable().find(Symbol.getName());
  if (Found == M.getComdatSymbolTable().end())
    return;
  Comdat &Old = Found->second;
  Comdat *New = M.getOrInsertComdat(Name);
  New->setSelectionKind(Old.getSelectionKind());
  for (GlobalObject *Member : to_vector(Old.getUsers()))
    Member->setComdat(New);
}

static void replaceSymbol(GlobalValue &Old, GlobalValue &New) {
  Old.replaceAllUsesWith(
      ConstantExpr::getPointerBitCastOrAddrSpaceCast(&New, Old.getType()));
  Old.eraseFromParent();
}

/// Of two symbols with one name, a linker keeps the stronger.
static unsigned getStrength(const GlobalValue &Symbol) {
  if (Symbol.isDeclarationForLinker())
    return 0;
  return Symbol.isWeakForLinker() ? 1 : 2;
}

/// A link may have brought a module in which \p Symbol has \p Name already.
static void rename(GlobalValue &Symbol, const std::string &Name) {
  GlobalValue *Holder = Symbol.getParent()->getNamedValue(Name);
  if (!Holder || isUnseen(Symbol)) {
    if (!Holder)
      renameComdat(Symbol, Name);
    return Symbol.setName(Name);
  }
  if (isUnseen(*Holder)) {
    Holder->setName(Name + "_local");
    return rename(Symbol, Name);
  }
  if (getStrength(Symbol) == 2 && getStrength(*Holder) == 2)
    return reportError(*Symbol.getParent(),
                       describe(Symbol) + " needs the symbol '" + Name +
                           "', which the module defines already; rename one "
                           "of them");
  renameComdat(Symbol, Name);
  if (getStrength(Symbol) <= getStrength(*Holder))
    return replaceSymbol(Symbol, *Holder);
  replaceSymbol(*Holder, Symbol);
  Symbol.setName(Name);
}

/// A later run finds a function's twin by appending to the function's name.
static std::string getNewName(StringRef Name, Vendor V) {
  if (V == Vendor::AMD && Name.consume_back(TwinSuffix))
    return escapeSymbol(Name) + TwinSuffix.str();
  return escapeSymbol(Name);
}

static void renameKernel(Function &Kernel, Vendor V) {
  Module &M = *Kernel.getParent();
  std::string Old = getSharedBytesSymbol(Kernel);
  std::string Name = getNewName(Kernel.getName(), V);
  if (!Kernel.isDeclaration())
    reportWarning(Kernel,
                  Twine(V == Vendor::NVIDIA ? "PTX" : "a code object") +
                      " cannot have this kernel's name, so its symbol is '" +
                      Name + "'; ask the driver for that, or rename it");
  rename(Kernel, Name);
  if (GlobalVariable *Bytes = M.getNamedGlobal(Old))
    if (Function *Renamed = M.getFunction(Name))
      rename(*Bytes, getSharedBytesSymbol(*Renamed));
}

/// llc numbers unnamed symbols anew in each module, so they clash in a link.
static bool legalizeUnnamed(GlobalValue &Symbol, bool MayClash) {
  if (Symbol.isDeclaration())
    return false;
  if (Function *Kernel = asKernel(Symbol)) {
    Kernel->setName("unnamed_kernel");
    reportWarning(*Kernel, "the kernel had no name, so its symbol is '" +
                               Kernel->getName() + "'; give it one");
    return true;
  }
  if (Symbol.hasLocalLinkage() && !MayClash)
    return false;
  Symbol.setName("unnamed");
  if (!Symbol.hasLocalLinkage())
    Symbol.setLinkage(GlobalValue::InternalLinkage);
  return true;
}

/// CUDA's, HIP's and OpenMP's hosts ask the driver for a variable by its name.
static void warnOfVariable(GlobalValue &Symbol, StringRef Name) {
  auto *Variable = dyn_cast<GlobalVariable>(&Symbol);
  if (Variable && !Variable->isDeclaration() && !Variable->hasLocalLinkage() &&
      (Variable->isExternallyInitialized() ||
       (Variable->hasProtectedVisibility() && !Variable->isConstant())))
    reportWarning(*Symbol.getParent(),
                  describe(Symbol) +
                      " cannot keep its name, so the host finds it only as '" +
                      Name + "'; ask the driver for that, or rename it");
}

static bool legalizeName(GlobalValue &Symbol, Vendor V, bool IsBeforeLink) {
  StringRef Name = Symbol.getName();
  if (hasLegalName(Symbol, V, /*AsLocal=*/false)) {
    // "\01f" and "f" are two names for one symbol.
    if (!Name.consume_front("\01") || !Symbol.getParent()->getNamedValue(Name))
      return false;
    rename(Symbol, Name.str());
    return true;
  }
  if (Function *Kernel = asKernel(Symbol)) {
    renameKernel(*Kernel, V);
    return true;
  }
  if (hasLegalName(Symbol, V, Symbol.hasLocalLinkage() || IsBeforeLink))
    return false;
  std::string NewName = getNewName(Name, V);
  warnOfVariable(Symbol, NewName);
  rename(Symbol, NewName);
  return true;
}

static Function &makeGetter(GlobalValue &Symbol, const Function &Model) {
  Function &Getter = *Function::Create(
      FunctionType::get(Symbol.getType(), /*isVarArg=*/false),
      GlobalValue::InternalLinkage, "gpufix.address", Symbol.getParent());
  for (Attribute::AttrKind Kind :
       {Attribute::NoInline, Attribute::OptimizeNone, Attribute::NoUnwind})
    Getter.addFnAttr(Kind);
  for (StringRef Kept : {"target-cpu", "target-features"})
    if (Model.hasFnAttribute(Kept))
      Getter.addFnAttr(Model.getFnAttribute(Kept));
  IRBuilder<>(BasicBlock::Create(Symbol.getContext(), "", &Getter))
      .CreateRet(&Symbol);
  return Getter;
}

/// llc needs a texture's own name.
static bool isTextureUse(const User *U) {
  const auto *Call = dyn_cast<IntrinsicInst>(U);
  return Call && Call->getCalledFunction()->getName().contains("texsurf");
}

static bool revealHidden(GlobalValue &Symbol) {
  StringRef Name = GlobalValue::dropLLVMManglingEscape(Symbol.getName());
  if (!mayBeHiddenInPTX(Name))
    return false;
  FunctionSet Users;
  findUsers(Symbol, Users);
  Users.remove_if([&](Function *F) { return !isHiddenInPTX(Name, *F); });
  if (Users.empty() || any_of(Symbol.users(), isTextureUse))
    return false;
  if (isUnseen(Symbol)) {
    rename(Symbol, escapeSymbol(Name));
    return true;
  }
  Function &Getter = makeGetter(Symbol, *Users.front());
  convertUsersOfConstantsToInstructions({&Symbol});
  DenseMap<Function *, Value *> Addresses;
  for (Function *F : Users)
    Addresses[F] =
        IRBuilder<>(&*F->getEntryBlock().begin()).CreateCall(&Getter);
  for (Use &U : make_early_inc_range(Symbol.uses()))
    if (auto *I = dyn_cast<Instruction>(U.getUser()))
      if (Value *Address = Addresses.lookup(I->getFunction()))
        U.set(Address);
  return true;
}

static bool exportKernel(Function &Kernel) {
  if (Kernel.hasLocalLinkage())
    Kernel.setLinkage(GlobalValue::ExternalLinkage);
  else if (!Kernel.hasHiddenVisibility())
    return false;
  Kernel.setVisibility(GlobalValue::ProtectedVisibility);
  return true;
}

bool gpufix::legalizeNames(Module &M, const PassContext &Ctx) {
  std::optional<Vendor> V = getVendor(M);
  if (!V)
    return false;
  // Renaming one symbol may erase another. Kernels come before the variables
  // that are named after them.
  SmallVector<WeakVH, 0> Suspects;
  bool HasNumberedName = false;
  for (GlobalValue &Symbol : M.global_values()) {
    StringRef Name = Symbol.getName();
    HasNumberedName |= Name.starts_with("__unnamed_");
    if (!Name.starts_with("llvm.") &&
        (Name.starts_with("\01") ||
         !hasLegalName(Symbol, *V, /*AsLocal=*/false) ||
         (V == Vendor::NVIDIA && mayBeHiddenInPTX(Name))))
      Suspects.emplace_back(&Symbol);
  }

  bool Changed = false;
  for (Value *Suspect : Suspects)
    if (auto *Symbol = cast_or_null<GlobalValue>(Suspect))
      Changed |= Symbol->hasName() ? legalizeName(*Symbol, *V, Ctx.IsBeforeLink)
                                   : legalizeUnnamed(*Symbol, HasNumberedName);
  if (V == Vendor::AMD)
    for (Function *Kernel : getKernels(M))
      Changed |= exportKernel(*Kernel);
  // A getter is a call, so it may hide a name that has been looked at.
  constexpr unsigned Rounds = 2;
  for (unsigned Round = 0; V == Vendor::NVIDIA && Round != Rounds; ++Round)
    for (Value *Suspect : Suspects)
      if (Suspect)
        Changed |= revealHidden(*cast<GlobalValue>(Suspect));
  return Changed;
}
