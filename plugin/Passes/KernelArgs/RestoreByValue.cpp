//===- RestoreByValue.cpp - Restore a dropped byval -----------------------===//
//
// Some producers lose a kernel parameter's byval, so the kernel reads the first
// bytes of the value as an address. Outlining can leave it on the body:
//
//   @body(ptr byval(%T) "nvvm.grid_constant" %p)       @body(ptr %p)
//   @kernel(ptr %p)      =>      @kernel(ptr byval(%T) "nvvm.grid_constant" %p)
//
// This changes the launch, so it is done only on the user's word (by-value=),
// or where a grid_constant, which is valid on kernels alone, shows the intent
// and every call of the body passes a kernel's parameter that nothing writes.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Kernels.h"
#include "Analysis/Origins.h"
#include "Analysis/PointerUses.h"
#include "Passes/KernelArgs/KernelArgs.h"
#include "Support/Attributes.h"
#include "Support/SymbolNames.h"
#include "Transforms/ByValue.h"
#include "Transforms/Signature.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gpufix;

/// \p Arg as it is passed already, if that is by value.
static std::optional<ByValueParameter> getExistingForm(Argument &Arg) {
  std::unique_ptr<GPUTarget> Target = GPUTarget::get(*Arg.getParent());
  if (!Arg.hasByValAttr() && !Arg.hasAttribute(Target->parameterForm().Kind))
    return std::nullopt;
  return ByValueParameter{Arg.getArgNo(), getByValueType(Arg),
                          Target->getParameterAlign(Arg)};
}

static std::string describeLayout(const ByValueParameter &Parameter,
                                  const Module &M) {
  return formatv(
      "{0} bytes aligned to {1}",
      M.getDataLayout().getTypeAllocSize(Parameter.Ty).getFixedValue(),
      Parameter.Alignment.value());
}

static bool applyOption(Function &Kernel, const ByValueOption &Option) {
  std::string Subject = formatv("by-value= names parameter {0}", Option.ArgNo);
  if (Option.ArgNo >= Kernel.arg_size()) {
    reportError(Kernel, Subject + ", but the kernel has " +
                            Twine(Kernel.arg_size()) + "; count from 0");
    return false;
  }
  Argument &Arg = *Kernel.getArg(Option.ArgNo);
  if (!Arg.getType()->isPointerTy()) {
    reportError(Kernel, Subject + ", which is no pointer but " +
                            describe(*Arg.getType()) + "; count from 0");
    return false;
  }

  Type *Bytes =
      ArrayType::get(Type::getInt8Ty(Kernel.getContext()), Option.Size);
  ByValueParameter Wanted{Option.ArgNo, Bytes, Option.Alignment};
  std::string Layout = describeLayout(Wanted, *Kernel.getParent());
  if (std::optional<ByValueParameter> Existing = getExistingForm(Arg)) {
    std::string Own = describeLayout(*Existing, *Kernel.getParent());
    if (Own != Layout)
      reportError(Kernel, Subject + " as " + Layout + ", but it is already " +
                              Own + "; drop the option");
    return false;
  }
  if (!Kernel.isDeclaration())
    remarkDone(PassID::KernelArgs, "ByValueRestored", Kernel,
               describe(Arg) + " is now passed by value, as " + Layout);
  passByValue(Kernel, Wanted);
  return true;
}

bool gpufix::applyByValueOptions(Module &M, const Options &Opts) {
  bool Changed = false;
  for (const ByValueOption &Option : Opts.ByValue) {
    GlobalValue *Named = findBySourceName(M, Option.Kernel);
    auto *Kernel =
        Named ? dyn_cast_or_null<Function>(Named->getAliaseeObject()) : nullptr;
    if (Kernel && isKernel(*Kernel))
      Changed |= applyOption(*Kernel, Option);
    else if (any_of(M, isKernel))
      reportWarning(M, "by-value= names '" + Option.Kernel +
                           "', which is no kernel of this module; a C++ kernel "
                           "goes by its mangled name");
  }
  return Changed;
}

