//===- Npy.cpp - NumPy's array files --------------------------------------===//

#include "Npy.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gpufix::sim;

static constexpr StringLiteral NpyMagic = "\x93NUMPY";

static void swapIfBigEndian(const Tensor &Array,
                            MutableArrayRef<uint8_t> Data) {
  if (!StringRef(Array.Descr).starts_with(">"))
    return;
  for (; !Data.empty(); Data = Data.drop_front(Array.Element->Size))
    std::reverse(Data.begin(), Data.begin() + Array.Element->Size);
}

/// In Fortran's order the first index varies fastest.
static void gatherFortranOrder(Tensor &Array, StringRef From) {
  unsigned Size = Array.Element->Size;
  for (uint64_t I = 0, Count = Array.count(); I < Count; ++I) {
    uint64_t Rest = I, Position = 0;
    for (uint64_t Extent : reverse(Array.Shape)) {
      Position = Position * Extent + Rest % Extent;
      Rest /= Extent;
    }
    copy(From.substr(Position * Size, Size), &Array.Data[I * Size]);
  }
}

/// The text of the header's entry \p Key, if it has the given form.
static StringRef headerEntry(StringRef Header, StringRef Key, StringRef Form) {
  SmallVector<StringRef, 2> Parts;
  Regex Entry(("['\"]" + Key + "['\"] *: *(" + Form + ")").str());
  return Entry.match(Header, &Parts) ? Parts[1] : "";
}

static Expected<Tensor> parseNpy(StringRef File) {
  if (File.starts_with("PK"))
    return createStringError(
        "it is an .npz archive; write each array by itself with numpy.save");
  if (!File.consume_front(NpyMagic))
    return createStringError(
        "it is not an .npy file; write it with numpy.save");
  if (File.size() < 6)
    return createStringError("it is truncated in its header");
  unsigned Version = uint8_t(File[0]);
  if (Version < 1 || Version > 3)
    return createStringError("it has format version " + Twine(Version) +
                             ", and only 1 to 3 are known");
  uint64_t Length = Version == 1 ? support::endian::read16le(File.data() + 2)
                                 : support::endian::read32le(File.data() + 2);
  File = File.drop_front(Version == 1 ? 4 : 6);
  if (File.size() < Length)
    return createStringError("it is truncated in its header");
  StringRef Header = File.take_front(Length), Body = File.drop_front(Length);

  StringRef Descr = headerEntry(Header, "descr", "\\[|['\"][^'\"]+");
  StringRef Order = headerEntry(Header, "fortran_order", "True|False");
  StringRef Shape = headerEntry(Header, "shape", "\\([0-9L, ]*\\)");
  if (Descr == "[")
    return createStringError(
        "it holds a structured array; save array.view(numpy.uint8)");
  if (Descr.empty() || Order.empty() || Shape.empty())
    return createStringError("its header is damaged");
  Tensor Array;
  Array.Descr = Descr.drop_front();
  StringRef Code = StringRef(Array.Descr).ltrim("<>|=");
  Array.Element = ElementType::findInNumPy(Code);
  if (Code.starts_with("O"))
    return createStringError(
        "it holds Python objects; give the array a numeric dtype");
  if (!Array.Element)
    return createStringError(
        "its dtype '" + Array.Descr +
        "' is no bool, integer or float of 16 to 64 bits; save a view as one");

  SmallVector<StringRef> Extents;
  Shape.trim("() ").split(Extents, ',', -1, /*KeepEmpty=*/false);
  for (StringRef Extent : Extents)
    if (Extent.trim(" L").getAsInteger(10, Array.Shape.emplace_back()))
      return createStringError("its shape " + Shape + " is not valid");
  if (Array.isTooLarge())
    return createStringError("its shape " + Shape + " needs more than 1 GiB");
  uint64_t Size = Array.count() * Array.Element->Size;
  if (Body.size() < Size)
    return createStringError("it is truncated: its shape " + Shape + " needs " +
                             Twine(Size) + " bytes, but it has " +
                             Twine(Body.size()));
  Array.Data.assign(Body.begin(), Body.begin() + Size);
  if (Order == "True")
    gatherFortranOrder(Array, Body);
  swapIfBigEndian(Array, Array.Data);
  return Array;
}

Expected<Tensor> gpufix::sim::readNpy(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return errorCodeToError(File.getError());
  return parseNpy((*File)->getBuffer());
}

void gpufix::sim::writeNpy(const Tensor &Array, raw_ostream &Out) {
  std::string Descr =
      Array.Descr.empty() ? ("<" + Array.Element->Code).str() : Array.Descr;
  std::string Header =
      "{'descr': '" + Descr +
      "', 'fortran_order': False, 'shape': " + formatTuple(Array.Shape) + ", }";
  // The elements start at a multiple of 64 bytes.
  size_t Before = NpyMagic.size() + 4;
  Header.resize(alignTo(Before + Header.size() + 1, 64) - Before, ' ');
  Header.back() = '\n';
  Out << NpyMagic << '\1' << '\0';
  support::endian::write<uint16_t>(Out, Header.size(), endianness::little);
  Bytes Data = Array.Data;
  swapIfBigEndian(Array, Data);
  Out << Header;
  Out.write(reinterpret_cast<const char *>(Data.data()), Data.size());
}
