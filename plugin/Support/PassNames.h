//===- PassNames.h - The public names of the passes -----------------------===//

#ifndef GPUFIX_SUPPORT_PASSNAMES_H
#define GPUFIX_SUPPORT_PASSNAMES_H

#include "llvm/ADT/StringRef.h"
#include <array>
#include <cstdint>

namespace gpufix {

enum class PassID : std::uint8_t {
  Interface,
  Alloca,
  Launch,
  DescriptorSize,
  KernelArgs,
  GlobalToLDS,
  Math,
  Verify,
};

inline constexpr llvm::StringLiteral PassPrefix = "gpufix-";

/// Indexed by PassID.
inline constexpr std::array PassNames = {
    "gpufix-interface",   "gpufix-alloca",
    "gpufix-launch",      "gpufix-descriptor-size",
    "gpufix-kernel-args", "gpufix-global-to-lds",
    "gpufix-math",        "gpufix-verify",
};

constexpr const char *getPassName(PassID ID) {
  return PassNames[static_cast<unsigned>(ID)];
}

} // namespace gpufix

#endif // GPUFIX_SUPPORT_PASSNAMES_H
