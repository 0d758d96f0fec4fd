//===- Kernels.cpp - What is a kernel, and how is it launched -------------===//

#include "Analysis/Kernels.h"
#include "Analysis/ControlFlow.h"
#include "Support/Compat.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::isKernel(const Function &F) {
  return hasKernelConvention(F) || F.hasFnAttribute(KernelAttr);
}

SmallVector<Function *, 8> gpufix::getKernels(Module &M) {
  SmallVector<Function *, 8> Kernels;
  for (Function &F : M)
    if (isKernel(F))
      Kernels.push_back(&F);
  return Kernels;
}

Type *gpufix::getByValueType(const Argument &Arg) {
  if (Arg.hasByValAttr())
    return Arg.getParamByValType();
  return Arg.hasByRefAttr() ? Arg.getParamByRefType() : nullptr;
}

bool gpufix::isPassedByValue(const Argument &Arg) {
  const Function &F = *Arg.getParent();
  return getByValueType(Arg) && isKernel(F) &&
         (Arg.hasByValAttr() ||
          Arg.hasAttribute(GPUTarget::get(F)->parameterForm().Kind));
}

static std::optional<unsigned> getNumber(const Argument &Arg, StringRef Name) {
  unsigned Number = 0;
  if (to_integer(getAttributes(Arg).getAttribute(Name).getValueAsString(),
                 Number, 10))
    return Number;
  return std::nullopt;
}

std::optional<unsigned> gpufix::getBinding(const Argument &Arg) {
  return getNumber(Arg, BindingAttr);
}

std::optional<unsigned> gpufix::getConstantOrdinal(const Argument &Arg) {
  return getNumber(Arg, ConstantAttr);
}

SmallVector<ParameterPlace, 8>
gpufix::layOutParameters(const Function &Kernel) {
  std::unique_ptr<GPUTarget> Target = GPUTarget::get(Kernel);
  unsigned Base = getParameterBase(Target->chip());
  SmallVector<ParameterPlace, 8> Places;
  for (const Argument &Arg : Kernel.args()) {
    Type *Ty = isPassedByValue(Arg) ? getByValueType(Arg) : Arg.getType();
    uint64_t End = Places.empty() ? 0 : Places.back().end();
    if (!Ty->isSized()) {
      Places.push_back({End, 0, Align()});
      continue;
    }
    Align A = Target->getParameterAlign(Arg);
    Places.push_back(
        {alignTo(Base + End, A) - Base,
         Kernel.getDataLayout().getTypeAllocSize(Ty).getKnownMinValue(), A});
  }
  return Places;
}

SmallVector<ShapeStatement, 2>
gpufix::getShapeStatements(const Function &Kernel) {
  SmallVector<ShapeStatement, 2> Statements;
  for (StringRef Name : {WorkgroupSizeAttr, StringLiteral("nvvm.reqntid")})
    if (Attribute Stated = Kernel.getFnAttribute(Name); Stated.isValid())
      Statements.push_back({Name, Stated.getValueAsString().str()});

  constexpr StringLiteral Required = "reqd_work_group_size";
  if (const MDNode *Sizes = Kernel.getMetadata(Required)) {
    auto Fields = map_range(Sizes->operands(), [](const MDOperand &Size) {
      auto *Int = mdconst::dyn_extract_or_null<ConstantInt>(Size);
      return Int ? utostr(Int->getLimitedValue()) : "?";
    });
    Statements.push_back({Required, join(Fields, ",")});
  }
  return Statements;
}

/// The kernels that run \p F; none if some caller is out of sight.
static SmallVector<Function *, 4> getReachingKernels(Function &F) {
  SmallVector<Function *, 4> Kernels;
  FunctionSet Reached;
  Reached.insert(&F);
  for (size_t Next = 0; Next != Reached.size(); ++Next) {
    Function *Current = Reached[Next];
    if (isKernel(*Current))
      Kernels.push_back(Current);
    else if (!hasOnlyKnownCalls(*Current))
      return {};
    for (CallBase *Call : getCallsTo(*Current))
      Reached.insert(Call->getFunction());
  }
  return Kernels;
}

static std::optional<WorkgroupShape> getOwnShape(const Function &Kernel) {
  SmallVector<ShapeStatement, 2> Statements = getShapeStatements(Kernel);
  if (Statements.empty())
    return std::nullopt;
  return WorkgroupShape::parse(Statements.front().Text);
}

std::optional<WorkgroupShape> gpufix::getWorkgroupShape(Function &F) {
  std::optional<WorkgroupShape> Shared;
  for (Function *Kernel : getReachingKernels(F)) {
    std::optional<WorkgroupShape> Own = getOwnShape(*Kernel);
    if (!Own || (Shared && *Shared != *Own))
      return std::nullopt;
    Shared = Own;
  }
  return Shared;
}

unsigned gpufix::getMaxThreads(Function &F, const GPUTarget &Target) {
  unsigned Max = 0;
  for (Function *Kernel : getReachingKernels(F)) {
    std::optional<WorkgroupShape> Own = getOwnShape(*Kernel);
    Max = std::max(Max, Own ? Own->threads() : Target.getMaxThreads(*Kernel));
  }
  return Max != 0 ? Max : Target.getMaxThreads(F);
}
