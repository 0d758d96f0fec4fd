//===- Program.h - A module, compiled for the host ------------------------===//

#pragma once

#include "Input.h"
#include "Memory.h"
#include "Operations.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include <deque>
#include <map>

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace gpufix::sim {

/// What translation learned about a function or a global variable.
struct Unit {
  llvm::SmallSetVector<const llvm::GlobalValue *, 4> Uses;
  /// The first thing in it that is not modelled, if any.
  std::string Unsupported;
  /// Whether it has a direct load to LDS with one base for the wave.
  bool HasDirectLoads = false;
  bool DependsOnWidth = false;
  /// The bindings that it names, each with whether a use may write.
  std::map<uint64_t, bool> Bindings;
  /// One more than the greatest ordinal of a constant that it reads.
  uint64_t Constants = 0;
  /// Its allocas in shared memory, which are variables.
  std::vector<std::unique_ptr<Unit>> SharedSlots;

  // For a variable. Without initial bytes, its contents are undefined.
  Object *Storage = nullptr;
  std::string Name;
  Bytes Initial;
};

class Program {
public:
  /// Takes one word for each parameter: a pointer's value, or else the host's
  /// address of the bytes.
  using Entry = void (*)(const uint64_t *);

  /// A function whose address is taken.
  struct Callee {
    const llvm::Function *Source;
    uint64_t Code;
  };

  /// Reads a module, and compiles what the kernels in \p Opts can reach.
  static llvm::Expected<std::unique_ptr<Program>> load(llvm::StringRef File,
                                                       const Options &Opts);
  ~Program();

  llvm::Expected<Entry> entryOf(const llvm::Function &Kernel);
  std::vector<const Unit *> reachableFrom(const llvm::Function &Kernel) const;

  bool readsActiveMask() const {
    return Source->getFunction("llvm.nvvm.activemask");
  }

  static uint64_t calleeAddress(size_t Index) {
    return startOf(Region::Code) + 256 * Index;
  }
  const Callee *calleeAt(uint64_t Address) const;

  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> Source;
  llvm::DenseMap<const llvm::GlobalValue *, std::unique_ptr<Unit>> Units;
  std::deque<Site> Sites;
  std::vector<Callee> Callees;
  Segment Globals{Region::Globals};
  Segment Shared{Region::Shared};
  /// What every external shared array names.
  Object *DynamicShared = nullptr;

private:
  Program();
  llvm::Error compile(const Options &Opts);

  std::string LinkProblem;
  std::unique_ptr<llvm::orc::LLJIT> JIT;
};

} // namespace gpufix::sim
