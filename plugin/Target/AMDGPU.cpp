//===- AMDGPU.cpp - The AMDGPU target -------------------------------------===//

#include "Target/AMDGPU.h"
#include "Support/Compat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/MemoryModelRelaxationAnnotations.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;
using namespace gpufix;

static constexpr StringLiteral FlatSizeAttr = "amdgpu-flat-work-group-size";
static constexpr StringLiteral OpaqueConstraints = "=v,0";

static constexpr Intrinsic::ID ThreadIds[] = {Intrinsic::amdgcn_workitem_id_x,
                                              Intrinsic::amdgcn_workitem_id_y,
                                              Intrinsic::amdgcn_workitem_id_z};
static constexpr Intrinsic::ID WorkgroupIds[] = {
    Intrinsic::amdgcn_workgroup_id_x, Intrinsic::amdgcn_workgroup_id_y,
    Intrinsic::amdgcn_workgroup_id_z};

static FenceInst *emitFence(IRBuilderBase &B, AtomicOrdering Ordering) {
  return B.CreateFence(Ordering,
                       B.getContext().getOrInsertSyncScopeID("workgroup"));
}

/// Element \p Dim of the array of \p Ty at \p Offset in a block that the launch
/// fills in, as an i32.
static Value *loadLaunchField(IRBuilderBase &B, Intrinsic::ID Block,
                              unsigned Offset, IntegerType *Ty, unsigned Dim) {
  unsigned Bytes = Ty->getBitWidth() / 8;
  Value *Field = B.CreateConstInBoundsGEP1_64(
      B.getInt8Ty(), emitIntrinsic(B, Block), Offset + (Dim * Bytes));
  LoadInst *Load = B.CreateAlignedLoad(Ty, Field, Align(Bytes));
  Load->setMetadata(LLVMContext::MD_invariant_load,
                    MDNode::get(B.getContext(), {}));
  return B.CreateZExt(Load, B.getInt32Ty());
}

static constexpr StringLiteral VersionFlag = "amdhsa_code_object_version";

unsigned amdgpu::getCodeObjectVersion(const Module &M) {
  auto *Version =
      mdconst::extract_or_null<ConstantInt>(M.getModuleFlag(VersionFlag));
  return Version ? Version->getZExtValue() : 500;
}

/// From code object version 5, sizes and counts follow the kernel's parameters.
/// Before it they are only in the dispatch packet, which is slower to read.
static bool hasSizesInImplicitArguments(const Module &M) {
  return amdgpu::getCodeObjectVersion(M) >= 500;
}

// Where those blocks have each array.
static constexpr unsigned WholeCounts = 0, Sizes = 12, Remainders = 18;
static constexpr unsigned PacketSizes = 4, PacketThreads = 12;

/// A grid that the size does not divide ends in a partial workgroup.
static Value *emitSizeOrCount(IRBuilderBase &B, bool WantsSize, unsigned Dim) {
  const Function &F = *B.GetInsertBlock()->getParent();
  bool IsWhole = isPromisedWholeWorkgroups(F);
  bool IsImplicit = hasSizesInImplicitArguments(*F.getParent());
  Intrinsic::ID Block = IsImplicit ? Intrinsic::amdgcn_implicitarg_ptr
                                   : Intrinsic::amdgcn_dispatch_ptr;
  Value *Size = nullptr;
  if (WantsSize || !IsImplicit)
    Size = loadLaunchField(B, Block, IsImplicit ? Sizes : PacketSizes,
                           B.getInt16Ty(), Dim);
  if (WantsSize && IsWhole)
    return Size;
  // The packet counts threads, not workgroups.
  Value *Total = loadLaunchField(
      B, Block, IsImplicit ? WholeCounts : PacketThreads, B.getInt32Ty(), Dim);
  Value *Whole = IsImplicit ? Total : B.CreateUDiv(Total, Size);
  if (IsWhole)
    return Whole;
  Value *Rest = IsImplicit
                    ? loadLaunchField(B, Block, Remainders, B.getInt16Ty(), Dim)
                    : B.CreateURem(Total, Size);
  if (!WantsSize)
    return B.CreateAdd(Whole,
                       B.CreateZExt(B.CreateIsNotNull(Rest), B.getInt32Ty()));
  return B.CreateSelect(
      B.CreateICmpULT(emitIntrinsic(B, WorkgroupIds[Dim]), Whole), Size, Rest);
}

namespace {
class AMDGPUTarget final : public GPUTarget {
public:
  explicit AMDGPUTarget(const Function &F)
      : GPUTarget(Capabilities(Vendor::AMD, getChipName(F), /*StatedPTX=*/0)),
        WaveSize(chip().WaveSize) {
    for (StringRef Feature :
         split(F.getFnAttribute("target-features").getValueAsString(), ','))
      if (Feature.consume_front("+wavefrontsize"))
        to_integer(Feature, WaveSize, 10);
  }

  unsigned waveSize() const override { return WaveSize; }

