//===- Memory.h - Device addresses and the objects behind them ------------===//
//
// Device code never sees a host address. A generic address names a region in
// its high bits, and each region is a row of wide windows with one object in
// each, so an access that strays from an object lands in the empty part of that
// object's own window:
//
//   | region | window | ....guard.... object ....guard.... |
//
// The shared and private regions are 4 GiB wide. A pointer in one of those
// address spaces is the offset into the region, so it fits 32 bits.
//
//===----------------------------------------------------------------------===//

#pragma once

#include "Data.h"
#include "llvm/Support/Alignment.h"
#include <memory>

namespace gpufix::sim {

enum AddressSpace : uint8_t {
  GenericSpace = 0,
  GlobalSpace = 1,
  SharedSpace = 3,
  ConstantSpace = 4,
  PrivateSpace = 5,
  BufferPointerSpace = 7,
  BufferResourceSpace = 8,
  ParameterSpace = 101,
};

llvm::StringRef spaceName(unsigned Space);

enum class Region : uint8_t {
  None,
  Arguments,
  Globals,
  Shared,
  Private,
  Heap,
  Code
};

constexpr unsigned RegionBits = 44;

constexpr uint64_t startOf(Region R) { return uint64_t(R) << RegionBits; }

inline Region regionOf(uint64_t Address) {
  return Address < startOf(Region::Code) ? Region(Address >> RegionBits)
                                         : Region::None;
}

/// The generic address that a pointer in \p Space leads to.
inline uint64_t toGeneric(uint64_t Pointer, unsigned Space) {
  if (Space != SharedSpace && Space != PrivateSpace)
    return Pointer;
  if (Pointer >> 32)
    return 0;
  return startOf(Space == SharedSpace ? Region::Shared : Region::Private) |
         Pointer;
}

/// addrspacecast. \p Null is what a generic null is in the shared and private
/// address spaces. A cast to the wrong space is no fault, since it may be
/// speculated, but gives a pointer that isMiscast() and leads to no object.
uint64_t castPointer(uint64_t Pointer, unsigned From, unsigned To,
                     uint64_t Null = 0);
bool isMiscast(uint64_t Address);

struct Object {
  llvm::StringRef Name;
  uint64_t Address = 0;
  unsigned Space = GenericSpace;
  bool ReadOnly = false;
  /// A slot outside its lifetime, or a heap block that was freed.
  bool Dead = false;
  /// A thread's copy of a kernel parameter.
  bool IsParameter = false;
  /// The type of a buffer for which the user gave only a file.
  const ElementType *FileType = nullptr;
  Bytes Data;
  /// Holds the contents in place of Data, for a variable that a driver shares.
  uint8_t *Host = nullptr;
};

/// The objects of one region. They are removed in the reverse order of their
/// addition, and their storage is used again.
class Segment {
public:
  explicit Segment(Region R);

  /// Adds an object that has exactly this alignment, or returns null when the
  /// region is full.
  Object *add(llvm::StringRef Name, unsigned Space, uint64_t Size,
              llvm::Align Alignment);
  void truncate(size_t NewCount);

  size_t size() const { return Count; }
  uint64_t bytes() const { return TotalBytes; }

  /// The object whose window holds \p Address, or null.
  Object *find(uint64_t Address) const {
    uint64_t Window = (Address - Start) >> WindowBits;
    return Window < Windows.size() ? Windows[Window] : nullptr;
  }

private:
  uint64_t Start;
  unsigned AddressBits;
  unsigned WindowBits;
  std::vector<Object *> Windows;
  std::vector<std::unique_ptr<Object>> Objects;
  size_t Count = 0;
  uint64_t TotalBytes = 0;
};

} // namespace gpufix::sim
