//===- SubgroupSize.cpp - Settle how many lanes each function runs with ---===//
//
// Most AMD chips from gfx10 on run waves of 32 or of 64 lanes. llc chooses for
// each function alone, and does not notice a call from one width to the other.
//
//   define void @k() "gpufix.subgroup-size"="64" { call void @f() }
//     =>  define void @k() "target-features"="+wavefrontsize64"
//         define void @f() "target-features"="+wavefrontsize64"
//
// A kernel that states no width takes the one that its callees state. A
// function that runs with both gets a copy, which is legal if it states neither
// and is not reached through a pointer with both.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Kernels.h"
#include "Analysis/WaveSize.h"
#include "Passes/Interface/Interface.h"
#include "Passes/Passes.h"
#include "Support/Diagnostics.h"
#include "Support/Marks.h"
#include "Target/ChipChecks.h"
#include "Target/DeviceLibrary.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace gpufix;

static SmallVector<StringRef, 8> listFeatures(const Function &F) {
  SmallVector<StringRef, 8> Features;
  SplitString(F.getFnAttribute("target-features").getValueAsString(), Features,
              ",");
  return Features;
}

/// The width in \p F's features, or 0.
static unsigned getFeatureWidth(const Function &F) {
  return any_of(listFeatures(F),
                [](StringRef S) { return S.starts_with("+wavefrontsize"); })
             ? GPUTarget::get(F)->waveSize()
             : 0;
}

static void setWidth(Function &F, unsigned Width) {
  if (getFeatureWidth(F) == Width)
    return;
  SmallVector<StringRef, 8> Features = listFeatures(F);
  erase_if(Features, [](StringRef S) { return S.contains("wavefrontsize"); });
  Features.push_back(Width == 64 ? "+wavefrontsize64" : "+wavefrontsize32");
  F.addFnAttr("target-features", join(Features, ","));
}

static bool checkChipHasWidth(Function &F, unsigned Width) {
  std::unique_ptr<GPUTarget> Target = GPUTarget::get(F);
  const Chip &Row = Target->chip();
  bool IsAMD = getVendor(*F.getParent()) == Vendor::AMD;
  unsigned Usual = IsAMD ? Row.WaveSize : 32;
  if (Width == Usual ||
      (IsAMD && Usual == 32 && !Row.Name.starts_with("gfx125")))
    return true;
  reportError(F, "this function needs subgroups of " + Twine(Width) +
                     " lanes, but " + Target->chipName() +
                     (Usual ? " has only subgroups of " + utostr(Usual) +
                                  "; compile for another chip, or write it "
                                  "with __gpufix_subgroup_size"
                            : " is not known to have them; name a chip that "
                              "gpufix knows with arch="));
  return false;
}

