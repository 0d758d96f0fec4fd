//===- Buffers.cpp - AMD's buffer resources -------------------------------===//

#include "Buffers.h"
#include "llvm/IR/Instructions.h"
#include <cstring>

using namespace llvm;
using namespace gpufix::sim;

namespace {
struct Descriptor {
  uint64_t BaseAndStride;
  uint32_t Records;
  uint32_t Flags;
};
/// An operation's variant.
enum Addressing : uint8_t { Raw, Struct, Pointer };
} // namespace

static constexpr uint32_t AddThreadIdFlag = 1 << 23;

static BufferRange locate(Machine &M, Thread &T, const void *Resource,
                          std::optional<uint32_t> Index, uint32_t Offset,
                          uint32_t ScalarOffset, uint64_t Size) {
  Descriptor D;
  std::memcpy(&D, Resource, sizeof(D));
  if (D.BaseAndStride >> 62 || D.Flags & AddThreadIdFlag)
    M.unsupported(T, "a buffer resource that swizzles or adds the thread id");
  uint64_t Stride = D.BaseAndStride >> 48;
  uint64_t Address = (D.BaseAndStride & maskTrailingOnes<uint64_t>(48)) +
                     Index.value_or(0) * Stride + Offset + ScalarOffset;
  if (Index && Stride)
    return {Address, *Index < D.Records ? Size : 0};
  uint64_t Extent = D.Records * std::max<uint64_t>(Stride, 1);
  uint64_t Left = Offset < Extent ? Extent - Offset : 0;
  return {Address, Size <= Left ? Size : alignDown(Left, 4)};
}

BufferRange gpufix::sim::locateByResource(Machine &M, Thread &T,
                                          unsigned Resource, unsigned Position,
                                          bool HasIndex, uint32_t Immediate,
                                          uint64_t Size) {
  unsigned SwizzleBit = M.chip().Generation >= 12 ? 6 : 3;
  if (T.arg(T.At->Operands.size() - 1) >> SwizzleBit & 1)
    M.unsupported(T, "a swizzled buffer access");
  std::optional<uint32_t> Index;
  if (HasIndex)
    Index = T.arg(Position++);
  return locate(M, T, T.words(Resource), Index, T.arg(Position) + Immediate,
                T.arg(Position + 1), Size);
}

BufferRange gpufix::sim::locateByPointer(Machine &M, Thread &T,
                                         unsigned Pointer, uint32_t Immediate,
                                         uint64_t Size) {
  return locate(M, T, reinterpret_cast<uint8_t *>(T.words(Pointer)) + 4,
                std::nullopt, T.arg(Pointer) + Immediate, 0, Size);
}

static void makeResource(Machine &, Thread &T) {
  Descriptor D = {(T.address(0) & maskTrailingOnes<uint64_t>(48)) | T.arg(1)
                                                                        << 48,
                  uint32_t(T.arg(2)), uint32_t(T.arg(3))};
  T.setResult(0);
  unsigned Start = T.At->ResultSpace == BufferPointerSpace ? 4 : 0;
  std::memcpy(reinterpret_cast<uint8_t *>(T.result()) + Start, &D, sizeof(D));
}

/// The bytes in range, of an access whose resource is operand \p First.
static MutableArrayRef<uint8_t> accessBuffer(Machine &M, Thread &T,
                                             unsigned First, uint64_t Size,
                                             bool Writes) {
  BufferRange Range = T.variant() == Pointer
                          ? locateByPointer(M, T, First, 0, Size)
                          : locateByResource(M, T, First, First + 1,
                                             T.variant() == Struct, 0, Size);
  if (!Range.Size)
    return {};
  Align Alignment =
      T.variant() == Pointer
          ? getLoadStoreAlignment(const_cast<Instruction *>(T.At->Source))
          : commonAlignment(Align(4), Size);
  return {
      M.access(T, {Range.Address, GlobalSpace, Range.Size, Alignment, Writes}),
      Range.Size};
}

static void load(Machine &M, Thread &T) {
  auto *Result = reinterpret_cast<uint8_t *>(T.result());
  std::fill_n(Result, T.At->ResultBytes, 0);
  copy(accessBuffer(M, T, 0, T.At->ResultBytes, false), Result);
}

static void store(Machine &M, Thread &T) {
  MutableArrayRef<uint8_t> To =
      accessBuffer(M, T, 1, divideCeil(T.At->Operands[0].Bits, 8), true);
  std::copy_n(reinterpret_cast<uint8_t *>(T.words(0)), To.size(), To.begin());
}

ArrayRef<Operation> gpufix::sim::bufferOperations() {
  static constexpr Operation Table[] = {
      {"llvm.amdgcn.make.buffer.rsrc", makeResource},
      {"llvm.amdgcn.raw.buffer.load", load, Raw},
      {"llvm.amdgcn.raw.ptr.buffer.load", load, Raw},
      {"llvm.amdgcn.struct.buffer.load", load, Struct},
      {"llvm.amdgcn.struct.ptr.buffer.load", load, Struct},
      {"ir.buffer.load", load, Pointer},
      {"llvm.amdgcn.raw.buffer.store", store, Raw},
      {"llvm.amdgcn.raw.ptr.buffer.store", store, Raw},
      {"llvm.amdgcn.struct.buffer.store", store, Struct},
      {"llvm.amdgcn.struct.ptr.buffer.store", store, Struct},
      {"ir.buffer.store", store, Pointer},
  };
  return Table;
}
