//===- Operations.h - What device code asks of the machine ----------------===//
//
// Markers, GPU intrinsics and the IR constructs that touch the machine's state
// all become calls of one form. The translated code writes the operands to an
// array of 64-bit words, and reads the result from the words after them. So a
// new intrinsic takes a function and a row in a table, and nothing else.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "MathFunctions.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/Alignment.h"

namespace gpufix::sim {

class Machine;
struct Thread;

struct Operation {
  /// A marker, an intrinsic without its type suffixes, "ir." and a construct,
  /// or "call." and a library function.
  llvm::StringLiteral Name;
  void (*Run)(Machine &, Thread &);
  /// Tells apart the operations that share a function.
  unsigned Variant = 0;
  /// The arguments that a library function reads. If it is variadic, the
  /// address of the others follows.
  unsigned Arity = 0;
  bool IsVariadic = false;
};

inline constexpr llvm::StringLiteral ServicePrefix = "call.";

const Operation *findOperation(llvm::StringRef Name);
/// The operation that stands in for \p F, if it is a library function.
const Operation *findService(const llvm::Function &F);

llvm::ArrayRef<Operation> accessOperations();
llvm::ArrayRef<Operation> barrierOperations();
llvm::ArrayRef<Operation> bufferOperations();
llvm::ArrayRef<Operation> consoleOperations();
llvm::ArrayRef<Operation> controlOperations();
llvm::ArrayRef<Operation> copyOperations();
llvm::ArrayRef<Operation> heapOperations();
llvm::ArrayRef<Operation> idOperations();
llvm::ArrayRef<Operation> interfaceOperations();
llvm::ArrayRef<Operation> laneOperations();
llvm::ArrayRef<Operation> laneIdOperations();
llvm::ArrayRef<Operation> mathOperations();
llvm::ArrayRef<Operation> rowOperations();
llvm::ArrayRef<Operation> subgroupOperations();
llvm::ArrayRef<Operation> wholeWaveOperations();

/// Whether \p Op can tell how many lanes a wave has.
bool dependsOnWidth(const Operation &Op);

/// A place where the translated code calls the machine.
struct Site {
  struct Operand {
    unsigned Word = 0;
    unsigned Bits = 0;
    unsigned Space = 0;
    llvm::Align Alignment;
    bool IsConstant = false;
  };

  /// An instruction that runs in whole-wave mode.
  struct Step {
    const llvm::Instruction *Source = nullptr;
    /// Its own site, if it involves other lanes.
    const Site *Exchange = nullptr;
    llvm::SmallVector<unsigned, 2> Inputs;
  };

  /// Null in the body that stands in for a library function.
  const llvm::Instruction *Source = nullptr;
  const Operation *Op = nullptr;
  /// Grows in reverse post-order within a function.
  uint32_t Order = 0;
  /// The number of loops around the site in its function.
  unsigned Depth = 0;

  llvm::SmallVector<Operand, 2> Operands;
  unsigned ResultWord = 0;
  unsigned ResultBytes = 0;
  unsigned ResultSpace = 0;

  // The memory that is accessed or allocated.
  uint64_t Size = 0;
  llvm::Align Alignment;
  unsigned Space = 0;
  bool Writes = false;
  /// Atomic or volatile, so a loop around it may wait for another thread.
  bool Polls = false;
  /// Its alias scopes tell llc not to wait for direct loads first.
  bool PassesDirectLoads = false;
  /// A slot that is dead until llvm.lifetime.start.
  bool StartsDead = false;
  /// The offsets and sizes of an aggregate's parts that are not padding.
  std::vector<std::pair<uint64_t, uint64_t>> Fields;

  MathCall Math;
  std::vector<Step> Steps;

  /// A slot's name, or the cause of a failed check.
  std::string Text;
};

// The functions that translated code calls. Only the first is general; the
// others are too frequent to pass their operands through memory.

void runOperation(const Site *S, uint64_t *Words);
/// Checks a load or store, and returns the host's address for it.
uint8_t *runAccess(const Site *S, uint64_t Pointer);
void runLoopHeader(const Site *S);

} // namespace gpufix::sim
