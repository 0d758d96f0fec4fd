//===- LibraryLink.cpp - Private copies of library functions --------------===//

#include "Passes/Math/LibraryLink.h"
#include "Support/Compat.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace gpufix;

/// Our name for __nvvm_reflect, which the user's module may have too.
static constexpr StringLiteral Reflect = "gpufix.reflect";

AttributeSet gpufix::getMathEnvironment(const Function &F) {
  AttrBuilder Kept(F.getContext());
  for (StringRef Name : {"target-cpu", "target-features", "denormal-fp-math",
                         "denormal-fp-math-f32"})
    if (F.hasFnAttribute(Name))
      Kept.addAttribute(F.getFnAttribute(Name));
  return AttributeSet::get(F.getContext(), Kept);
}

Error LibraryLink::open() {
  Module &M = *User.getParent();
  if (Error E = Library.find(Opts.DeviceLibs).moveInto(Path))
    return E;
  SMDiagnostic Problem;
  std::unique_ptr<Module> Read =
      getLazyIRFileModule(Path, Problem, M.getContext());
  if (!Read)
    return createStringError("cannot read " + Path + ": " +
                             Problem.getMessage());
  if (getVendor(*Read) != getVendor(M))
    return createStringError(Path + " is not for " + getTriple(M).str() +
                             "; correct the option device-libs=");
  if (Error E = Read->materializeMetadata())
    return E;

  // Nothing but the bodies is to reach the user's module.
  StripDebugInfo(*Read);
  while (!Read->named_metadata_empty())
    Read->eraseNamedMetadata(&*Read->named_metadata_begin());
  setTriple(*Read, getTriple(M));
  Read->setDataLayout(M.getDataLayout());
  for (GlobalVariable &G : make_early_inc_range(Read->globals())) {
    if (G.hasAppendingLinkage())
      G.eraseFromParent();
    else if (G.getName().starts_with("__oclc_") &&
             G.getValueType()->isIntegerTy())
      G.setInitializer(ConstantInt::get(
          G.getValueType(), MathLibrary::getSetting(G.getName(), User)));
  }
  for (GlobalObject &G : Read->global_objects()) {
    if (G.isDeclaration())
      continue;
    G.setLinkage(GlobalValue::InternalLinkage);
    G.setComdat(nullptr);
  }
  if (Function *F = Read->getFunction("__nvvm_reflect"))
    F->setName(Reflect);
  Source = std::move(Read);
  return Error::success();
}

Expected<Function &> LibraryLink::declare(StringRef Symbol) {
  Module &M = *User.getParent();
  if (auto *Known = Roots.find(Symbol.str()); Known != Roots.end())
    return *M.getFunction(Known->second);
  if (!Source && WhyNotOpen.empty())
    WhyNotOpen = toString(open());
  if (!Source) {
    // It must not be defined by way of the operation that it stands in for.
    Function *Present = M.getFunction(Symbol);
    if (Present && !Present->isDeclaration() &&
        none_of(withCallees(Present),
                [&](Function *F) { return Pending.contains(F); }))
      return *Present;
    return createStringError(WhyNotOpen);
  }

  Function *Body = Source->getFunction(Symbol);
  if (!Body || Body->isDeclaration())
    return createStringError(Path + " has no " + Symbol);
  Function *Declared =
      Function::Create(Body->getFunctionType(), GlobalValue::ExternalLinkage,
                       "gpufix." + Symbol, M);
  Declared->setCallingConv(Body->getCallingConv());
  Body->setName(Declared->getName());
  Body->setLinkage(GlobalValue::ExternalLinkage);
  Roots[Symbol.str()] = Declared->getName();
  return *Declared;
}

static void resolveReflection(Function &User) {
  Function *F = User.getParent()->getFunction(Reflect);
  if (!F)
    return;
  for (CallBase *Call : getCallsTo(*F)) {
    StringRef Name;
    getConstantStringInfo(Call->getArgOperand(0)->stripPointerCasts(), Name);
    Call->replaceAllUsesWith(
        ConstantInt::get(Call->getType(), MathLibrary::getSetting(Name, User)));
    Call->eraseFromParent();
  }
  F->eraseFromParent();
}

Expected<FunctionSet> LibraryLink::link() {
  Module &M = *User.getParent();
  if (Roots.empty())
    return FunctionSet();
  size_t OwnVariables = M.global_size();
  if (Linker::linkModules(M, std::move(Source), Linker::LinkOnlyNeeded))
    return createStringError("cannot link " + Path);

  SmallVector<Function *, 8> Entries;
  for (const std::string &Name : make_second_range(Roots)) {
    Entries.push_back(M.getFunction(Name));
    Entries.back()->setLinkage(GlobalValue::InternalLinkage);
  }
  FunctionSet Linked = withCallees(Entries);
  AttrBuilder Environment(M.getContext(), getMathEnvironment(User));
  for (Function *F : Linked) {
    for (Attribute Old : F->getAttributes().getFnAttrs())
      if (Old.isStringAttribute())
        F->removeFnAttr(Old.getKindAsString());
    F->addFnAttrs(Environment);
  }
  resolveReflection(User);
  append_range(Added, Linked);
  append_range(Added,
               make_pointer_range(drop_begin(M.globals(), OwnVariables)));
  return Linked;
}

void LibraryLink::eraseUnused() {
  for (size_t Before = 0; Before != Added.size();) {
    Before = Added.size();
    erase_if(Added, [](GlobalValue *G) {
      G->removeDeadConstantUsers();
      if (!G->use_empty())
        return false;
      G->eraseFromParent();
      return true;
    });
  }
}
