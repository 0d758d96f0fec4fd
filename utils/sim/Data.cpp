//===- Data.cpp - Element types and seeded data ---------------------------===//

#include "Data.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"
#include <cmath>
#include <cstring>

using namespace llvm;
using namespace gpufix::sim;

static_assert(endianness::native == endianness::little,
              "device memory is read in the host's byte order");

void Random::fill(MutableArrayRef<uint8_t> Memory) {
  size_t Done = 0;
  for (; Done + 8 <= Memory.size(); Done += 8) {
    uint64_t Word = next();
    std::memcpy(&Memory[Done], &Word, 8);
  }
  for (uint64_t Word = next(); Done < Memory.size(); Word >>= 8)
    Memory[Done++] = Word;
}

const ElementType *ElementType::find(StringRef Name) {
  static constexpr ElementType Types[] = {{"i8", 1, false},  {"i16", 2, false},
                                          {"i32", 4, false}, {"i64", 8, false},
                                          {"f32", 4, true},  {"f64", 8, true}};
  for (const ElementType &Type : Types)
    if (Type.Name == Name)
      return &Type;
  return nullptr;
}

static uint64_t readBits(const uint8_t *Element, unsigned Size) {
  uint64_t Bits = 0;
  std::memcpy(&Bits, Element, Size);
  return Bits;
}

static double readFloat(const uint8_t *Element, unsigned Size) {
  uint64_t Bits = readBits(Element, Size);
  return Size == 4 ? bit_cast<float>(uint32_t(Bits)) : bit_cast<double>(Bits);
}

static void writeFloat(uint8_t *Element, unsigned Size, double Value) {
  uint64_t Bits =
      Size == 4 ? bit_cast<uint32_t>(float(Value)) : bit_cast<uint64_t>(Value);
  std::memcpy(Element, &Bits, Size);
}

std::optional<Bytes> ElementType::parse(StringRef Text) const {
  Bytes Result(Size);
  if (IsFloat) {
    double Value;
    if (Text.empty() || !to_float(Text, Value))
      return std::nullopt;
    writeFloat(Result.data(), Size, Value);
    return Result;
  }
  int64_t Signed;
  uint64_t Bits;
  if (!Text.getAsInteger(0, Signed) && isIntN(8 * Size, Signed))
    Bits = Signed;
  else if (Text.getAsInteger(0, Bits) || !isUIntN(8 * Size, Bits))
    return std::nullopt;
  std::memcpy(Result.data(), &Bits, Size);
  return Result;
}

Bytes ElementType::generate(uint64_t Count, uint64_t Limit,
                            Random Source) const {
  Bytes Result(Count * Size);
  if (!IsFloat) {
    Source.fill(Result);
    for (size_t At = 0; Limit && At < Result.size(); At += Size) {
      uint64_t Bits = readBits(&Result[At], Size) % Limit;
      std::memcpy(&Result[At], &Bits, Size);
    }
    return Result;
  }
  // Few significant bits, so that short sums are exact in any order.
  for (uint64_t I = 0; I < Count; ++I)
    writeFloat(&Result[I * Size], Size, int16_t(Source.next()) / 256.0);
  return Result;
}

std::string ElementType::format(const uint8_t *Element) const {
  if (!IsFloat)
    return itostr(SignExtend64(readBits(Element, Size), 8 * Size));
  std::string Text;
  raw_string_ostream(Text) << llvm::format("%.*g", Size == 4 ? 9 : 17,
                                           readFloat(Element, Size));
  return Text;
}

bool ElementType::equal(const uint8_t *A, const uint8_t *B) const {
  return readBits(A, Size) == readBits(B, Size) ||
         (IsFloat && std::isnan(readFloat(A, Size)) &&
          std::isnan(readFloat(B, Size)));
}
