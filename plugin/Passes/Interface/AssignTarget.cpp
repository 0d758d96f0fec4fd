//===- AssignTarget.cpp - Give a module its target ------------------------===//
//
// Target-neutral IR has no triple. Given arch=gfx942:
//
//   define void @f()
//     =>  target triple = "amdgcn-amd-amdhsa"
//         define void @f() "target-cpu"="gfx942"
//
// The chip that the module names always wins over the option. A module with no
// sign of device code is left alone, unless the option device-code is given.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Kernels.h"
#include "Analysis/Markers.h"
#include "Passes/Interface/CPU/CPUCode.h"
#include "Passes/Interface/CPU/FailurePaths.h"
#include "Passes/Interface/Interface.h"
#include "Passes/Interface/MLIRCode.h"
#include "Passes/Interface/SharedMarker.h"
#include "Support/Compat.h"
#include "Support/Diagnostics.h"
#include "Target/ChipChecks.h"
#include "Target/ChipMemo.h"
#include "Target/NVPTX.h"
#include "Target/TargetID.h"
#include "Transforms/Failure.h"
#include "Transforms/StatedLayout.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace gpufix;

static bool isDeviceCode(const Function &F) {
  const MarkerInfo *Info = getMarkerInfo(F);
  return isKernel(F) || (!F.use_empty() &&
                         ((Info && Info->OnDevice) || getVendorOfIntrinsic(F)));
}

static bool setTarget(Module &M, Vendor V) {
  Triple TT = getDefaultTriple(V);
  Expected<std::unique_ptr<TargetMachine>> TM = createTargetMachine(TT);
  if (!TM) {
    reportError(M, toString(TM.takeError()));
    return false;
  }
  DataLayout Own = (*TM)->createDataLayout();
  keepStatedLayout(M, Own);
  setTriple(M, TT);
  M.setDataLayout(Own);
  return true;
}

static bool nameChip(Module &M, const ArchOption &Arch) {
  const Chip &Row = lookupChip(Arch.Chip);
  if (getVendorOfChip(Arch.Chip) != getVendor(M)) {
    reportError(M, "arch=" + Arch.Chip + " does not fit the module's triple, " +
                       getTriple(M).str() + "; name a chip of that vendor");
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
    // llc would compile F for this chip, and label it with its own.
    if (getVendor(M) == Vendor::AMD && F.getAttributes() != Before)
      requireChip(F);
  }
  Expected<bool> GotFeatures = amdgpu::applyTargetID(M, Arch);
  if (!GotFeatures) {
    reportError(M, toString(GotFeatures.takeError()));
    return true;
  }
  return Changed || *GotFeatures;
}

static void forgetHostProcessor(Module &M) {
  for (Function &F : M)
    for (StringRef Name : {"target-cpu", "target-features", "tune-cpu"})
      F.removeFnAttr(Name);
}

bool gpufix::assignTarget(Module &M, const PassContext &Ctx) {
  bool Changed = getVendor(M) && keepStatedLayout(M);
  bool IsNeutral = getTriple(M).getArch() == Triple::UnknownArch;
  bool IsForCPU = !IsNeutral && !getVendor(M);
  if (IsForCPU && !Ctx.Opts.DeviceCode)
    return false;
  bool HasSelected = selectKernels(M, Ctx);
  Changed |= HasSelected;
  // After a wrong name, host code must not be checked as a library's.
  if (HasSelected && none_of(M, isKernel))
    dropUnreached(M);
  if (!IsNeutral)
    Changed |= cutFailurePaths(M, Ctx);
  if (IsForCPU && !neutralizeCPUCode(M, Ctx))
    return true;
  // No other pass can report a failure.
  if (Ctx.Opts.isDisabled(PassID::Libcalls))
    trapAtFailures(M);
  if (!IsForCPU && HasSelected && !Ctx.Opts.Kernels.empty()) {
    moveMarkedVariables(M, Ctx);
    dropUnreached(M);
  }
  if (!Ctx.Opts.DeviceCode && none_of(M, isDeviceCode))
    return Changed;

  IsNeutral |= IsForCPU;
  const std::optional<ArchOption> &Arch = Ctx.Opts.Arch;
  StringRef ChipName = Arch ? StringRef(Arch->Chip) : "";
  if (const Function *Named = findFunctionWithChip(M)) {
    if (IsNeutral && Arch && !getVendorOfChip(getChipName(*Named)))
      forgetHostProcessor(M);
    else
      ChipName = getChipName(*Named);
  }
  std::optional<Vendor> Wanted = getVendorOfChip(ChipName);
  bool WasNeutral = IsNeutral && Wanted && setTarget(M, *Wanted);
  if (!getVendor(M))
    return false;

  if (Arch && Arch->Chip == ChipName)
    Changed |= nameChip(M, *Arch);
  ChipMemo Memo(M);
  Changed |= adoptMLIRCode(M, Ctx);
  Changed |= makeKernels(M, WasNeutral);
  if (WasNeutral)
    adoptNeutralCode(M, Ctx);
  return Changed || WasNeutral;
}
