//===- Capabilities.h - What a chip and its back end can do ---------------===//
//
// Passes ask here, and compare no chip's name or version themselves. What
// belongs to one chip is its row in Chips.cpp. What every chip has from some
// generation on, or a back end from some LLVM version on, is a constant here.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_TARGET_CAPABILITIES_H
#define GPUFIX_TARGET_CAPABILITIES_H

#include "Target/Chips.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Type.h"
#include "llvm/Support/Error.h"

namespace gpufix {

/// Something that NVIDIA's chips have from one of them on.
struct Capability {
  /// What to answer for a chip that is not in the table.
  enum UnlistedTy : std::uint8_t {
    /// Go by the number in its name. A chip that is not named lacks it.
    ByNumber,
    /// The same, but a chip that is not named has it.
    ByNumberOrPresent,
    Absent,
  };

  /// 70 for sm_70.
  unsigned FirstSM;
  /// The oldest PTX that has it, times ten; 0 if the chip alone decides.
  unsigned FirstPTX = 0;
  UnlistedTy Unlisted = ByNumber;

  std::string firstChip() const { return "sm_" + std::to_string(FirstSM); }
};

namespace nvptx {

/// A kernel's parameter has an address.
inline constexpr Capability GridConstant{70, 77, Capability::Absent};
/// A kernel takes more than about 4 KiB of parameters.
inline constexpr Capability LargeParameters{70, 81};

/// One instruction reduces a warp's 32-bit integers.
inline constexpr Capability Redux{80, 0, Capability::Absent};

inline constexpr Capability BFloatFMA{80, 0, Capability::Absent};
/// One instruction computes a rough tanh of a float. sm_75 has it too, but only
/// with a newer PTX than its default, and llc ignores what a function states.
inline constexpr Capability ApproximateTanh{80, 0, Capability::Absent};

/// `atom` takes a scope. Without one it is for the device.
inline constexpr Capability AtomicScopes{60, 0, Capability::ByNumberOrPresent};
/// `atom` takes an ordering, and there is a `fence` besides `membar`.
inline constexpr Capability AtomicOrderings{70};
inline constexpr Capability AtomicDoubleAdd{60, 0,
                                            Capability::ByNumberOrPresent};
inline constexpr Capability AtomicHalfAdd{70, 63};
inline constexpr Capability AtomicBFloatAdd{90};
/// Atomics of 128 bits within the device, and at the system's scope.
inline constexpr Capability WideAtomics{90, 83};
inline constexpr Capability WideSystemAtomics{90, 84};
inline constexpr Capability Clusters{90};

/// 77 gives "7.7".
std::string formatPTXVersion(unsigned Version);

} // namespace nvptx

// What depends on the back end's version.

/// llc 19 takes a grid_constant's address whatever the chip and the PTX
/// version.
inline constexpr bool ChecksGridConstant = LLVM_VERSION_MAJOR >= 20;

/// llc 19 crashes on gfx9 when arithmetic follows a direct load to LDS.
inline constexpr bool HasGfx9DirectLoads = LLVM_VERSION_MAJOR >= 20;

/// Whether llc waits for direct loads at a barrier's release fence.
inline constexpr bool FenceEndsDirectLoads = LLVM_VERSION_MAJOR >= 22;

/// llc 22 reads global memory for an invariant load through a generic AMDGPU
/// pointer, and llc 19 does not. The versions between are presumed to.
inline constexpr bool MisreadsInvariantLoads = LLVM_VERSION_MAJOR >= 20;

/// llc 19 crashes on an AMDGPU function that is internal and unused.
inline constexpr bool CompilesDeadHelpers = LLVM_VERSION_MAJOR >= 20;

/// Whether llc gives NVPTX's atomic loads, stores, fences and cmpxchg their
/// ordering and scope. None does so for an atomicrmw of up to 64 bits.
inline constexpr bool HonoursPTXOrderings = LLVM_VERSION_MAJOR >= 22;

/// Whether llc gets this math intrinsic as right as LLVM 22's does.
bool hasCurrentMath(llvm::StringRef Intrinsic, Vendor V, const llvm::Type &Ty);

/// What code for one chip can use.
class Capabilities {
public:
  /// \p ChipName is empty, and \p StatedPTX is 0, if the input does not say.
  Capabilities(Vendor V, llvm::StringRef ChipName, unsigned StatedPTX);

  Vendor vendor() const { return TheVendor; }
  const Chip &chip() const { return *Row; }
  /// The chip, as a message should name it.
  std::string chipName() const;
  /// Whether the chip is one of NVIDIA's, and the input says which.
  bool isNamedSM() const { return SM != 0; }

  /// Whether both the chip and the PTX version have \p C.
  bool has(const Capability &C) const;

  /// Whether the back end knows syncscope("cluster").
  bool hasClusterScope() const;
  /// Whether a trap reads the queue's address, as gfx8's handler does.
  bool trapNeedsQueue() const;

  /// The most shared memory that a workgroup can have, and the most of that
  /// which a kernel can declare. UINT64_MAX stands for no known limit.
  std::uint64_t sharedLimit() const;
  std::uint64_t staticSharedLimit() const;

  /// Fails, with the remedy, if no kernel can take a parameter of type \p Ty.
  /// The message is what follows the parameter's name.
  llvm::Error checkParameterType(const llvm::Type &Ty) const;
  /// Fails, naming the limit, if a kernel cannot take \p Bytes of parameters.
  llvm::Error checkParameterBytes(std::uint64_t Bytes) const;
  /// Whether a constant parameter has an address without being copied.
  bool canAddressParameters() const;
  /// Fails, with the remedy, if only the PTX version makes the back end copy a
  /// parameter whose address is taken.
  llvm::Error checkParameterAddress() const;

private:
  bool chipHas(const Capability &C) const;

  Vendor TheVendor;
  llvm::StringRef Name;
  const Chip *Row;
  /// 80 for sm_80. Each is 0 if the input does not tell, or the chip is AMD's.
  unsigned SM = 0;
  unsigned PTXVersion = 0;
};

} // namespace gpufix

#endif // GPUFIX_TARGET_CAPABILITIES_H