/// Checks what \p F says in \p Texts, and puts it in the back end's terms.
static void applyWidthStatements(Function &F, ArrayRef<StringRef> Texts) {
  StringRef Text = Texts.front();
  std::string Quoted = (SubgroupSizeAttr + " \"" + Text + "\"").str();
  if (Text != "32" && Text != "64")
    return reportError(F, Quoted + " is no subgroup size; give 32 or 64");
  if (!all_equal(Texts))
    return reportError(F, Quoted + " contradicts another that the function "
                                   "states; keep one of them");
  unsigned Width = Text == "32" ? 32 : 64;
  if (!checkChipHasWidth(F, Width) || getVendor(*F.getParent()) != Vendor::AMD)
    return;
  if (unsigned Own = getFeatureWidth(F);
      (Own && Own != Width) ||
      is_contained(listFeatures(F), ("-wavefrontsize" + Text).str()))
    return reportError(
        F, Quoted + " contradicts the wave size in the function's " +
               "target-features; remove that, or give clang " +
               (Width == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64"));
  F.addFnAttr(SubgroupSizeAttr, Text);
  setWidth(F, Width);
  requireChipAndWaveSize(F);
}

static bool applyWidthStatements(Module &M) {
  auto Annotated = getSourceAnnotations(M);
  bool Changed = false;
  for (Function &F : M) {
    SmallVector<StringRef, 2> Texts;
    if (F.hasFnAttribute(SubgroupSizeAttr))
      Texts.push_back(F.getFnAttribute(SubgroupSizeAttr).getValueAsString());
    for (auto [Subject, Text] : Annotated)
      if (Subject == &F && Text.consume_front(SubgroupSizeAttr) &&
          Text.consume_front("="))
        Texts.push_back(Text);
    if (!Texts.empty() && !F.isDeclaration()) {
      applyWidthStatements(F, Texts);
      Changed = true;
    }
  }
  return Changed;
}

static bool usesLanes(Function &F) {
  return any_of(instructions(F), [](Instruction &I) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    return Call &&
           is_contained({Intrinsic::amdgcn_mbcnt_lo, Intrinsic::amdgcn_ballot,
                         Intrinsic::amdgcn_update_dpp,
                         Intrinsic::amdgcn_ds_bpermute},
                        Call->getIntrinsicID());
  });
}

static Function *getCalledBody(const CallBase &Call) {
  auto *F = dyn_cast<Function>(
      Call.getCalledOperand()->stripPointerCastsAndAliases());
  return F && !F->isDeclaration() ? F : nullptr;
}

namespace {
class WidthSpreader {
public:
  /// With \p IsLate, a callee's features are a guess of gpufix's own.
  WidthSpreader(Module &M, const PassContext &Ctx, bool IsLate);
  void run();

private:
  struct Edge {
    CallBase *Call;
    Function *Callee;
  };

  SmallVector<Edge, 0> findEdges(Function &Root) const;
  unsigned chooseWidth(Function &Root, ArrayRef<Edge> Edges) const;
  bool claim(Function &Root, ArrayRef<Edge> Edges);
  Function &getVersion(Function &F, unsigned Width);

  Module &M;
  bool IsLate, IsBeforeLink;
  SmallVector<Function *, 8> AddressTaken;
  DenseMap<Function *, unsigned> Stated;
  /// Those that cannot be replaced by a copy come first.
  MapVector<Function *, unsigned> Widths;
  DenseMap<Function *, Function *> Copies;
};
} // namespace

WidthSpreader::WidthSpreader(Module &M, const PassContext &Ctx, bool IsLate)
    : M(M), IsLate(IsLate), IsBeforeLink(Ctx.IsBeforeLink) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (!IsLate || isKernel(F) || F.hasFnAttribute(SubgroupSizeAttr) ||
        usesLanes(F))
      Stated[&F] = getFeatureWidth(F);
    if (!isKernel(F) && F.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false,
                                          /*IgnoreAssumeLikeCalls=*/true,
                                          /*IngoreLLVMUsed=*/true))
      AddressTaken.push_back(&F);
  }
}

/// All the calls that \p Root may make, with each function that they may run.
SmallVector<WidthSpreader::Edge, 0>
WidthSpreader::findEdges(Function &Root) const {
  SmallVector<Edge, 0> Edges;
  FunctionSet Found;
  Found.insert(&Root);
  for (size_t Next = 0; Next != Found.size(); ++Next) {
    bool Chooses = readsChipsWaveSize(*Found[Next]);
    auto Add = [&](CallBase *Call, Function *Callee) {
      // A library may branch on the width, to a function for each.
      if (unsigned Own = Stated.lookup(Callee);
          Chooses && Own && Own != GPUTarget::get(Root)->waveSize() &&
          !Callee->hasFnAttribute(SubgroupSizeAttr))
        return;
      Edges.push_back({Call, Callee});
      Found.insert(Callee);
    };
    for (Instruction &I : instructions(*Found[Next])) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (Function *Callee = Call ? getCalledBody(*Call) : nullptr)
        Add(Call, Callee);
      else if (Call && Call->isIndirectCall())
        for (Function *F : AddressTaken)
          if (F->getFunctionType() == Call->getFunctionType())
            Add(Call, F);
    }
  }
  return Edges;
}

unsigned WidthSpreader::chooseWidth(Function &Root,
                                    ArrayRef<Edge> Edges) const {
  if (!Stated.lookup(&Root))
    for (const Edge &E : Edges)
      if (unsigned Width = Stated.lookup(E.Callee))
        return Width;
  return GPUTarget::get(Root)->waveSize();
}

/// Gives \p Root its width, and so too the callees that can have no copy.
bool WidthSpreader::claim(Function &Root, ArrayRef<Edge> Edges) {
  unsigned Width = chooseWidth(Root, Edges);
  if (!Width || (GPUTarget::get(Root)->chip().isKnown() &&
                 !checkChipHasWidth(Root, Width)))
    return false;
  Widths[&Root] = Width;
  for (auto [Call, Callee] : Edges) {
    unsigned Own = Stated.lookup(Callee);
    if (!Own && !Call->isIndirectCall() &&
        !(IsBeforeLink && !IsLate && Callee->isInterposable()))
      continue;
    unsigned Has = Widths.insert({Callee, Own ? Own : Width}).first->second;
    if (Has == Width)
      continue;
    reportError(
        *Call,
        describe(Root) + " runs with subgroups of " + Twine(Width) +
            " lanes, but reaches " + describe(*Callee) + ", which is for " +
            Twine(Has) +
            (Own ? "" : " and is weak or called through a pointer") +
            "; give both one size, or put kernels of each size in a module of "
            "their own");
    return false;
  }
  return true;
}

