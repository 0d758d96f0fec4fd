//===- Passes.h - The steps that the passes are made of -------------------===//
//
// A pass is one or more steps, which Plugin.cpp places in the pipeline. A step
// returns whether it changed the module.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_PASSES_PASSES_H
#define GPUFIX_PASSES_PASSES_H

#include "Passes/PassContext.h"

namespace gpufix {

// gpufix-interface
bool assignTarget(llvm::Module &M, const PassContext &Ctx);
bool checkContracts(llvm::Module &M, const PassContext &Ctx);
bool eraseDeadHelpers(llvm::Module &M, const PassContext &Ctx);
bool lowerInterface(llvm::Module &M, const PassContext &Ctx);
bool dissolveDescriptors(llvm::Module &M, const PassContext &Ctx);
bool selectSubgroupSizes(llvm::Module &M, const PassContext &Ctx);
bool spreadSubgroupSizes(llvm::Module &M, const PassContext &Ctx);
bool lowerLaneMarkers(llvm::Module &M, const PassContext &Ctx);
bool pinSubgroupLoops(llvm::Module &M, const PassContext &Ctx);
bool lowerSubgroups(llvm::Module &M, const PassContext &Ctx);
bool mergeBarriers(llvm::Module &M, const PassContext &Ctx);
bool recordParameters(llvm::Module &M, const PassContext &Ctx);

// gpufix-alloca
bool repairSlotCounts(llvm::Module &M, const PassContext &Ctx);
bool placeSlots(llvm::Module &M, const PassContext &Ctx);
bool freeSlots(llvm::Module &M, const PassContext &Ctx);
bool makeDeviceSlotsStatic(llvm::Module &M, const PassContext &Ctx);

// gpufix-launch
bool lowerLaunches(llvm::Module &M, const PassContext &Ctx);

// gpufix-descriptor-size
bool sizeRegistrations(llvm::Module &M, const PassContext &Ctx);

// gpufix-kernel-args
bool legalizeKernelArgs(llvm::Module &M, const PassContext &Ctx);
bool removeParameterCopies(llvm::Module &M, const PassContext &Ctx);
bool exposeAddressUses(llvm::Module &M, const PassContext &Ctx);

// gpufix-pointer-attrs
bool checkPointerAttrs(llvm::Module &M, const PassContext &Ctx);
bool reapplyPromises(llvm::Module &M, const PassContext &Ctx);
bool inferPointerAttrs(llvm::Module &M, const PassContext &Ctx);
bool markUnwrittenLoads(llvm::Module &M, const PassContext &Ctx);

// gpufix-address-spaces
bool proveAddressSpaces(llvm::Module &M, const PassContext &Ctx);
bool sinkCapturedSlots(llvm::Module &M, const PassContext &Ctx);

// gpufix-global-to-lds
bool prepareCopies(llvm::Module &M, const PassContext &Ctx);
bool inlineCopyHelpers(llvm::Module &M, const PassContext &Ctx);
bool formCopies(llvm::Module &M, const PassContext &Ctx);
bool lowerCopies(llvm::Module &M, const PassContext &Ctx);

// gpufix-shared-memory
bool lowerSharedSlots(llvm::Module &M, const PassContext &Ctx);
bool reuseSharedMemory(llvm::Module &M, const PassContext &Ctx);
bool makeSharedDynamic(llvm::Module &M, const PassContext &Ctx);

// gpufix-memcpy
bool promoteCopiedSlots(llvm::Module &M, const PassContext &Ctx);
bool widenCopies(llvm::Module &M, const PassContext &Ctx);

// gpufix-registers
bool reduceLiveValues(llvm::Module &M, const PassContext &Ctx);
bool expandVideoInstructions(llvm::Module &M, const PassContext &Ctx);
bool sinkConstantLoads(llvm::Module &M, const PassContext &Ctx);
bool hideLoopCounters(llvm::Module &M, const PassContext &Ctx);

// gpufix-math
bool keepNativeMath(llvm::Module &M, const PassContext &Ctx);
bool defineMathFallbacks(llvm::Module &M, const PassContext &Ctx);
bool lowerMath(llvm::Module &M, const PassContext &Ctx);

// gpufix-libcalls
bool prepareLibcalls(llvm::Module &M, const PassContext &Ctx);
bool defineLibcalls(llvm::Module &M, const PassContext &Ctx);
bool prepareServices(llvm::Module &M, const PassContext &Ctx);
bool lowerServices(llvm::Module &M, const PassContext &Ctx);
bool checkSymbols(llvm::Module &M, const PassContext &Ctx);
bool markRoutines(llvm::Module &M, const PassContext &Ctx);
bool cutFortranFailures(llvm::Module &M, const PassContext &Ctx);
bool hideFortranTypes(llvm::Module &M, const PassContext &Ctx);
bool alignFortranOverlays(llvm::Module &M, const PassContext &Ctx);
bool supplyFortran(llvm::Module &M, const PassContext &Ctx);
bool multiplyComplexPowers(llvm::Module &M, const PassContext &Ctx);
bool completeOpenMPRuntime(llvm::Module &M, const PassContext &Ctx);
bool limitOpenMPTeams(llvm::Module &M, const PassContext &Ctx);

// gpufix-legalize
bool prepareAtomics(llvm::Module &M, const PassContext &Ctx);
bool markCudaAtomics(llvm::Module &M, const PassContext &Ctx);
bool legalizeAtomics(llvm::Module &M, const PassContext &Ctx);
bool markCollectives(llvm::Module &M, const PassContext &Ctx);
bool legalizeLaneMasks(llvm::Module &M, const PassContext &Ctx);
bool runConstructors(llvm::Module &M, const PassContext &Ctx);
bool checkConstantWrites(llvm::Module &M, const PassContext &Ctx);
bool legalizeThreadLocals(llvm::Module &M, const PassContext &Ctx);
bool legalizeConstantPointers(llvm::Module &M, const PassContext &Ctx);
bool storeSharedValues(llvm::Module &M, const PassContext &Ctx);
bool legalizeInitializers(llvm::Module &M, const PassContext &Ctx);
bool prepareTypes(llvm::Module &M, const PassContext &Ctx);
bool expandOperations(llvm::Module &M, const PassContext &Ctx);
bool legalizeTypes(llvm::Module &M, const PassContext &Ctx);
bool prepareCalls(llvm::Module &M, const PassContext &Ctx);
bool legalizeCalls(llvm::Module &M, const PassContext &Ctx);
bool prepareCoroutines(llvm::Module &M, const PassContext &Ctx);
bool repairCoroutineSlots(llvm::Module &M, const PassContext &Ctx);
bool dropSlotHints(llvm::Module &M, const PassContext &Ctx);
bool legalizeInvariantLoads(llvm::Module &M, const PassContext &Ctx);
bool legalizeTraps(llvm::Module &M, const PassContext &Ctx);
bool translateIntrinsics(llvm::Module &M, const PassContext &Ctx);
bool emulateIntrinsics(llvm::Module &M, const PassContext &Ctx);
bool checkSelection(llvm::Module &M, const PassContext &Ctx);
bool prepareGlobals(llvm::Module &M, const PassContext &Ctx);
bool legalizeGlobals(llvm::Module &M, const PassContext &Ctx);
bool legalizeNames(llvm::Module &M, const PassContext &Ctx);
bool legalizeDebugInfo(llvm::Module &M, const PassContext &Ctx);

// gpufix-verify
bool verifyInput(llvm::Module &M, const PassContext &Ctx);
bool verifyAddedCode(llvm::Module &M, const PassContext &Ctx);
bool verifyOutput(llvm::Module &M, const PassContext &Ctx);

// gpufix-manifest
bool writeManifest(llvm::Module &M, const PassContext &Ctx);

} // namespace gpufix

#endif // GPUFIX_PASSES_PASSES_H
