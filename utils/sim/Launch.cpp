//===- Launch.cpp - A kernel with its arguments bound ---------------------===//

#include "Launch.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace llvm::support::endian;
using namespace gpufix::sim;

/// What both vendors' allocators give.
static constexpr Align BufferAlignment = Align::Constant<256>();

StringRef gpufix::sim::attributeWithholding(unsigned Input) {
  static constexpr StringLiteral Names[] = {
      "amdgpu-no-workitem-id-x",   "amdgpu-no-workitem-id-y",
      "amdgpu-no-workitem-id-z",   "amdgpu-no-workgroup-id-x",
      "amdgpu-no-workgroup-id-y",  "amdgpu-no-workgroup-id-z",
      "amdgpu-no-implicitarg-ptr", "amdgpu-no-dispatch-ptr",
      "amdgpu-no-hostcall-ptr",    "amdgpu-no-heap-ptr"};
  return Names[Input];
}

static bool isScalarOf(const Type &T, const ElementType &Element) {
  if (Element.isFloat())
    return !T.isVectorTy() && ElementType::findFloat(T) == &Element;
  return T.isIntegerTy(8 * Element.Size) ||
         (T.isIntegerTy(1) && Element.Size == 1);
}

/// The type that a pointer parameter passes by value, or null.
static Type *passedPointee(const Argument &Formal) {
  if (Formal.hasByValAttr())
    return Formal.getParamByValType();
  // On NVPTX, byref is an ordinary pointer.
  if (vendorOf(*Formal.getParent()->getParent()) == Vendor::NVIDIA)
    return nullptr;
  return Formal.getParamByRefType();
}

uint64_t gpufix::sim::passedBytes(const Argument &Formal) {
  Type *Pointee = passedPointee(Formal);
  return Formal.getParent()
      ->getDataLayout()
      .getTypeStoreSize(Pointee ? Pointee : Formal.getType())
      .getKnownMinValue();
}

static Object &addBuffer(Launch &L, unsigned Index, MaybeAlign Stated = {}) {
  Launch::Parameter &P = L.Parameters[Index];
  P.Storage =
      L.Arguments.add(P.Name, GlobalSpace, L.Opts.Arguments[Index].Data.size(),
                      std::max(BufferAlignment, Stated.valueOrOne()));
  P.Word = P.Storage->Address;
  if (L.Opts.Arguments[Index].IsTypeImplied)
    P.Storage->FileType = L.Opts.Arguments[Index].Element;
  return *P.Storage;
}

static Error bind(Launch &L, const Argument &Formal, unsigned Index) {
  const KernelArgument &Given = L.Opts.Arguments[Index];
  const DataLayout &Layout = L.Code.Source->getDataLayout();
  Launch::Parameter &P = L.Parameters[Index];
  Type *T = Formal.getType();
  Type *Pointee = passedPointee(Formal);
  auto Mismatch = [&](const Twine &Why) {
    return createStringError("--arg " + Given.Spelling +
                             " does not fit parameter " +
                             Twine(Formal.getArgNo()) + ", which " + Why);
  };
  P.Space = T->isPointerTy() ? T->getPointerAddressSpace() : 0;
  P.Word = reinterpret_cast<uintptr_t>(P.Value.data());

  if (T->isPointerTy() && !Pointee) {
    if (!is_contained({GenericSpace, GlobalSpace, ConstantSpace}, P.Space))
      return Mismatch("points to address space " + Twine(P.Space) +
                      "; that is unsupported");
    if (Given.Kind == KernelArgument::Raw) {
      P.Word = read64le(Given.Data.data());
      return Error::success();
    }
    if (Given.Kind != KernelArgument::Buffer)
      return Mismatch("is a pointer and needs buffer=");
    addBuffer(L, Index, Formal.getParamAlign());
    return Error::success();
  }
  if (Given.Kind == KernelArgument::Scalar && isScalarOf(*T, *Given.Element))
    return Error::success();
  Type *Passed = Pointee ? Pointee : T;
  if (!is_contained({KernelArgument::Aggregate, KernelArgument::Raw},
                    Given.Kind) ||
      Passed->isScalableTy())
    return Mismatch(formatv("is {0} by value", *Passed));
  P.Size = Layout.getTypeStoreSize(Passed);
  if (Given.Data.size() < P.Size)
    return Mismatch("has " + Twine(P.Size) + " bytes");
  if (!Pointee)
    return Error::success();

  P.Size = Layout.getTypeAllocSize(Passed);
  Align Natural = Layout.getABITypeAlign(Pointee);
  P.Alignment = Formal.getParamAlign().value_or(Natural);
  if (Formal.hasByValAttr())
    P.Alignment = std::max(P.Alignment, Natural);
  bool IsGridConstant = Formal.getParent()->getAttributes().hasParamAttr(
      Formal.getArgNo(), "nvvm.grid_constant");
  P.IsCopied = Formal.hasByValAttr() && !IsGridConstant;
  if (P.IsCopied)
    return Error::success();
  P.Name.insert(0, IsGridConstant ? "grid_constant " : "byref ");
  P.Storage = L.Arguments.add(
      P.Name,
      L.Hardware.Maker == Vendor::NVIDIA ? ParameterSpace : ConstantSpace,
      P.Size, P.Alignment);
  P.Storage->ReadOnly = true;
  P.Word = castPointer(P.Storage->Address, GenericSpace, P.Space);
  return Error::success();
}

