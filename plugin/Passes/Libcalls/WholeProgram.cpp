//===- WholeProgram.cpp - A module that no other will be linked with ------===//
//
// With the option whole-program, only the host can name a symbol, and it names
// only kernels and variables. So helpers become internal, what nothing reaches
// is erased, and a symbol that is reached and undefined is an error.
//
// A module with no kernel is for some other use, and keeps what it exports.
//
//===----------------------------------------------------------------------===//

#include "Analysis/CLibrary.h"
#include "Analysis/Kernels.h"
#include "Analysis/Markers.h"
#include "Passes/Libcalls/Libcalls.h"
#include "Passes/Passes.h"
#include "Support/Diagnostics.h"
#include "Support/Embedding.h"
#include "Target/ChipChecks.h"
#include "Target/DriverSymbols.h"
#include "Target/MathLibrary.h"
#include "Transforms/Reach.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace gpufix;

/// The most links of a chain that a message shows.
static constexpr unsigned MaxChain = 12;

static bool isEntry(GlobalValue &Symbol) {
  auto *F = dyn_cast_or_null<Function>(Symbol.getAliaseeObject());
  return F && !F->isDeclaration() && (isKernel(*F) || isShader(*F));
}

/// The host has no use for a vtable, or for what describes a class.
static bool isHostVariable(GlobalValue &Symbol) {
  auto *Variable = dyn_cast_or_null<GlobalVariable>(Symbol.getAliaseeObject());
  return Variable && !Variable->isDeclarationForLinker() &&
         !Symbol.getName().starts_with("_ZT") &&
         (!Symbol.hasLocalLinkage() || Variable->isExternallyInitialized());
}

/// Kernels come first, so that a chain starts at one if it can.
static Reach findReach(Module &M) {
  Reach Live(M);
  Live.addRoots(isEntry);
  bool HasEntry = any_of(M, isEntry);
  Live.addRoots([&](GlobalValue &Symbol) {
    return isHostVariable(Symbol) ||
           (!HasEntry && !Symbol.isDeclarationForLinker() &&
            !Symbol.hasLocalLinkage());
  });
  return Live;
}

/// Whether a later step, or LLVM, may make a new call of \p Symbol by its name.
static bool isRuntimeFunction(GlobalValue &Symbol) {
  auto *F = dyn_cast<Function>(&Symbol);
  return F && !F->isDeclarationForLinker() && !F->hasLocalLinkage() &&
         (F->getName().starts_with("__") || findLibcall(F->getName()) ||
          findLibFunc(*F) || F->getReturnType()->isFP128Ty());
}

static bool internalize(GlobalValue &Symbol) {
  Symbol.setLinkage(GlobalValue::InternalLinkage);
  if (auto *Object = dyn_cast<GlobalObject>(&Symbol))
    Object->setComdat(nullptr);
  return true;
}

bool gpufix::closeProgram(Module &M) {
  Reach Live = findReach(M);
  Live.addRoots(isRuntimeFunction);
  bool Changed = Live.prune();
  SmallVector<GlobalValue *, 8> Used;
  collectUsedGlobalVariables(M, Used, /*CompilerUsed=*/false);
  Live.Named.insert(Used.begin(), Used.end());
  for (auto &[Symbol, Via] : Live.Links) {
    // No other module has the definition that such a body stands for.
    if (Symbol->hasAvailableExternallyLinkage() ||
        (Via.From && Symbol->getValueType()->isFunctionTy() &&
         !Symbol->isDeclaration() && !Symbol->hasLocalLinkage() &&
         !isRuntimeFunction(*Symbol) && !Live.Named.contains(Symbol) &&
         isEntry(*Via.Root)))
      Changed |= internalize(*Symbol);
  }
  return Changed;
}

/// "kernel 'k' calls 'f' (a.c:3), which calls 'g' (a.c:9)"
static std::string describeChain(const Reach &Live, GlobalValue *Symbol) {
  std::string Chain;
  Reach::Link Via = Live.Links.lookup(Symbol);
  for (unsigned Length = 0; Via.From; ++Length) {
    auto *Call = dyn_cast_or_null<CallBase>(Via.At);
    std::string Step =
        Call && Call->getCalledOperand() == Symbol ? " calls " : " refers to ";
    if (Length == MaxChain) {
      Step = " leads to ";
      Via = {Via.Root, Via.Root, nullptr};
    }
    Step += describe(*Symbol);
    if (const DILocation *Loc = Via.At ? Via.At->getDebugLoc().get() : nullptr)
      Step +=
          (" (" + Loc->getFilename() + ":" + Twine(Loc->getLine()) + ")").str();
    Chain.insert(0, Step + (Length ? ", which" : ""));
    Symbol = Via.From;
    Via = Live.Links.lookup(Symbol);
  }
  return (isEntry(*Symbol) ? "kernel " : "") + describe(*Symbol) + Chain;
}

static bool isMissing(GlobalValue &Symbol, const Reach::Link &Via) {
  // Markers have their own errors, and a chip check's call is meant to fail.
  auto *F = dyn_cast<Function>(&Symbol);
  return isNeeded(Symbol) && Via.From && !isSuppliedByDriver(Symbol) &&
         !(F && hasMarkerName(*F)) &&
         !(Via.At && isChipCheck(*Via.At->getFunction()));
}

static std::string adviseOnMissing(GlobalValue &Symbol, const Options &Opts) {
  MathLibrary Math(*getVendor(*Symbol.getParent()));
  if (auto *F = dyn_cast<Function>(&Symbol);
      F && (MathSymbol::find(*F) || Math.owns(F->getName())))
    if (Error E = Math.bitcode().find(Opts.DeviceLibs).takeError())
      return toString(std::move(E));
  // The library's loadable output is always a whole program.
  return Embedding::Current ? "define it in this module"
                            : "link in the module that defines it, or build "
                              "without whole-program and link afterwards";
}

bool gpufix::checkSymbols(Module &M, const PassContext &Ctx) {
  if (!getVendor(M) || !isWholeProgram(Ctx))
    return false;
  Reach Live = findReach(M);
  for (auto &[Symbol, Via] : Live.Links)
    if (isMissing(*Symbol, Via) && !Live.Named.contains(Symbol))
      reportError(Via.At ? Place(*Via.At) : Place(M),
                  describe(*Symbol) + " is not defined, but " +
                      describeChain(Live, Symbol) + "; " +
                      adviseOnMissing(*Symbol, Ctx.Opts));
  return Live.prune();
}