  CallingConv::ID kernelConvention() const override {
    return CallingConv::AMDGPU_KERNEL;
  }

  StringRef shapeSpelling() const override { return "reqd_work_group_size"; }

  void setWorkgroupShape(Function &Kernel,
                         const WorkgroupShape &Shape) const override {
    LLVMContext &Ctx = Kernel.getContext();
    SmallVector<Metadata *, 3> Fields;
    for (unsigned Size : Shape.Size)
      Fields.push_back(ConstantAsMetadata::get(
          ConstantInt::get(Type::getInt32Ty(Ctx), Size)));
    Kernel.setMetadata(shapeSpelling(), MDNode::get(Ctx, Fields));
    std::string Threads = utostr(Shape.threads());
    Kernel.addFnAttr(FlatSizeAttr, Threads + "," + Threads);
  }

  bool enforcesShape() const override { return false; }

  Value *emitHasOtherShape(IRBuilderBase &B,
                           const WorkgroupShape &Shape) const override {
    Function &Kernel = *B.GetInsertBlock()->getParent();
    // Where llc is left to choose the version, only the packet is sure to have
    // the sizes.
    const Module &M = *Kernel.getParent();
    bool IsImplicit =
        M.getModuleFlag(VersionFlag) && hasSizesInImplicitArguments(M);
    Kernel.removeFnAttr(IsImplicit ? "amdgpu-no-implicitarg-ptr"
                                   : "amdgpu-no-dispatch-ptr");
    // The queue is an implicit argument from code object version 5 on.
    if (capabilities().trapNeedsQueue()) {
      Kernel.removeFnAttr("amdgpu-no-queue-ptr");
      Kernel.removeFnAttr("amdgpu-no-implicitarg-ptr");
    }

    // Two fields at a time: LLVM folds a load of one to the stated size.
    Intrinsic::ID Block = IsImplicit ? Intrinsic::amdgcn_implicitarg_ptr
                                     : Intrinsic::amdgcn_dispatch_ptr;
    auto ReadWord = [&](unsigned Offset, unsigned Index) {
      return loadLaunchField(B, Block, Offset, B.getInt32Ty(), Index);
    };
    unsigned Start = IsImplicit ? Sizes : PacketSizes;
    auto [X, Y, Z] = Shape.Size;
    Value *Wrong = B.CreateXor(ReadWord(Start, 0), X | Y << 16);
    // After the sizes come the remainders, or in the packet a field that is 0.
    Wrong = B.CreateOr(Wrong, B.CreateXor(ReadWord(Start, 1), Z));
    if (IsImplicit)
      return B.CreateIsNotNull(B.CreateOr(Wrong, ReadWord(Start, 2)));
    for (auto [Dim, Size] : enumerate(Shape.Size))
      Wrong = B.CreateOr(
          Wrong, B.CreateURem(ReadWord(PacketThreads, Dim), B.getInt32(Size)));
    return B.CreateIsNotNull(Wrong);
  }

  unsigned getMaxThreads(const Function &Kernel) const override {
    StringRef Range = Kernel.getFnAttribute(FlatSizeAttr).getValueAsString();
    unsigned Max = WorkgroupShape::MaxThreads;
    to_integer(Range.split(',').second.trim(), Max, 10);
    return Max;
  }

  ParameterForm parameterForm() const override {
    return {Attribute::ByRef, ConstantSpace};
  }

  Align getParameterAlign(const Argument &Arg) const override {
    const DataLayout &DL = Arg.getParent()->getDataLayout();
    if (Arg.hasByRefAttr())
      return DL.getValueOrABITypeAlignment(Arg.getParamAlign(),
                                           Arg.getParamByRefType());
    if (Arg.hasByValAttr())
      return std::max(Arg.getParamAlign().valueOrOne(),
                      DL.getABITypeAlign(Arg.getParamByValType()));
    return DL.getABITypeAlign(Arg.getType());
  }

  Value *emitId(IRBuilderBase &B, IdKind Kind, unsigned Dim) const override {
    if (Kind == IdKind::ThreadId)
      return emitIntrinsic(B, ThreadIds[Dim]);
    if (Kind == IdKind::WorkgroupId)
      return emitIntrinsic(B, WorkgroupIds[Dim]);
    return emitSizeOrCount(B, Kind == IdKind::WorkgroupSize, Dim);
  }

  void allowIdReads(Function &F) const override {
    for (StringRef Input : {"workitem-id-", "workgroup-id-", "cluster-id-"})
      for (StringRef Dim : {"x", "y", "z"})
        F.removeFnAttr(("amdgpu-no-" + Input + Dim).str());
    F.removeFnAttr("amdgpu-no-implicitarg-ptr");
    F.removeFnAttr("amdgpu-no-dispatch-ptr");
  }

  void emitBarrier(IRBuilderBase &B) const override {
    emitFence(B, AtomicOrdering::Release);
    emitIntrinsic(B, Intrinsic::amdgcn_s_barrier);
    emitFence(B, AtomicOrdering::Acquire);
  }

