//===- KernelCall.h - One launch, on another program's memory -------------===//
//
// What a stand-in driver needs of the simulator. It takes no LLVM header.
//
//===----------------------------------------------------------------------===//

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpufix::sim {

/// Host bytes that the kernel sees as global memory at Address.
struct Mapping {
  uint64_t Address;
  uint8_t *Host;
  uint64_t Size;
  bool ReadOnly;
  /// If not null, the module's variable of this name is these bytes too, unless
  /// its initializer holds an address.
  const char *Variable = nullptr;
};

/// Thread-safe; kernels run one at a time.
class KernelCall {
public:
  /// \p Wave is the wave size for IR that states none, or 0 for the default.
  KernelCall(std::string Kernel, std::array<uint32_t, 3> Grid,
             std::array<uint32_t, 3> Block, uint64_t SharedBytes,
             unsigned Wave = 0);
  ~KernelCall();

  /// Compiles the kernel from the IR in \p File, and copies each argument from
  /// its address in \p Arguments. Bindings and constants are arguments as
  /// gpufix makes them. Returns what went wrong, if anything did.
  std::optional<std::string> prepare(const char *File, void *const *Arguments);

  /// Runs the prepared kernel once. Returns its fault, if it has one.
  std::optional<std::string> run(const std::vector<Mapping> &Memory);

private:
  struct State;
  std::unique_ptr<State> S;
};

} // namespace gpufix::sim
