//===- Kernels.cpp - What is a kernel, and how is it launched -------------===//

#include "Analysis/Kernels.h"
#include "Analysis/ControlFlow.h"
#include "Analysis/SourceParameters.h"
#include "Support/Attributes.h"
#include "Support/Marks.h"
#include "Support/Producers.h"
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

/// Whether the mangled name of \p Arg's function says that it is a pointer.
static bool isPointerInSource(const Argument &Arg) {
  SmallVector<std::string, 8> Types = getMangledTypes(*Arg.getParent());
  return Types.size() == Arg.getParent()->arg_size() &&
         StringRef(Types[Arg.getArgNo()]).ends_with("*");
}

bool gpufix::isGridConstantPointer(const Argument &Arg) {
  if (!isGridConstant(Arg) || !Arg.getType()->isPointerTy() ||
      getByValueType(Arg) || !isKernel(*Arg.getParent()) ||
      !getGridConstant(Arg).getValueAsString().empty())
    return false;
  // clang aligns each object that it passes by value, and a pointer only when
  // its type asks for that.
  return isPointerInSource(Arg) ||
         (!Arg.getParamAlign() && (Arg.hasAttribute(Attribute::NoUndef) ||
                                   isFromClang(*Arg.getParent())));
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

/// The kernels that run \p F; none if some caller is out of sight, or too far
/// up.
static SmallVector<Function *, 4> getReachingKernels(Function &F) {
  SmallVector<Function *, 4> Kernels;
  FunctionSet Reached;
  Reached.insert(&F);
  // Each level of a chain would read all those above it.
  constexpr unsigned MaxDepth = 64;
  unsigned Depth = 0;
  for (size_t Next = 0, LevelEnd = 1; Next != Reached.size(); ++Next) {
    if (Next == LevelEnd) {
      if (Depth++ == MaxDepth)
        return {};
      LevelEnd = Reached.size();
    }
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

bool gpufix::hasWholeWorkgroups(Function &F) {
  if (GPUTarget::get(F)->enforcesShape())
    return true;
  SmallVector<Function *, 4> Kernels = getReachingKernels(F);
  return !Kernels.empty() && all_of(Kernels, [](Function *Kernel) {
    // gpufix-interface makes a kernel with this attribute check its launch.
    return Kernel->hasFnAttribute(WorkgroupSizeAttr) ||
           isPromisedWholeWorkgroups(*Kernel);
  });
}

unsigned gpufix::getMaxThreads(Function &F, const GPUTarget &Target) {
  unsigned Max = 0;
  for (Function *Kernel : getReachingKernels(F)) {
    std::optional<WorkgroupShape> Own = getOwnShape(*Kernel);
    Max = std::max(Max, Own ? Own->threads() : Target.getMaxThreads(*Kernel));
  }
  return Max != 0 ? Max : Target.getMaxThreads(F);
}
