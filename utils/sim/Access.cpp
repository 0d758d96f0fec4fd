//===- Access.cpp - Checked memory accesses, and stack slots --------------===//

#include "Machine.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"
#include <cstring>

using namespace llvm;
using namespace gpufix::sim;

static constexpr uint64_t MaxSlotBytes = 1 << 20;

static Object *findObject(const Machine &M, const Thread &T, uint64_t Address) {
  const Launch &L = M.launch();
  switch (regionOf(Address)) {
  case Region::Arguments:
    return L.Arguments.find(Address);
  case Region::Globals:
    return L.Code.Globals.find(Address);
  case Region::Shared:
    return L.Code.Shared.find(Address);
  case Region::Private:
    return T.Slots.find(Address);
  case Region::Heap:
    return M.Heap.find(Address);
  default:
    return nullptr;
  }
}

static bool isVisibleIn(unsigned Home, unsigned Space, Vendor Maker) {
  if (Space == GenericSpace || Space == Home)
    return true;
  // Only NVIDIA keeps constant memory apart from global memory.
  auto IsGlobal = [](unsigned S) {
    return S == GlobalSpace || S == ConstantSpace;
  };
  return Maker != Vendor::NVIDIA && IsGlobal(Space) && IsGlobal(Home);
}

static bool isVisibleIn(const Object &O, unsigned Space, Vendor Maker) {
  return isVisibleIn(O.Space, Space, Maker) ||
         (Space == ParameterSpace && O.IsParameter);
}

static bool contains(const Object &O, const Access &A) {
  uint64_t Offset = A.Address - O.Address;
  return Offset <= O.Data.size() && A.Size <= O.Data.size() - Offset;
}

static bool isWritable(const Object &O, const Access &A) {
  return !O.ReadOnly && !O.Dead && A.Space != ConstantSpace;
}

void Machine::refuse(Thread &T, const Access &A, const Object *O) {
  const char *Verb = A.Writes ? "write" : "read";
  if (isMiscast(A.Address))
    fault(T, formatv("wrong address space: {0} through a pointer that was cast "
                     "to {1} memory, where its object is not",
                     Verb,
                     regionOf(A.Address) == Region::Shared ? "shared"
                                                           : "private"));
  if (!O)
    fault(T, formatv("out of bounds: {0} of {1} bytes at {2:x}, in no object",
                     Verb, A.Size, A.Address));
  if (O->Dead && regionOf(A.Address) == Region::Heap)
    fault(T, formatv("use after free: {0} of {1} bytes of a heap block", Verb,
                     A.Size));
  if (!isVisibleIn(*O, A.Space, chip().Maker))
    fault(T, formatv("wrong address space: {0} of {1} as {2} memory, but it is "
                     "in {3} memory",
                     Verb, O->Name, spaceName(A.Space), spaceName(O->Space)));
  int64_t Offset = A.Address - O->Address;
  if (!contains(*O, A))
    fault(T, formatv("out of bounds: {0} of {1} bytes at offset {2} of {3}, "
                     "which has {4} bytes",
                     Verb, A.Size, Offset, O->Name, O->Data.size()));
  if (!isAligned(A.Alignment, A.Address))
    fault(T, formatv("misaligned: {0} with alignment {1} at offset {2} of {3}, "
                     "which has alignment {4}",
                     Verb, A.Alignment.value(), Offset, O->Name,
                     O->Address & -O->Address));
  fault(T, "write to " + O->Name +
               (O->Dead       ? " outside its lifetime"
                : O->ReadOnly ? ", which is read-only"
                              : " as constant memory"));
}

Object &Machine::check(Thread &T, const Access &A) {
  Object *O = findObject(*this, T, A.Address);
  if (!O || !contains(*O, A) || !isAligned(A.Alignment, A.Address) ||
      !isVisibleIn(*O, A.Space, chip().Maker) ||
      (A.Writes && !isWritable(*O, A)))
    refuse(T, A, O);
  return *O;
}

static const Mapping *findMapping(const Launch &L, uint64_t Address) {
  for (const Mapping &M : L.Mappings)
    if (Address - M.Address < M.Size)
      return &M;
  return nullptr;
}

