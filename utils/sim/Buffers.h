//===- Buffers.h - AMD's buffer resources ---------------------------------===//
//
// A resource is 128 bits: a base (48), a stride (14), swizzle controls (2), a
// number of records (32) and flags (32). What lies beyond the records reads as
// zero and is not written, word by word. A buffer pointer is a resource above a
// 32-bit offset.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "Machine.h"

namespace gpufix::sim {

/// The part of an access that is within the resource's records.
struct BufferRange {
  uint64_t Address;
  uint64_t Size;
};

/// \p Resource is an operand's number. The index, if there is one, and the two
/// offsets are the operands from \p Position on.
BufferRange locateByResource(Machine &M, Thread &T, unsigned Resource,
                             unsigned Position, bool HasIndex,
                             uint32_t Immediate, uint64_t Size);
/// \p Pointer is the number of an operand in address space 7.
BufferRange locateByPointer(Machine &M, Thread &T, unsigned Pointer,
                            uint32_t Immediate, uint64_t Size);

} // namespace gpufix::sim