static Error bindParameters(Launch &L, const Function &Kernel) {
  size_t Count = count_if(L.Opts.Arguments, [](const KernelArgument &Given) {
    return !Given.Field;
  });
  if (Kernel.arg_size() != Count)
    return createStringError(
        formatv("the kernel has {0} parameters, but there are {1} --arg",
                Kernel.arg_size(), Count));
  const Argument *Formal = Kernel.arg_begin();
  MutableArrayRef<uint8_t> Holder;
  for (auto [Index, Given, P] : enumerate(L.Opts.Arguments, L.Parameters)) {
    if (!Given.Field) {
      if (Error E = bind(L, *Formal++, Index))
        return E;
      Holder = MutableArrayRef(P.Value).take_front(P.Size);
    } else if (uint64_t(*Given.Field) + 8 <= Holder.size()) {
      write64le(&Holder[*Given.Field], addBuffer(L, Index).Address);
    } else {
      return createStringError("--arg " + Given.Spelling +
                               " must follow a value that has this offset");
    }
  }
  return Error::success();
}

MarkerArguments::MarkerArguments(const Program &P, const Function &Kernel) {
  for (const Unit *U : P.reachableFrom(Kernel)) {
    for (auto [Number, IsWritable] : U->Bindings)
      Bindings[Number] |= IsWritable;
    Constants = std::max(Constants, U->Constants);
  }
}

static Error bindMarkers(Launch &L, const MarkerArguments &Asked) {
  const auto &[Bindings, Constants] = Asked;
  ArrayRef<KernelArgument> All = L.Opts.Arguments;
  if (All.size() != Asked.size())
    return createStringError(formatv("the kernel has {0} bindings and {1} "
                                     "constants, but there are {2} --arg",
                                     Bindings.size(), Constants, All.size()));
  for (auto [Index, Binding] : enumerate(Bindings)) {
    auto [Number, IsWritable] = Binding;
    if (All[Index].Kind == KernelArgument::Raw) {
      L.Bindings[Number] = read64le(All[Index].Data.data());
      continue;
    }
    if (All[Index].Kind != KernelArgument::Buffer || All[Index].Field)
      return createStringError("binding " + Twine(Number) + " needs buffer=");
    L.Parameters[Index].Name = formatv("binding {0}", Number);
    Object &Buffer = addBuffer(L, Index);
    Buffer.ReadOnly = !IsWritable;
    L.Bindings[Number] = Buffer.Address;
  }
  for (auto [Ordinal, Given] : enumerate(All.take_back(Constants))) {
    if (Given.Kind != KernelArgument::Raw &&
        (Given.Kind != KernelArgument::Scalar || Given.Element->isFloat() ||
         Given.Element->Size != 4))
      return createStringError("constant " + Twine(Ordinal) + " needs i32=");
    L.Constants.push_back(read32le(Given.Data.data()));
  }
  return Error::success();
}