/// Checks an access that starts in \p First, and may go on in its neighbours.
static uint8_t *accessMapped(Machine &M, Thread &T, const Access &A,
                             const Mapping &First) {
  auto Refuse = [&](const char *Kind, const Twine &Why) {
    M.fault(T, formatv("{0}: {1} of {2} bytes at {3:x}, ", Kind,
                       A.Writes ? "write" : "read", A.Size, A.Address) +
                   Why);
  };
  if (!isVisibleIn(GlobalSpace, A.Space, M.chip().Maker))
    Refuse("wrong address space", "as " + spaceName(A.Space) + " memory");
  if (!isAligned(A.Alignment, A.Address))
    Refuse("misaligned", "with alignment " + Twine(A.Alignment.value()));
  for (uint64_t At = A.Address; At - A.Address < A.Size;) {
    const Mapping *Part = findMapping(M.launch(), At);
    if (!Part)
      Refuse("out of bounds", formatv("of which {0:x} is in no object", At));
    if (A.Writes && (Part->ReadOnly || A.Space == ConstantSpace))
      Refuse("not allowed", "which is read-only");
    if (Part->Address - uintptr_t(Part->Host) !=
        First.Address - uintptr_t(First.Host))
      M.unsupported(T, "one access to mappings that are apart on the host");
    At = Part->Address + Part->Size;
  }
  return First.Host + (A.Address - First.Address);
}

/// NumPy makes float64 and int64 unless it is told otherwise, and a kernel that
/// takes those for floats would compute nonsense without a fault.
static void checkFileType(Machine &M, Thread &T, const Object &O) {
  const Instruction *I = T.At->Source;
  if (!isa_and_present<LoadInst, StoreInst, AtomicRMWInst>(I))
    return;
  const ElementType *Used = ElementType::findFloat(
      *(isa<StoreInst>(I) ? I->getOperand(0) : I)->getType());
  const ElementType &Held = *O.FileType;
  // Narrow integers stand in for structs and for bfloat.
  if (Used && Used != &Held && (Held.isFloat() || Held.Size > 2))
    M.fault(T,
            formatv("wrong type: {0} is used as {1}, but its file holds {2}; "
                    "give buffer={1}:FILE to convert it, or buffer={2}:FILE "
                    "to keep its bytes",
                    O.Name, Used->Name, Held.Name));
}

uint8_t *Machine::access(Thread &T, const Access &A) {
  if (const Mapping *First = findMapping(*L, A.Address))
    return accessMapped(*this, T, A, *First);
  Object &O = check(T, A);
  if (O.FileType)
    checkFileType(*this, T, O);
  if (O.Space == SharedSpace && L->HasDirectLoads)
    awaitDirectLoads(*this, T, O);
  return (O.Host ? O.Host : O.Data.data()) + (A.Address - O.Address);
}

uint8_t *gpufix::sim::runAccess(const Site *S, uint64_t Pointer) {
  Machine &M = Machine::running();
  Thread &T = M.current();
  T.At = S;
  T.Polled |= S->Polls;
  if (S->Size == 0)
    return reinterpret_cast<uint8_t *>(&T);
  return M.access(T, {toGeneric(Pointer, S->Space), S->Space, S->Size,
                      S->Alignment, S->Writes});
}

Object &Machine::allocateSlot(Thread &T, StringRef Name, uint64_t Size,
                              Align Alignment) {
  Object *O = Size <= MaxSlotBytes - T.Slots.bytes()
                  ? T.Slots.add(Name, PrivateSpace, Size, Alignment)
                  : nullptr;
  if (!O)
    fault(T, formatv("stack overflow: {0} needs {1} bytes, after {2} slots "
                     "with {3} bytes",
                     Name, Size, T.Slots.size(), T.Slots.bytes()));
  Garbage.fill(O->Data);
  return *O;
}

static uint8_t *accessOperand(Machine &M, Thread &T, unsigned Index,
                              uint64_t Size, bool Writes) {
  const Site::Operand &Info = T.At->Operands[Index];
  if (Info.Bits > 64)
    M.unsupported(T, "a block access through a buffer pointer");
  return M.access(T,
                  {T.address(Index), Info.Space, Size, Info.Alignment, Writes});
}