  void emitCopy(IRBuilderBase &B, Value *Dst, Value *Src,
                unsigned Bytes) const override {
    if (chip().Copies.FoldsSourceOffset)
      Src = amdgpu::emitOpaque(B, Src);
    Value *Zero = B.getInt32(0);
    if (chip().Copies.Kind == CopyUnit::PerThread) {
      emitIntrinsic(B, getAsyncLoad(Bytes), {Src, Dst, Zero, Zero});
      return;
    }
    CallInst *Load = emitIntrinsic(B, Intrinsic::amdgcn_global_load_lds,
                                   {Src, Dst, B.getInt32(Bytes), Zero, Zero});
    // Two of these merged across a divergent branch would have two bases.
    Load->setConvergent();
  }

  // The counters count instructions, so there are no groups to close, and a
  // wait covers everything in flight.
  void emitCopyCommit(IRBuilderBase &) const override {}

  void emitCopyWait(IRBuilderBase &B, std::optional<unsigned>) const override {
    if (chip().Copies.Kind == CopyUnit::PerThread)
      emitIntrinsic(B, findIntrinsic("llvm.amdgcn.s.wait.asynccnt"),
                    {B.getInt16(0)});
    else if (chip().Copies.Kind == CopyUnit::PerWave)
      emitIntrinsic(B, Intrinsic::amdgcn_s_waitcnt,
                    {B.getInt32(getWaitForLoads())});
    amdgpu::emitSharedRelease(B);
  }

private:
  static Intrinsic::ID getAsyncLoad(unsigned Bytes) {
    return findIntrinsic("llvm.amdgcn.global.load.async.to.lds.b" +
                         utostr(Bytes * 8));
  }

  /// s_waitcnt's operand for vmcnt(0), with the other counters at their
  /// largest. gfx10 widened lgkmcnt by two bits.
  unsigned getWaitForLoads() const {
    return AMDGPU::getIsaVersion(chip().Name).Major >= 10 ? 0x3f70 : 0x0f70;
  }

  unsigned WaveSize;
};
} // namespace

std::unique_ptr<GPUTarget> amdgpu::createTarget(const Function &F) {
  return std::make_unique<AMDGPUTarget>(F);
}

void amdgpu::promiseOnlyHostcalls(Function &F) {
  for (StringRef Promise : HostcallPromises)
    F.addFnAttr(Promise);
  F.addFnAttr("amdgpu-agpr-alloc", "0");
}

void amdgpu::promiseNoInputs(Function &F) {
  promiseOnlyHostcalls(F);
  for (StringRef Promise :
       {"amdgpu-no-flat-scratch-init", "amdgpu-no-hostcall-ptr",
        "amdgpu-no-implicitarg-ptr", "amdgpu-no-queue-ptr"})
    F.addFnAttr(Promise);
}

Value *amdgpu::emitLaneId(IRBuilderBase &B) {
  Value *AllLanes = B.getInt32(~0U);
  Value *Low =
      emitIntrinsic(B, Intrinsic::amdgcn_mbcnt_lo, {AllLanes, B.getInt32(0)});
  return emitIntrinsic(B, Intrinsic::amdgcn_mbcnt_hi, {AllLanes, Low});
}

bool amdgpu::isLaneId(Value &V, unsigned WaveSize) {
  using namespace PatternMatch;
  auto Low = m_Intrinsic<Intrinsic::amdgcn_mbcnt_lo>(m_AllOnes(), m_Zero());
  return match(&V, m_Intrinsic<Intrinsic::amdgcn_mbcnt_hi>(m_AllOnes(), Low)) ||
         (WaveSize == 32 && match(&V, Low));
}

Value *amdgpu::emitFirstLane(IRBuilderBase &B, Value *V) {
  return B.CreateUnaryIntrinsic(Intrinsic::amdgcn_readfirstlane, V);
}

bool amdgpu::isFirstLane(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  return Call && Call->getIntrinsicID() == Intrinsic::amdgcn_readfirstlane;
}

Value *amdgpu::emitOpaque(IRBuilderBase &B, Value *Address) {
  auto *Ty = FunctionType::get(Address->getType(), Address->getType(), false);
  CallInst *Same = B.CreateCall(
      InlineAsm::get(Ty, "", OpaqueConstraints, /*hasSideEffects=*/false),
      Address);
  Same->setDoesNotAccessMemory();
  Same->setDoesNotThrow();
  Same->addFnAttr(Attribute::WillReturn);
  return Same;
}

bool amdgpu::isOpaque(const Value &Address) {
  const auto *Call = dyn_cast<CallInst>(&Address);
  const auto *Asm =
      Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  return Asm && Asm->getAsmString().empty() &&
         Asm->getConstraintString() == OpaqueConstraints;
}

void amdgpu::emitSharedRelease(IRBuilderBase &B) {
  emitFence(B, AtomicOrdering::Release)
      ->setMetadata(
          LLVMContext::MD_mmra,
          MMRAMetadata::getTagMD(B.getContext(), FenceSpaceTag, "local"));
}
