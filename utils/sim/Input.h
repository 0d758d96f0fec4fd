//===- Input.h - Reading a module and what it says of its kernels ---------===//

#pragma once

#include "Options.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace gpufix::sim {

enum class Vendor : uint8_t { Neutral, NVIDIA, AMD };

/// The hardware that a kernel is meant for.
struct Chip {
  Vendor Maker = Vendor::Neutral;
  /// Empty where the IR names none.
  llvm::StringRef Name;
  /// 9 for gfx942, 12 for gfx1250 and 90 for sm_90a; 0 without a name.
  unsigned Generation = 0;
  unsigned WaveSize = 32;
  /// The size that the back end would use, or 0 if the IR does not decide it.
  unsigned BuiltWaveSize = 0;
  /// Neither the IR nor --wave gives a size.
  bool IsWaveSizeOpen = false;
};

Vendor vendorOf(const llvm::Module &M);

/// Reads and verifies text or bitcode. The result has a data layout, and each
/// of its kernels has the attribute "gpufix.kernel".
llvm::Expected<std::unique_ptr<llvm::Module>>
readModule(llvm::StringRef File, llvm::LLVMContext &Context);

/// Finds a kernel, and checks that it may be launched with this shape.
llvm::Expected<llvm::Function *> findKernel(llvm::Module &M,
                                            llvm::StringRef Name, Dim3 Block);

/// The constructors that the loader runs, in their order. CUDA's runs none.
std::vector<const llvm::Function *> findConstructors(const llvm::Module &M);

/// --shared, plus what the kernel exports for the runtime to add.
uint64_t dynamicSharedBytes(const llvm::Module &M, llvm::StringRef Kernel,
                            const Options &Opts);

/// Fails if the chip cannot have the subgroup size that the kernel states.
llvm::Expected<Chip> chipOf(const llvm::Function &Kernel, const Options &Opts);

/// Whether an argument repeats the one before it. On AMDGPU, two byval pointers
/// to the stack are how one generic byval pointer is passed.
bool isHighHalf(const llvm::CallBase &Call, unsigned ArgNo);

/// The type that \p Call's callee must have.
llvm::FunctionType *getCalledType(const llvm::CallBase &Call);

/// Where the back end puts a variadic argument whose type has \p Natural.
inline llvm::Align variadicAlignment(Vendor Maker, llvm::Align Natural) {
  return Maker == Vendor::AMD ? llvm::Align(4) : Natural;
}

} // namespace gpufix::sim