/// Fills in code object version 5's hidden arguments, and the HSA packet.
static void describeLaunch(Launch &L) {
  L.ImplicitArguments =
      L.Arguments.add("the implicit arguments", ConstantSpace, 256, Align(8));
  L.DispatchPacket =
      L.Arguments.add("the dispatch packet", ConstantSpace, 64, Align(64));
  L.ImplicitArguments->ReadOnly = L.DispatchPacket->ReadOnly = true;
  uint8_t *Hidden = L.ImplicitArguments->Data.data();
  uint8_t *Packet = L.DispatchPacket->Data.data();
  unsigned Rank = 1;
  for (unsigned Dim = 0; Dim < 3; ++Dim) {
    uint32_t Count = L.Opts.Grid[Dim], Size = L.Opts.Block[Dim];
    write32le(Hidden + 4 * Dim, Count);
    write16le(Hidden + 12 + 2 * Dim, Size);
    write16le(Packet + 4 + 2 * Dim, Size);
    write32le(Packet + 12 + 4 * Dim, Count * Size);
    if (Count > 1 || Size > 1)
      Rank = Dim + 1;
  }
  write16le(Hidden + 64, Rank);
  write32le(Hidden + 120, L.DynamicSharedBytes);
  write16le(Packet + 2, Rank);
  write32le(Packet + 28, L.StaticSharedBytes + L.DynamicSharedBytes);
}

Expected<Launch> Launch::prepare(Program &P, StringRef Name,
                                 const Options &Opts) {
  Function *Kernel = nullptr;
  if (Error E = findKernel(*P.Source, Name, Opts.Block).moveInto(Kernel))
    return E;
  Launch L(P, Opts);
  if (Error E = chipOf(*Kernel, Opts).moveInto(L.Hardware))
    return E;
  L.DynamicSharedBytes = dynamicSharedBytes(*P.Source, Name, Opts);
  for (const Unit *U : P.reachableFrom(*Kernel)) {
    if (!U->Unsupported.empty())
      return createStringError("unsupported: " + U->Unsupported);
    L.HasDirectLoads |= U->HasDirectLoads;
    L.DependsOnWidth |= U->DependsOnWidth;
    if (!U->Storage)
      continue;
    L.Variables.push_back(U);
    if (U->Storage->Space == SharedSpace && U->Storage != P.DynamicShared)
      L.StaticSharedBytes += U->Storage->Data.size();
  }
  for (unsigned Input = 0; Input <= HeapInput; ++Input)
    if (Kernel->hasFnAttribute(attributeWithholding(Input)))
      L.Withheld |= 1 << Input;
  // A kernel gets the x ids regardless, and LLVM says of each that it reads
  // none.
  L.Withheld &= ~(1 << ThreadIdInput | 1 << WorkgroupIdInput);

  L.Parameters.resize(Opts.Arguments.size());
  for (auto [Index, Given, Bound] : enumerate(Opts.Arguments, L.Parameters)) {
    Bound.Name = formatv("argument {0}", Index);
    if (Given.Kind != KernelArgument::Buffer)
      Bound.Value = Given.Data;
  }
  MarkerArguments Asked(P, *Kernel);
  if (Asked.size() && !Kernel->arg_empty())
    return createStringError(
        "a kernel with parameters cannot have bindings or constants");
  if (Error E =
          Asked.size() ? bindMarkers(L, Asked) : bindParameters(L, *Kernel))
    return E;
  describeLaunch(L);
  if (Error E = P.entryOf(*Kernel).moveInto(L.Entry))
    return E;
  for (const Function *F : findConstructors(*P.Source))
    if (Error E = P.entryOf(*F).moveInto(L.Constructors.emplace_back()))
      return E;
  return L;
}

Error gpufix::sim::matchWidths(Launch &First, Launch &Second) {
  Chip &A = First.Hardware, &B = Second.Hardware;
  if (B.BuiltWaveSize && B.BuiltWaveSize != B.WaveSize)
    return createStringError(
        formatv("the kernel needs subgroups of {0} lanes, but is built for {1}",
                B.WaveSize, B.BuiltWaveSize));
  for (auto [Open, Other] : {std::pair(&A, &B), std::pair(&B, &A)})
    if (Open->IsWaveSizeOpen &&
        (Open->Maker == Vendor::Neutral || Other->Maker == Vendor::AMD))
      Open->WaveSize = Other->WaveSize;
  return Error::success();
}

std::string gpufix::sim::explainWidths(const Launch &First,
                                       const Launch &Second) {
  unsigned A = First.Hardware.WaveSize, B = Second.Hardware.WaveSize;
  if (A == B || !(First.DependsOnWidth || Second.DependsOnWidth))
    return "";
  return formatv("\n  the kernel uses its subgroup, which has {0} lanes in the "
                 "first module and {1} in the second",
                 A, B);
}
