//===- CPUCode.cpp - Take a CPU's module for device code ------------------===//
//
// Most front ends emit IR only for a CPU. With the option device-code, such a
// module first becomes target-neutral IR with the CPU's data layout, and then
// gets its GPU as any other does.
//
//===----------------------------------------------------------------------===//

#include "Passes/Interface/CPU/CPUCode.h"
#include "Analysis/Kernels.h"
#include "Passes/Interface/Interface.h"
#include "Passes/Interface/SharedMarker.h"
#include "Support/Compat.h"
#include "Support/Diagnostics.h"

using namespace llvm;
using namespace gpufix;

bool gpufix::neutralizeCPUCode(Module &M, const PassContext &Ctx) {
  Triple CPU = getTriple(M);
  if (!is_contained({Triple::x86_64, Triple::aarch64}, CPU.getArch()) ||
      !CPU.isOSLinux()) {
    reportError(M, "the option device-code is not supported for a module whose "
                   "triple is " +
                       CPU.str() +
                       "; give IR for x86-64 or AArch64 Linux, for a GPU, or "
                       "with no triple");
    return false;
  }
  if (refuseHostOnlyCode(M))
    return false;
  moveMarkedVariables(M, Ctx);
  resolveCPUSymbols(M);
  // A module with no kernel is a library of helpers.
  if (!Ctx.Opts.Kernels.empty() || any_of(M, isKernel))
    dropUnreached(M);
  checkAddressSpaces(M);
  restoreParameters(M, Ctx);
  lowerSharedMarkers(M, Ctx);
  forgiveMisalignment(M);
  adaptCLibrary(M, Ctx);
  adaptFormatters(M, Ctx);
  lowerCPUVariadics(M, Ctx);
  prepareMarkers(M);
  checkSubgroupCalls(M);
  adaptVectors(M, Ctx);
  translateCPUIntrinsics(M);
  dropCPUProperties(M);
  retuneLoops(M, Ctx);
  keepLongDouble(M);
  moveToGlobalMemory(M);
  return true;
}
