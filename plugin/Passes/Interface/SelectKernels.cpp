//===- SelectKernels.cpp - The option kernel=NAME -------------------------===//
//
// A function that the option or annotate("gpufix.kernel") names becomes a
// kernel that the host can find:
//
//   define internal i32 @f()  =>  define void @f() "gpufix.kernel"
//
// Code that calls it or takes its address gets a copy that stays as it was.
// Legal unless an optimizer has fitted the function to the callers that it saw.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Candidates.h"
#include "Analysis/Kernels.h"
#include "Passes/Interface/Interface.h"
#include "Support/Diagnostics.h"
#include "Support/Marks.h"
#include "Support/Producers.h"
#include "Transforms/Signature.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace gpufix;

/// The most functions that a message lists.
static constexpr size_t MaxListed = 6;

static std::string list(ArrayRef<const Candidate *> Functions) {
  SmallVector<std::string, MaxListed> Names;
  for (const Candidate *C : Functions.take_front(MaxListed))
    Names.push_back(("'" + C->Name.full() + "'").str());
  return join(Names, ", ") + (Functions.size() > MaxListed ? ", ..." : "");
}

/// The name without scopes, arguments or capitals.
static std::string getStem(StringRef Name) {
  Name = Name.substr(0, Name.find_first_of("<(", Name.find_first_not_of("<(")));
  return Name.substr(Name.rfind(':') + 1).lower();
}

static std::string suggestNames(StringRef Given, ArrayRef<Candidate> All) {
  std::string Wanted = getStem(Given);
  unsigned Limit = 1 + Wanted.size() / 3;
  auto GetDistance = [&](const Candidate *C) {
    std::string Stem =
        getStem(C->Name.path().substr(C->Name.path().rfind(':') + 1));
    unsigned Edits =
        std::min(StringRef(Stem).edit_distance(Wanted),
                 C->Symbol->getName().edit_distance(Given, true, Limit));
    return StringRef(Stem).contains(Wanted) ? std::min(Edits, Limit) : Edits;
  };
  Candidates Defined, Near;
  for (const Candidate &C : All) {
    if (C.Body->isDeclaration())
      continue;
    Defined.push_back(&C);
    if (GetDistance(&C) <= Limit)
      Near.push_back(&C);
  }
  sort(Near, [&](const Candidate *A, const Candidate *B) {
    return std::pair(GetDistance(A), A) < std::pair(GetDistance(B), B);
  });
  if (!Near.empty())
    return "the nearest are " + list(Near);
  return (Defined.empty() ? "" : "it has " + list(Defined) + "; ") +
         "a front end leaves out a static, inline or generic function that "
         "nothing needs, so export it";
}

static bool isFromRustc(const Module &M) {
  return hasProducer(M,
                     [](StringRef Name) { return Name.starts_with("rustc "); });
}

/// One name stands for all overloads and instances that can be kernels.
static Candidates findNamed(Module &M, StringRef Given,
                            ArrayRef<Candidate> All) {
  Candidates Found = findBestFits(Given, All);
  std::string Problem;
  if (Found.empty())
    Problem = "names no function of this module; " + suggestNames(Given, All) +
              (isFromRustc(M) ? "; rustc may leave out even a pub fn, unless "
                                "it has #[no_mangle]"
                              : "");
  else if (Found[0]->Body->isDeclaration())
    Problem = "names a function that this module only declares; link in the "
              "module that defines it";
  else if (!all_equal(map_range(Found, [](auto *C) { return C->Name.path(); })))
    Problem = "could be any of " + list(Found) + "; give its scope too";
  if (!Problem.empty()) {
    reportError(M, "kernel=" + Given + " " + Problem);
    return {};
  }
  keepBest(Found, [](auto &C) { return C.Body->getReturnType()->isVoidTy(); });
  return Found;
}

