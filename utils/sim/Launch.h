//===- Launch.h - A kernel with its arguments bound -----------------------===//

#pragma once

#include "KernelCall.h"
#include "Program.h"

namespace gpufix::sim {

/// The ids and pointers that "amdgpu-no-*" attributes can take from a kernel.
enum KernelInput : uint8_t {
  ThreadIdInput = 0,    // and the two after it
  WorkgroupIdInput = 3, // likewise
  ImplicitArgumentsInput = 6,
  DispatchPacketInput,
  HostcallInput,
  HeapInput,
};

llvm::StringRef attributeWithholding(unsigned Input);

/// How many bytes a driver copies for this parameter.
uint64_t passedBytes(const llvm::Argument &Formal);

/// What a kernel and its callees ask for with markers. Its arguments are the
/// bindings in their order, and then the constants.
struct MarkerArguments {
  MarkerArguments(const Program &P, const llvm::Function &Kernel);

  size_t size() const { return Bindings.size() + Constants; }

  /// Each with whether a use may write.
  std::map<uint64_t, bool> Bindings;
  uint64_t Constants = 0;
};

struct Launch {
  struct Parameter {
    /// What Program::Entry takes.
    uint64_t Word = 0;
    /// An aggregate's bytes, with the addresses of its buffers.
    Bytes Value;
    /// For a buffer, a byref or a grid_constant parameter.
    Object *Storage = nullptr;
    /// For byval, of which each thread has a copy.
    bool IsCopied = false;
    uint64_t Size = 0;
    llvm::Align Alignment;
    unsigned Space = GenericSpace;
    std::string Name;
  };

  /// Fails if the kernel does not fit the command line, or can reach something
  /// that is not modelled.
  static llvm::Expected<Launch> prepare(Program &P, llvm::StringRef Name,
                                        const Options &Opts);

  Launch(Program &P, const Options &Opts) : Code(P), Opts(Opts) {}

  Program &Code;
  const Options &Opts;
  Chip Hardware;
  Program::Entry Entry = nullptr;
  std::vector<Program::Entry> Constructors;
  /// One for each --arg.
  std::vector<Parameter> Parameters;
  /// The address of each binding.
  std::map<uint64_t, uint64_t> Bindings;
  std::vector<uint32_t> Constants;
  Segment Arguments{Region::Arguments};
  /// Global memory that is not the simulator's own.
  llvm::ArrayRef<Mapping> Mappings;
  Object *ImplicitArguments = nullptr;
  Object *DispatchPacket = nullptr;
  /// The global and shared variables that the kernel can reach.
  std::vector<const Unit *> Variables;
  uint64_t StaticSharedBytes = 0;
  uint64_t DynamicSharedBytes = 0;
  /// This is the first of two modules, which the second is compared with.
  bool IsReference = false;
  bool HasDirectLoads = false;
  bool DependsOnWidth = false;
  /// A bit for each KernelInput that the kernel says it does not read.
  unsigned Withheld = 0;
};

/// Gives a kernel whose width nothing decides that of the one it is compared
/// with. Fails if \p Second is not built for the width that it needs.
llvm::Error matchWidths(Launch &First, Launch &Second);

/// A line for a message, if different widths may be why the results differ.
std::string explainWidths(const Launch &First, const Launch &Second);

} // namespace gpufix::sim