/// The kernel parameters that reach \p Arg unchanged; none if anything else
/// may.
static SmallVector<Argument *, 2> findKernelParameters(Argument &Arg) {
  SmallVector<Argument *, 2> Parameters;
  SmallSetVector<Argument *, 4> Reached;
  Reached.insert(&Arg);
  for (size_t Next = 0; Next != Reached.size(); ++Next) {
    Argument *Current = Reached[Next];
    Function &F = *Current->getParent();
    if (isKernel(F)) {
      Parameters.push_back(Current);
      continue;
    }
    if (Current != &Arg && Current->hasByValAttr() && !isGridConstant(*Current))
      return {};
    for (CallBase *Call : getCallsTo(F)) {
      if (!Call->getCalledFunction())
        return {};
      auto [Base, Offset] = splitOffset(
          *Call->getArgOperand(Current->getArgNo()), F.getDataLayout());
      if (!isa<Argument>(Base) || Offset != 0)
        return {};
      Reached.insert(cast<Argument>(Base));
    }
  }
  bool IsWritten = any_of(Reached, [](Argument *Step) {
    PointerUses Uses(*Step);
    // The input's own grid_constant vouches for what cannot be seen.
    if (isGridConstant(*Step))
      return Uses.findWrite() != nullptr;
    return isKernel(*Step->getParent()) && Uses.whyWritten();
  });
  return IsWritten ? SmallVector<Argument *, 2>() : Parameters;
}

using RestoredMap = MapVector<Argument *, ByValueParameter>;

/// Notes that \p Parameter of a kernel is to be passed as \p Meant describes.
static void restoreFrom(Argument &Meant, Argument &Parameter,
                        RestoredMap &Restored) {
  Function &Kernel = *Parameter.getParent();
  Module &M = *Kernel.getParent();
  if (std::optional<ByValueParameter> Existing = getExistingForm(Parameter)) {
    Restored.try_emplace(&Parameter, *Existing);
    return;
  }
  ByValueParameter Wanted{Parameter.getArgNo(), Meant.getParamByValType(),
                          GPUTarget::get(Kernel)->getParameterAlign(Meant)};
  std::string Layout = describeLayout(Wanted, M);
  auto [Entry, IsNew] = Restored.try_emplace(&Parameter, Wanted);
  if (IsNew)
    reportWarning(Kernel,
                  describe(Parameter) + " takes the byval that was left on " +
                      describe(*Meant.getParent()) +
                      ", which changes the launch layout: the host must "
                      "pass " +
                      Layout + ", not a pointer");
  else if (describeLayout(Entry->second, M) != Layout)
    reportError(Kernel, describe(Parameter) + " is a grid_constant of " +
                            Layout + " in one callee and of " +
                            describeLayout(Entry->second, M) +
                            " in another; state its layout with by-value=");
}

/// The body is to use the kernel's parameter in place, as its author asked.
static void passAddresses(Function &Body, ArrayRef<unsigned> ArgNos,
                          HelperClones &Clones) {
  SmallVector<ParameterChange, 2> Changes;
  for (unsigned ArgNo : ArgNos) {
    Argument &Arg = *Body.getArg(ArgNo);
    removeGridConstant(Arg);
    Changes.push_back({ArgNo, Arg.getType(),
                       getAttributes(Arg).removeAttribute(Body.getContext(),
                                                          Attribute::ByVal)});
  }
  for (CallBase *Call : getCallsTo(Body))
    if (HelperClones::canRedirect(*Call))
      Clones.redirect(*Call, Changes, [](Argument &Old, Argument &New) {
        Old.replaceAllUsesWith(&New);
      });
}

bool gpufix::repairWrappers(Module &M) {
  RestoredMap Restored;
  MapVector<Function *, SmallVector<unsigned, 2>> Bodies;
  for (Function &Body : M) {
    for (Argument &Arg : Body.args()) {
      if (!Arg.hasByValAttr() || isKernel(Body))
        continue;
      for (Argument *Parameter : findKernelParameters(Arg)) {
        // The grid_constant may have stayed on the kernel, without its byval.
        if (!isGridConstant(Arg) &&
            (!isGridConstant(*Parameter) || getExistingForm(*Parameter)))
          continue;
        restoreFrom(Arg, *Parameter, Restored);
        if (isGridConstant(Arg) && !is_contained(Bodies[&Body], Arg.getArgNo()))
          Bodies[&Body].push_back(Arg.getArgNo());
      }
    }
  }

  {
    HelperClones Clones;
    for (auto &[Body, ArgNos] : Bodies)
      passAddresses(*Body, ArgNos, Clones);
  }
  MapVector<Function *, SmallVector<ByValueParameter, 2>> Kernels;
  for (auto &[Parameter, Form] : Restored) {
    if (!isGridConstant(*Parameter))
      addGridConstant(*Parameter);
    Kernels[Parameter->getParent()].push_back(Form);
  }
  for (auto &[Kernel, Parameters] : Kernels)
    passByValue(*Kernel, Parameters);
  return !Kernels.empty();
}
