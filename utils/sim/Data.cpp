//===- Data.cpp - Element types and seeded data ---------------------------===//

#include "Data.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Type.h"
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

// NumPy has no bfloat. It saves that of ml_dtypes as two opaque bytes.
static constexpr ElementType ElementTypes[] = {
    {"bool", "b1", 1},
    {"i8", "i1", 1},
    {"i16", "i2", 2},
    {"i32", "i4", 4},
    {"i64", "i8", 8},
    {"u8", "u1", 1},
    {"u16", "u2", 2},
    {"u32", "u4", 4},
    {"u64", "u8", 8},
    {"f16", "f2", 2, APFloat::IEEEhalf, 2e-3},
    {"bf16", "V2", 2, APFloat::BFloat, 1.6e-2},
    {"f32", "f4", 4, APFloat::IEEEsingle, 1e-5},
    {"f64", "f8", 8, APFloat::IEEEdouble, 1e-7}};

static const ElementType *
findElementType(function_ref<bool(const ElementType &)> Fits) {
  const ElementType *Found = find_if(ElementTypes, Fits);
  return Found == std::end(ElementTypes) ? nullptr : Found;
}

const ElementType *ElementType::find(StringRef Name) {
  return findElementType([&](const ElementType &E) { return E.Name == Name; });
}

const ElementType *ElementType::findInNumPy(StringRef Code) {
  return findElementType([&](const ElementType &E) { return E.Code == Code; });
}

const ElementType *ElementType::findFloat(const Type &T) {
  if (!T.isFPOrFPVectorTy())
    return nullptr;
  const fltSemantics *Wanted = &T.getScalarType()->getFltSemantics();
  return findElementType(
      [&](const ElementType &E) { return E.Format && &E.Format() == Wanted; });
}

uint64_t ElementType::bits(const uint8_t *Element) const {
  uint64_t Bits = 0;
  std::memcpy(&Bits, Element, Size);
  return Bits;
}

double ElementType::read(const uint8_t *Element) const {
  uint64_t Bits = bits(Element);
  if (!isFloat())
    return isSigned() ? double(SignExtend64(Bits, 8 * Size)) : double(Bits);
  if (Size == 2)
    return APFloat(Format(), APInt(16, Bits)).convertToDouble();
  return Size == 4 ? bit_cast<float>(uint32_t(Bits)) : bit_cast<double>(Bits);
}

void ElementType::write(uint8_t *Element, double Value) const {
  uint64_t Bits =
      Size == 4 ? bit_cast<uint32_t>(float(Value)) : bit_cast<uint64_t>(Value);
  if (Size == 2) {
    APFloat Narrow(Value);
    bool IsInexact;
    Narrow.convert(Format(), APFloat::rmNearestTiesToEven, &IsInexact);
    Bits = Narrow.bitcastToAPInt().getZExtValue();
  }
  std::memcpy(Element, &Bits, Size);
}

std::optional<Bytes> ElementType::parse(StringRef Text) const {
  Bytes Result(Size);
  if (isFloat()) {
    double Value;
    if (Text.empty() || !to_float(Text, Value))
      return std::nullopt;
    write(Result.data(), Value);
    return Result;
  }
  int64_t Signed;
  uint64_t Bits;
  if (!Text.getAsInteger(0, Signed) && isIntN(8 * Size, Signed))
    Bits = Signed;
  else if (Text.getAsInteger(0, Bits) || !isUIntN(8 * Size, Bits))
    return std::nullopt;
  if (Name == "bool" && Bits > 1)
    return std::nullopt;
  std::memcpy(Result.data(), &Bits, Size);
  return Result;
}

Bytes ElementType::generate(uint64_t Count, uint64_t Limit,
                            Random Source) const {
  Bytes Result(Count * Size);
  if (Name == "bool" && Limit != 1)
    Limit = 2;
  if (!isFloat()) {
    Source.fill(Result);
    for (size_t At = 0; Limit && At < Result.size(); At += Size) {
      uint64_t Bits = bits(&Result[At]) % Limit;
      std::memcpy(&Result[At], &Bits, Size);
    }
    return Result;
  }
  // Few significant bits, so that short sums are exact in any order.
  for (uint64_t I = 0; I < Count; ++I)
    write(&Result[I * Size], int16_t(Source.next()) / 256.0);
  return Result;
}

std::string ElementType::format(const uint8_t *Element) const {
  if (!isFloat())
    return isSigned() ? itostr(SignExtend64(bits(Element), 8 * Size))
                      : utostr(bits(Element));
  std::string Text;
  raw_string_ostream(Text) << llvm::format(
      "%.*g", Size == 8 ? 17 : 2 * Size + 1, read(Element));
  return Text;
}

bool ElementType::equal(const uint8_t *A, const uint8_t *B) const {
  return bits(A) == bits(B) || (std::isnan(read(A)) && std::isnan(read(B)));
}

uint64_t Tensor::count() const {
  uint64_t Count = 1;
  for (uint64_t Extent : Shape)
    Count = SaturatingMultiply(Count, Extent);
  return Count;
}

bool Tensor::isTooLarge() const { return count() > (1U << 30) / Element->Size; }

Error Tensor::convertTo(const ElementType &To) {
  const ElementType &From = *std::exchange(Element, &To);
  if (&From == &To || (!From.isFloat() && From.Size == To.Size &&
                       (To.isFloat() ? To.Name == "bf16" : To.Name != "bool")))
    return Error::success();
  if (From.isFloat() && !To.isFloat())
    return createStringError("it holds " + From.Name +
                             ", which does not convert to " + To.Name);
  if (isTooLarge())
    return createStringError("it needs more than 1 GiB as " + To.Name);
  Bytes Result(count() * To.Size);
  for (uint64_t I = 0, Count = count(); I < Count; ++I) {
    const uint8_t *Old = &Data[I * From.Size];
    if (To.isFloat())
      To.write(&Result[I * To.Size], From.read(Old));
    else if (std::optional<Bytes> New = To.parse(From.format(Old));
             New && To.format(New->data()) == From.format(Old))
      copy(*New, &Result[I * To.Size]);
    else
      return createStringError("it holds " + From.format(Old) +
                               ", which does not fit " + To.Name);
  }
  Data = std::move(Result);
  Descr.clear();
  return Error::success();
}

std::string gpufix::sim::formatTuple(ArrayRef<uint64_t> Numbers) {
  std::string Text;
  raw_string_ostream Out(Text);
  interleaveComma(Numbers, Out);
  return "(" + Text + (Numbers.size() == 1 ? ",)" : ")");
}
