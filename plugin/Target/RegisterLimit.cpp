//===- RegisterLimit.cpp - How many registers a thread may have -----------===//

#include "Target/RegisterLimit.h"
#include "Target/GPUTarget.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gpufix;

/// The number that the attribute \p Name starts with, or \p Default.
static unsigned getCount(const Function &F, StringRef Name, unsigned Default) {
  unsigned Count = 0;
  to_integer(F.getFnAttribute(Name).getValueAsString().split(',').first, Count,
             10);
  return Count != 0 ? Count : Default;
}

unsigned gpufix::getRegisterLimit(const Function &F, unsigned MaxThreads) {
  if (getVendor(*F.getParent()) == Vendor::AMD) {
    // Four SIMDs share a workgroup's waves, and a lane has 512 registers.
    unsigned Waves = std::max<unsigned>(divideCeil(MaxThreads, 4 * 64),
                                        getCount(F, "amdgpu-waves-per-eu", 1));
    return std::min(512 / Waves,
                    getCount(F, "amdgpu-num-vgpr", MaxThreadRegisters));
  }
  // ptxas makes room only for a workgroup size that is stated.
  if (MaxThreads == WorkgroupShape::MaxThreads &&
      !F.hasFnAttribute("nvvm.maxntid") && !F.hasFnAttribute("nvvm.reqntid"))
    MaxThreads = 1;
  return std::min(65536 / MaxThreads / getCount(F, "nvvm.minctasm", 1),
                  getCount(F, "nvvm.maxnreg", MaxThreadRegisters));
}
