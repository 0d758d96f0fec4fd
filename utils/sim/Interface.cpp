//===- Interface.cpp - Bindings, constants and descriptors ----------------===//
//
// A descriptor is a row of 64-bit words, with its offset and strides in
// elements:
//
//   allocated, aligned, offset, sizes[rank], strides[rank]
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace llvm::support::endian;
using namespace gpufix::sim;

namespace {
enum DescriptorWord : uint8_t { Allocated, AlignedBase, Offset, Sizes };
} // namespace

static void setAddress(Thread &T, uint64_t Address) {
  T.setResult(castPointer(Address, GenericSpace, T.At->ResultSpace));
}

static void readBinding(Machine &M, Thread &T) {
  setAddress(T, M.launch().Bindings.at(T.arg(0)) + T.signedArg(1));
}

static void readConstant(Machine &M, Thread &T) {
  T.setResult(M.launch().Constants[T.arg(0)]);
}

static uint8_t *accessWord(Machine &M, Thread &T, unsigned Operand,
                           uint64_t Word, bool Writes) {
  return M.access(T, {T.address(Operand) + 8 * Word,
                      T.At->Operands[Operand].Space, 8, Align(1), Writes});
}

static uint64_t readWord(Machine &M, Thread &T, unsigned Operand,
                         uint64_t Word) {
  return read64le(accessWord(M, T, Operand, Word, false));
}

static void initDescriptor(Machine &M, Thread &T) {
  int64_t OffsetBits = int64_t(T.arg(2) * 8), Bits = T.signedArg(3);
  if (Bits <= 0 || OffsetBits % Bits)
    M.fault(T, "the byte offset " + Twine(T.signedArg(2)) +
                   " is not a whole number of elements");
  auto Write = [&](uint64_t Word, uint64_t Value) {
    write64le(accessWord(M, T, 0, Word, true), Value);
  };
  uint64_t Rank = T.arg(4), Stride = 1;
  for (uint64_t Dim = Rank; Dim--;) {
    uint64_t Size = readWord(M, T, 5, Dim);
    Write(Sizes + Dim, Size);
    Write(Sizes + Rank + Dim, Stride);
    Stride *= Size;
  }
  Write(Allocated, T.address(1));
  Write(AlignedBase, T.address(1));
  Write(Offset, OffsetBits / Bits);
}

static void locateElement(Machine &M, Thread &T) {
  uint64_t Rank = T.arg(1), Bits = T.arg(2);
  if (!Bits || Bits % 8)
    M.fault(T, "an element of " + Twine(Bits) + " bits has no address");
  uint64_t Index = readWord(M, T, 0, Offset);
  for (uint64_t Dim = 0; Dim < Rank; ++Dim)
    Index += readWord(M, T, 3, Dim) * readWord(M, T, 0, Sizes + Rank + Dim);
  setAddress(T, readWord(M, T, 0, AlignedBase) + Index * (Bits / 8));
}

ArrayRef<Operation> gpufix::sim::interfaceOperations() {
  static constexpr Operation Table[] = {
      {"__gpufix_binding", readBinding},
      {"__gpufix_constant", readConstant},
      {"__gpufix_descriptor_init", initDescriptor},
      {"__gpufix_element", locateElement},
  };
  return Table;
}