Function &WidthSpreader::getVersion(Function &F, unsigned Width) {
  if (Widths.insert({&F, Width}).first->second == Width)
    return F;
  if (Function *Other = Copies.lookup(&F))
    return *Other;
  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&F, Map);
  Copy->setName(F.getName() + "_wave" + Twine(Width));
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  Copies[&F] = Copy;
  Copies[Copy] = &F;
  Widths[Copy] = Width;
  return *Copy;
}

void WidthSpreader::run() {
  for (Function &F : M)
    if (!F.isDeclaration() &&
        (isKernel(F) || F.hasFnAttribute(SubgroupSizeAttr)))
      claim(F, findEdges(F));
  if (hasErrors(M))
    return;
  for (size_t Next = 0; Next != Widths.size(); ++Next) {
    auto [F, Width] = Widths.begin()[Next];
    setWidth(*F, Width);
    for (Instruction &I : instructions(*F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? getCalledBody(*Call) : nullptr;
      if (!Callee || Stated.lookup(Callee))
        continue;
      if (Function &Version = getVersion(*Callee, Width); &Version != Callee)
        Call->setCalledOperand(&Version);
    }
  }
}

/// ROCm's libraries, if the input has them, read the width from a variable that
/// has one value for the whole module. Each reader gets one that is true of it.
static void answerWidthSettings(Module &M) {
  for (StringRef Ending : {"64", "_log2"}) {
    std::string Name = (WidthSetting + Ending).str();
    GlobalVariable *Setting = M.getNamedGlobal(Name);
    if (!Setting || !DeviceLibrary::isSetting(*Setting))
      continue;
    convertUsersOfConstantsToInstructions(Setting);
    for (Use &U : make_early_inc_range(Setting->uses())) {
      auto *I = dyn_cast<Instruction>(U.getUser());
      if (!I || !getFeatureWidth(*I->getFunction()))
        continue;
      unsigned Value =
          cantFail(DeviceLibrary::getSetting(Name, *I->getFunction()));
      Constant *Answer = ConstantInt::get(Setting->getValueType(), Value);
      if (Setting->hasInitializer() && Setting->getInitializer() == Answer)
        continue;
      std::string Own = Name + "_is_" + utostr(Value);
      U.set(M.getOrInsertGlobal(Own, Answer->getType(), [&] {
        return new GlobalVariable(M, Answer->getType(), /*isConstant=*/true,
                                  GlobalValue::InternalLinkage, Answer, Own,
                                  Setting, GlobalValue::NotThreadLocal,
                                  Setting->getAddressSpace());
      }));
    }
  }
}

static bool spreadWidths(Module &M, const PassContext &Ctx, bool IsLate) {
  if (getVendor(M) != Vendor::AMD || hasErrors(M) || all_of(M, [](Function &F) {
        unsigned Width = F.isDeclaration() ? 0 : getFeatureWidth(F);
        return !Width || Width == GPUTarget::get(F)->chip().WaveSize;
      }))
    return false;
  WidthSpreader(M, Ctx, IsLate).run();
  answerWidthSettings(M);
  return true;
}

/// A wave of 32 takes a lane's number modulo 32, which its author may not know.
static void checkLaneNumbers(Module &M) {
  for (Function &F : M) {
    if (!is_contained({Intrinsic::amdgcn_readlane, Intrinsic::amdgcn_writelane},
                      F.getIntrinsicID()))
      continue;
    for (CallBase *Call : getCallsTo(F)) {
      auto *Lane = dyn_cast<ConstantInt>(Call->getArgOperand(1));
      Function *User = Call->getFunction();
      if (Lane && Lane->getZExtValue() / 32 == 1 &&
          GPUTarget::get(*User)->waveSize() == 32 &&
          none_of(withCallees(withCallers(User).getArrayRef()),
                  [](Function *Near) {
                    return Near->hasFnAttribute(SubgroupSizeAttr) ||
                           asksForWaveSize(*Near);
                  }))
        reportError(*Call, describe(*Call) + " names lane " +
                               Twine(Lane->getZExtValue()) +
                               ", but a wave has 32 lanes here; give the "
                               "kernel \"gpufix.subgroup-size\"=\"64\"");
    }
  }
}

bool gpufix::selectSubgroupSizes(Module &M, const PassContext &Ctx) {
  if (!getVendor(M))
    return false;
  bool Changed = applyWidthStatements(M);
  Changed |= spreadWidths(M, Ctx, /*IsLate=*/false);
  if (getVendor(M) == Vendor::AMD && !hasErrors(M))
    checkLaneNumbers(M);
  return Changed;
}

bool gpufix::spreadSubgroupSizes(Module &M, const PassContext &Ctx) {
  return spreadWidths(M, Ctx, /*IsLate=*/true);
}
