//===- LowerInterface.cpp - Shapes, ids and barriers ----------------------===//
//
//   %t = call i32 @__gpufix_thread_id(i32 0)
//     =>  %t = call i32 @llvm.amdgcn.workitem.id.x()
//
// Each marker means what its target's instruction does, so this is always
// legal. A front end does not know that some markers involve other threads, so
// they and their callers are marked convergent before LLVM may move them.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Kernels.h"
#include "Analysis/Markers.h"
#include "Analysis/Origins.h"
#include "Passes/Interface/Interface.h"
#include "Passes/Interface/SharedMarker.h"
#include "Passes/Passes.h"
#include "Support/Compat.h"
#include "Support/Diagnostics.h"
#include "Support/Marks.h"
#include "Transforms/Calls.h"
#include "Transforms/Convergent.h"
#include "Transforms/ThreadIds.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace gpufix;

static bool isUsedDeviceMarker(const Function &F) {
  const MarkerInfo *Info = getMarkerInfo(F);
  return Info && Info->OnDevice && !F.use_empty();
}

static void reportMissingTarget(Module &M) {
  std::string Cause =
      getTriple(M).getArch() == Triple::UnknownArch
          ? " needs a target, but the module has no triple; name a chip with "
            "the option arch=, as in arch=sm_90"
          : " needs an NVPTX or AMDGPU target, but the module's triple is " +
                getTriple(M).str() + "; keep it out of the host compilation";
  for (Function &F : M) {
    if (F.hasFnAttribute(KernelAttr))
      reportError(F, "a kernel" + Cause);
    if (isUsedDeviceMarker(F))
      for (CallBase *Call : getCallsTo(F))
        if (!Call->getFunction()->hasFnAttribute(KernelAttr))
          reportError(*Call, describe(F) + Cause);
  }
}

static bool launchesKernels(const Module &M) {
  return M.getFunction("__gpufix_launch") ||
         M.getFunction("gpufix_module_get_kernel");
}

/// OpenMP compiles each target region for the host too, as a fallback, and a
/// file that launches kernels may hold them as well. There is no workgroup on
/// the host for a marker to speak of.
static bool trapInHostFallbacks(Module &M) {
  bool Changed = false;
  for (PassID Pass : {PassID::Interface, PassID::GlobalToLDS}) {
    for (MarkerCall Marked : getMarkerCalls(M, Pass)) {
      remarkDone(PassID::Interface, "HostFallback", *Marked.Call,
                 describe(*Marked.Call) +
                     " traps if its region runs on the host");
      IRBuilder<> B(Marked.Call);
      emitIntrinsic(B, Intrinsic::trap);
      replaceCall(*Marked.Call);
      Changed = true;
    }
  }
  return Changed;
}

SmallVector<std::pair<Value *, StringRef>, 0>
gpufix::getSourceAnnotations(Module &M) {
  GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  if (!Table || !Table->hasInitializer())
    return {};
  SmallVector<std::pair<Value *, StringRef>, 0> Found;
  for (Value *Row : Table->getInitializer()->operands()) {
    auto *Entry = dyn_cast<ConstantStruct>(Row);
    StringRef Text;
    if (Entry && Entry->getNumOperands() >= 2 &&
        getConstantStringInfo(Entry->getOperand(1)->stripPointerCasts(), Text))
      Found.emplace_back(Entry->getOperand(0)->stripPointerCasts(), Text);
  }
  return Found;
}

static bool lowerShape(Function &Kernel, ArrayRef<ShapeStatement> Statements) {
  std::unique_ptr<GPUTarget> Target = GPUTarget::get(Kernel);
  if (all_of(Statements, [&](const ShapeStatement &Statement) {
        return Statement.Spelling == Target->shapeSpelling();
      }))
    return false;

  auto Quote = [](const ShapeStatement &Statement) {
    return (Statement.Spelling + " \"" + Statement.Text + "\"").str();
  };
  std::optional<WorkgroupShape> Shape;
  for (const ShapeStatement &Statement : Statements) {
    std::optional<WorkgroupShape> Stated =
        WorkgroupShape::parse(Statement.Text);
    if (!Stated) {
      reportError(Kernel, Quote(Statement) +
                              " is no workgroup size; give X,Y,Z, each at "
                              "least 1, with at most " +
                              Twine(WorkgroupShape::MaxThreads) + " threads");
      return false;
    }
    if (Shape && Shape != Stated) {
      reportError(Kernel, Quote(Statement) + " contradicts " +
                              Quote(Statements.front()) + "; keep one of them");
      return false;
    }
    Shape = Stated;
  }
  if (unsigned Max = Target->getMaxThreads(Kernel); Shape->threads() > Max) {
    reportError(Kernel, Quote(Statements.front()) +
                            " exceeds the kernel's launch bound of " +
                            Twine(Max) + " threads; raise the bound");
    return false;
  }
  Target->setWorkgroupShape(Kernel, *Shape);
  if (!Target->enforcesShape())
    Kernel.addFnAttr(WorkgroupSizeAttr, Shape->str());
  return true;
}