/// Whether the program has \p U, and not just a list such as llvm.used.
static bool isProgramUse(const Use &U) {
  const User *Holder = U.getUser();
  if (isa<GlobalVariable>(Holder))
    return !is_contained(
        {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"},
        Holder->getName());
  return isa<Instruction, GlobalValue>(Holder) ||
         (!isa<BlockAddress>(Holder) && any_of(Holder->uses(), isProgramUse));
}

/// An alias is no entry point, so it becomes a function of its own.
static Function &separateAlias(GlobalAlias &Alias, Function &Body) {
  Function &Copy = cloneAsInternal(Body, "");
  Copy.takeName(&Alias);
  Copy.setLinkage(Alias.getLinkage());
  Alias.replaceAllUsesWith(&Body);
  Alias.eraseFromParent();
  return Copy;
}

static Function &discardResult(Function &F) {
  // C's main has to return a status, which few launches care about.
  StringRef Message = "a kernel has no result, so the value that this function "
                      "returns is discarded; store it through a pointer";
  if (F.getName() == "main")
    remarkDone(PassID::Interface, "DiscardedResult", F, Message);
  else
    reportWarning(F, Message);

  LLVMContext &Ctx = F.getContext();
  Function &New = *Function::Create(
      FunctionType::get(Type::getVoidTy(Ctx), F.getFunctionType()->params(),
                        F.isVarArg()),
      F.getLinkage(), F.getAddressSpace(), "", F.getParent());
  New.copyAttributesFrom(&F);
  New.setAttributes(F.getAttributes().removeAttributesAtIndex(
      Ctx, AttributeList::ReturnIndex));
  for (Attribute::AttrKind Kind : {Attribute::AllocKind, Attribute::AllocSize})
    New.removeFnAttr(Kind);
  New.copyMetadata(&F, 0);
  New.takeName(&F);
  New.splice(New.begin(), &F);
  for (auto [From, To] : zip(F.args(), New.args())) {
    From.replaceAllUsesWith(&To);
    To.takeName(&From);
    To.removeAttr(Attribute::Returned);
  }
  for (BasicBlock &BB : New) {
    if (CallInst *Last = BB.getTerminatingMustTailCall())
      Last->setTailCall();
    if (auto *Return = dyn_cast<ReturnInst>(BB.getTerminator())) {
      IRBuilder<>(Return).CreateRetVoid();
      Return->eraseFromParent();
    }
  }
  F.replaceAllUsesWith(&New);
  F.eraseFromParent();
  return New;
}

static void makeEntry(GlobalValue &Symbol) {
  auto *F = cast<Function>(Symbol.getAliaseeObject());
  // GlobalOpt gives these to a function whose every call it knows.
  if (F->hasLocalLinkage() &&
      is_contained({CallingConv::Fast, CallingConv::Cold}, F->getCallingConv()))
    reportError(*F, "the optimizer may have fitted this function's parameters "
                    "and body to its callers, so it cannot be a kernel; export "
                    "it, or give unoptimized IR");
  bool IsUsed = !isKernel(*F) && any_of(F->uses(), isProgramUse);
  if ((IsUsed || F != &Symbol) &&
      any_of(*F, [](BasicBlock &BB) { return BB.hasAddressTaken(); }))
    return reportError(*F, "this function takes the address of a label, so it "
                           "cannot be both a kernel and a helper; name a "
                           "function that calls it");
  if (F != &Symbol) {
    F = &separateAlias(cast<GlobalAlias>(Symbol), *F);
  } else if (IsUsed) {
    F->replaceUsesWithIf(&cloneAsInternal(*F, "_body"), isProgramUse);
  }
  if (!F->getReturnType()->isVoidTy())
    F = &discardResult(*F);
  if (F->hasLocalLinkage())
    F->setLinkage(GlobalValue::ExternalLinkage);
  else if (F->isDiscardableIfUnused())
    F->setLinkage(GlobalValue::WeakODRLinkage);
  if (F->hasHiddenVisibility())
    F->setVisibility(GlobalValue::ProtectedVisibility);
  if (!isKernel(*F))
    F->addFnAttr(KernelAttr);
  F->addFnAttr(SelectedAttr);
}

bool gpufix::selectKernels(Module &M, const PassContext &Ctx) {
  SmallSetVector<GlobalValue *, 8> Chosen;
  for (auto [Subject, Text] : getSourceAnnotations(M))
    if (auto *F = dyn_cast<Function>(Subject);
        F && Text == KernelAttr && !F->isDeclaration() && !isKernel(*F))
      Chosen.insert(F);

  std::vector<Candidate> All;
  if (!Ctx.Opts.Kernels.empty())
    for (GlobalValue &Symbol : concat<GlobalValue>(M.functions(), M.aliases()))
      if (auto *F = dyn_cast<Function>(Symbol.stripPointerCastsAndAliases()))
        All.push_back({&Symbol, F, FunctionName(Symbol.getName())});
  bool HasFailed = false;
  for (StringRef Given : Ctx.Opts.Kernels) {
    Candidates Found = findNamed(M, Given, All);
    HasFailed |= Found.empty();
    for (const Candidate *C : Found)
      if (!C->Body->hasFnAttribute(SelectedAttr))
        Chosen.insert(C->Symbol);
  }
  for (GlobalValue *Symbol : Chosen)
    makeEntry(*Symbol);
  return HasFailed || !Chosen.empty();
}