static void allocate(Machine &M, Thread &T) {
  const Site &S = *T.At;
  Object &O = M.allocateSlot(T, S.Text, SaturatingMultiply(S.Size, T.arg(0)),
                             S.Alignment);
  O.Dead = S.StartsDead;
  T.setResult(castPointer(O.Address, GenericSpace, S.ResultSpace));
}

static void copyByValue(Machine &M, Thread &T) {
  const Site &S = *T.At;
  Object &O = M.allocateSlot(T, S.Text, S.Size, S.Alignment);
  if (S.Size)
    std::memcpy(O.Data.data(), accessOperand(M, T, 0, S.Size, false), S.Size);
  T.setResult(castPointer(O.Address, GenericSpace, S.ResultSpace));
}

/// Reading a dead slot is no fault, since LLVM may hoist a load to there.
static void markLifetime(Machine &M, Thread &T) {
  if (Object *O = T.Slots.find(T.address(T.At->Operands.size() - 1))) {
    O->Dead = T.variant();
    M.Garbage.fill(O->Data);
  }
}

static void saveStack(Machine &, Thread &T) { T.setResult(T.Slots.size()); }
static void restoreStack(Machine &, Thread &T) { T.Slots.truncate(T.arg(0)); }

static void copyBlock(Machine &M, Thread &T) {
  uint64_t Size = T.arg(2);
  if (!Size)
    return;
  const uint8_t *From = accessOperand(M, T, 1, Size, false);
  uint8_t *To = accessOperand(M, T, 0, Size, true);
  uint64_t Distance = AbsoluteDifference(T.address(0), T.address(1));
  bool MayOverlap = T.variant();
  if (!MayOverlap && Distance && Distance < Size)
    M.fault(T, "the operands of memcpy overlap");
  std::memmove(To, From, Size);
}

static void setBlock(Machine &M, Thread &T) {
  if (uint64_t Size = T.arg(2))
    std::memset(accessOperand(M, T, 0, Size, true), int(T.arg(1)), Size);
}

/// Both operands are host addresses.
static void storeFields(Machine &, Thread &T) {
  auto *To = bit_cast<uint8_t *>(T.arg(0));
  auto *From = bit_cast<const uint8_t *>(T.arg(1));
  for (auto [Offset, Size] : T.At->Fields)
    std::memcpy(To + Offset, From + Offset, Size);
}

static void castSpace(Machine &, Thread &T) {
  T.setResult(castPointer(T.arg(0), T.At->Operands[0].Space, T.At->ResultSpace,
                          T.arg(1)));
}

static void wrapSpace(Machine &, Thread &T) { T.setResult(T.arg(0)); }

static void isInSpace(Machine &M, Thread &T) {
  if (findMapping(M.launch(), T.arg(0)))
    return T.setResult(T.variant() == GlobalSpace);
  const Object *O = findObject(M, T, T.arg(0));
  T.setResult(O && O->Space == T.variant());
}

ArrayRef<Operation> gpufix::sim::accessOperations() {
  static constexpr Operation Table[] = {
      {"ir.alloca", allocate},
      {"ir.byval", copyByValue},
      {"ir.store.fields", storeFields},
      {"ir.float.add", redoFloatAdd},
      {"ir.addrspacecast", castSpace},
      {"llvm.lifetime.start", markLifetime, false},
      {"llvm.lifetime.end", markLifetime, true},
      {"llvm.stacksave", saveStack},
      {"llvm.stackrestore", restoreStack},
      {"llvm.memcpy", copyBlock, false},
      {"llvm.memcpy.inline", copyBlock, false},
      {"llvm.memmove", copyBlock, true},
      {"llvm.memset", setBlock},
      {"llvm.memset.inline", setBlock},
      {"llvm.nvvm.internal.addrspace.wrap", wrapSpace},
      {"llvm.nvvm.isspacep.const", isInSpace, ConstantSpace},
      {"llvm.nvvm.isspacep.global", isInSpace, GlobalSpace},
      {"llvm.nvvm.isspacep.local", isInSpace, PrivateSpace},
      {"llvm.nvvm.isspacep.shared", isInSpace, SharedSpace},
      {"llvm.amdgcn.is.private", isInSpace, PrivateSpace},
      {"llvm.amdgcn.is.shared", isInSpace, SharedSpace},
  };
  return Table;
}