/// The functions that reach a marker whose code depends on the shape.
static FunctionSet findShapeUsers(Module &M) {
  SmallVector<Function *, 4> Markers;
  for (Function &F : M)
    if (isUsedDeviceMarker(F) &&
        is_contained(
            {Marker::WorkgroupSize, Marker::CopyAsync, Marker::CopyTile},
            getMarkerInfo(F)->Kind))
      Markers.push_back(&F);
  return withCallers(Markers);
}

/// Where the driver enforces no shape, a kernel that has WorkgroupSizeAttr
/// after this is made to check its launch.
static bool lowerShapes(Module &M) {
  FunctionSet ShapeUsers = findShapeUsers(M);
  auto Annotated = getSourceAnnotations(M);
  bool Changed = false;
  for (Function *Kernel : getKernels(M)) {
    SmallVector<ShapeStatement, 2> Statements = getShapeStatements(*Kernel);
    for (auto [Subject, Text] : Annotated)
      if (Subject == Kernel && Text.consume_front(WorkgroupSizeAttr) &&
          Text.consume_front("="))
        Statements.push_back({WorkgroupSizeAttr, Text.str()});
    if (std::optional<WorkgroupShape> Shape = getWorkgroupShape(*Kernel);
        Shape && ShapeUsers.contains(Kernel) &&
        !GPUTarget::get(*Kernel)->enforcesShape())
      Statements.push_back({WorkgroupSizeAttr, Shape->str()});
    Changed |= lowerShape(*Kernel, Statements);
  }
  return Changed;
}

static Value *lowerId(CallBase &Call, IdKind Kind, const GPUTarget &Target) {
  IRBuilder<> B(&Call);
  std::optional<WorkgroupShape> Shape;
  if (Kind == IdKind::WorkgroupSize)
    Shape = getWorkgroupShape(*Call.getFunction());
  auto Read = [&](unsigned Dim) -> Value * {
    return Shape ? B.getInt32(Shape->Size[Dim]) : Target.emitId(B, Kind, Dim);
  };

  Value *Dim = Call.getArgOperand(0);
  std::optional<int64_t> Known = getConstant(*Dim, Call.getDataLayout());
  if (!Known) {
    Value *Result = Read(2);
    for (unsigned Lower : {1, 0}) {
      Value *Id = Read(Lower);
      Result =
          B.CreateSelect(B.CreateICmpEQ(Dim, B.getInt32(Lower)), Id, Result);
    }
    return Result;
  }
  if (*Known >= 0 && *Known <= 2)
    return Read(*Known);
  reportError(Call, describe(Call) + " asks for dimension " + Twine(*Known) +
                        "; the dimensions are 0, 1 and 2");
  return nullptr;
}

static IdKind getIdKind(Marker Kind) {
  switch (Kind) {
  case Marker::ThreadId:
    return IdKind::ThreadId;
  case Marker::WorkgroupId:
    return IdKind::WorkgroupId;
  case Marker::WorkgroupSize:
    return IdKind::WorkgroupSize;
  default:
    return IdKind::WorkgroupCount;
  }
}

static bool lowerMarkers(Module &M) {
  SmallVector<MarkerCall, 0> Calls = getMarkerCalls(M, PassID::Interface);
  erase_if(Calls,
           [](MarkerCall Marked) { return Marked.Kind > Marker::Barrier; });
  FunctionSet Readers;
  for (auto [Call, Kind] : Calls) {
    std::unique_ptr<GPUTarget> Target = GPUTarget::get(*Call->getFunction());
    if (Kind == Marker::Barrier) {
      IRBuilder<> B(Call);
      Target->emitBarrier(B);
      replaceCall(*Call);
      continue;
    }
    Readers.insert(Call->getFunction());
    Value *Id = lowerId(*Call, getIdKind(Kind), *Target);
    if (isa_and_nonnull<Instruction>(Id))
      Id->takeName(Call);
    replaceCall(*Call, Id);
  }
  allowIdReads(Readers.getArrayRef());
  return !Calls.empty();
}

bool gpufix::lowerInterface(Module &M, const PassContext &Ctx) {
  // A descriptor means the same on the host.
  bool IsNeutral = getTriple(M).getArch() == Triple::UnknownArch;
  bool Changed = !IsNeutral && lowerDescriptors(M, Ctx);
  if (!getVendor(M)) {
    if (M.getModuleFlag("openmp") || (!IsNeutral && launchesKernels(M)))
      return trapInHostFallbacks(M) || Changed;
    reportMissingTarget(M);
    return Changed;
  }
  Changed |= answerReflection(M, Ctx);
  Changed |= lowerSharedMarkers(M, Ctx);
  Changed |= lowerBindings(M, Ctx);

  SmallVector<Function *, 8> Convergent;
  for (Function &F : M)
    if (isUsedDeviceMarker(F) && getMarkerInfo(F)->Convergent)
      Convergent.push_back(&F);
  Changed |= markConvergent(Convergent);
  Changed |= lowerShapes(M);
  Changed |= lowerMarkers(M);
  return Changed;
}
