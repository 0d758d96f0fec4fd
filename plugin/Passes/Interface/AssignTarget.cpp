//===- AssignTarget.cpp - Give a module its target ------------------------===//
//
// Target-neutral IR has no triple. Given arch=gfx942:
//
//   define void @k() "gpufix.kernel"
//     =>  target triple = "amdgcn-amd-amdhsa"
//         define amdgpu_kernel void @k() "target-cpu"="gfx942"
//
// What the module says about its target always wins over the option, and a
// module with no sign of device code is left alone.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ControlFlow.h"
#include "Analysis/Kernels.h"
#include "Analysis/Markers.h"
#include "Passes/Passes.h"
#include "Support/Compat.h"
#include "Support/Diagnostics.h"
#include "Target/NVPTX.h"
#include "Transforms/ByValue.h"
#include "Transforms/Signature.h"
#include "Transforms/StackSpace.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gpufix;

static bool isDeviceCode(const Function &F) {
  const MarkerInfo *Info = getMarkerInfo(F);
  return isKernel(F) || (!F.use_empty() &&
                         ((Info && Info->OnDevice) || getVendorOfIntrinsic(F)));
}

static bool setTriple(Module &M, Vendor V) {
  Triple TT = getDefaultTriple(V);
  Expected<std::unique_ptr<TargetMachine>> TM = createTargetMachine(TT);
  if (!TM) {
    reportError(M, toString(TM.takeError()));
    return false;
  }
  M.setTargetTriple(TT);
  M.setDataLayout((*TM)->createDataLayout());
  return true;
}

static bool nameChip(Module &M, const ArchOption &Arch) {
  const Chip &Row = lookupChip(Arch.Chip);
  if (getVendorOfChip(Arch.Chip) != getVendor(M)) {
    reportError(M, "arch=" + Arch.Chip + " does not fit the module's triple, " +
                       M.getTargetTriple().str() +
                       "; name a chip of that vendor");
    return false;
  }
  if (Arch.PTXVersion != 0 && Arch.PTXVersion < Row.MinPTXVersion) {
    reportError(M, Arch.Chip + " needs PTX " +
                       nvptx::formatPTXVersion(Row.MinPTXVersion) +
                       " or later; use arch=" + Arch.Chip + "+ptx" +
                       Twine(Row.MinPTXVersion));
    return false;
  }
  if (!Row.isKnown() && !findFunctionWithChip(M))
    reportWarning(M, "unknown chip '" + Arch.Chip +
                         "'; using only what every chip of its vendor has");

  bool Changed = false;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    AttributeList Before = F.getAttributes();
    if (getChipName(F).empty())
      F.addFnAttr("target-cpu", Arch.Chip);
    if (Arch.PTXVersion != 0 && nvptx::getStatedPTXVersion(F) == 0)
      nvptx::setPTXVersion(F, Arch.PTXVersion);
    Changed |= F.getAttributes() != Before;
  }
  return Changed;
}

/// Device code cannot call a kernel, so the callers get an ordinary function.
static void separateCallers(Function &Kernel) {
  if (Kernel.isDeclaration() || getCallsTo(Kernel).empty())
    return;
  Function &Body = cloneAsInternal(Kernel, "_body");
  Body.setCallingConv(CallingConv::C);
  for (Argument &Arg : Body.args())
    removeGridConstant(Arg);
  for (const ShapeStatement &Statement : getShapeStatements(Body)) {
    Body.removeFnAttr(Statement.Spelling);
    Body.setMetadata(Statement.Spelling, nullptr);
  }
  for (CallBase *Call : getCallsTo(Kernel)) {
    Call->setCalledOperand(&Body);
    Call->setCallingConv(CallingConv::C);
  }
}

static bool makeKernel(Function &F, bool WasNeutral) {
  if (!WasNeutral && !F.hasFnAttribute(KernelAttr))
    return false;
  F.removeFnAttr(KernelAttr);
  if (!F.getReturnType()->isVoidTy() || F.isVarArg()) {
    reportError(F, "a kernel must return void and take a fixed list of "
                   "parameters; return results through a pointer");
    F.setCallingConv(CallingConv::C);
    return true;
  }
  separateCallers(F);
  F.setCallingConv(GPUTarget::get(F)->kernelConvention());
  return true;
}

bool gpufix::assignTarget(Module &M, const PassContext &Ctx) {
  bool Changed = upgradeAnnotations(M);
  if (none_of(M, isDeviceCode))
    return Changed;

  const std::optional<ArchOption> &Arch = Ctx.Opts.Arch;
  StringRef ChipName = Arch ? StringRef(Arch->Chip) : "";
  if (const Function *Named = findFunctionWithChip(M))
    ChipName = getChipName(*Named);
  std::optional<Vendor> Wanted = getVendorOfChip(ChipName);
  bool WasNeutral = M.getTargetTriple().getArch() == Triple::UnknownArch &&
                    Wanted && setTriple(M, *Wanted);
  if (!getVendor(M))
    return Changed;

  if (Arch && Arch->Chip == ChipName)
    Changed |= nameChip(M, *Arch);
  for (Function *Kernel : getKernels(M))
    Changed |= makeKernel(*Kernel, WasNeutral);
  if (!WasNeutral)
    return Changed;

  // What was valid without a triple must still be valid with one.
  for (Function &F : M)
    moveSlotsToStackSpace(F);
  legalizeByValueParameters(M);
  return true;
}
