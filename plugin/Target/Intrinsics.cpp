//===- Intrinsics.cpp - What a trial need not or cannot tell --------------===//
//
// Nothing here says which chip has an intrinsic that llc checks itself. One
// that is new to LLVM is in no list, and so it gets a trial.
//
//===----------------------------------------------------------------------===//

#include "Target/Intrinsics.h"
#include "Target/GPUTarget.h"
#include "Target/LaneMoves.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpufix;

namespace {
struct Gated {
  StringLiteral Pattern;
  Capability Needed;
};
} // namespace

// clang-format off
/// Besides the arithmetic that LLVM can vectorize.
static constexpr StringLiteral OrdinaryEverywhere[] = {
    "assume", "dbg.*", "donothing", "expect*", "experimental.convergence.*",
    "experimental.noalias.scope.decl", "frexp", "invariant.*", "is.constant",
    "launder.invariant.group", "ldexp", "lifetime.*", "memcpy", "memcpy.inline",
    "memmove", "memset", "memset.inline", "objectsize", "prefetch", "ptrmask",
    "sideeffect", "strip.invariant.group", "trap", "ubsantrap",
    "sadd.*", "ssub.*", "smul.*", "uadd.*", "usub.*", "umul.*", "scmp", "ucmp",
    "convert.*", "vector.reduce.*"};

/// Ids, barriers and shuffles, and what libdevice and ocml are written in.
static constexpr StringLiteral OrdinaryOnNVPTX[] = {
    "nvvm.read.ptx.sreg.tid.*", "nvvm.read.ptx.sreg.ntid.*",
    "nvvm.read.ptx.sreg.ctaid.*", "nvvm.read.ptx.sreg.nctaid.*",
    "nvvm.read.ptx.sreg.lane*", "nvvm.read.ptx.sreg.warp*",
    "nvvm.read.ptx.sreg.clock*", "nvvm.read.ptx.sreg.dynamic_smem_size",
    "nvvm.barrier0*", "nvvm.barrier.cta.sync.aligned.*", "nvvm.membar.*",
    "nvvm.reflect", "nvvm.isspacep.global", "nvvm.isspacep.local",
    "nvvm.isspacep.shared", "nvvm.ldg.*",
    "nvvm.add.r*", "nvvm.mul.r*", "nvvm.mul24.*", "nvvm.mulhi.*", "nvvm.div.*",
    "nvvm.fma.r*", "nvvm.rcp.*", "nvvm.sqrt.*", "nvvm.rsqrt.*", "nvvm.sad.*",
    "nvvm.fmin.d", "nvvm.fmin.f", "nvvm.fmin.ftz.f",
    "nvvm.fmax.d", "nvvm.fmax.f", "nvvm.fmax.ftz.f",
    "nvvm.fabs", "nvvm.fabs.d", "nvvm.fabs.f", "nvvm.fabs.ftz.f",
    "nvvm.fabs.ftz.f32", "nvvm.ex2.approx.f", "nvvm.ex2.approx.f32",
    "nvvm.ex2.approx.ftz.f", "nvvm.ex2.approx.ftz.f32", "nvvm.lg2.approx.f*",
    "nvvm.sin.*", "nvvm.cos.*", "nvvm.ceil.*", "nvvm.floor.*", "nvvm.round.*",
    "nvvm.trunc.*", "nvvm.saturate.*", "nvvm.prmt", "nvvm.lohi.i2d", "nvvm.d2*",
    "nvvm.f2h.*", "nvvm.f2i.*", "nvvm.f2ll.*", "nvvm.f2u*", "nvvm.i2*",
    "nvvm.ll2*", "nvvm.ui2*", "nvvm.ull2*"};

static constexpr Gated OrdinaryOnLaterNVPTX[] = {
    {"nvvm.shfl.sync.*",      {30, 60}},
    {"nvvm.vote.all.sync",    {30, 60}},
    {"nvvm.vote.any.sync",    {30, 60}},
    {"nvvm.vote.ballot.sync", {30, 60}},
    {"nvvm.bar.warp.sync",    {30, 60}},
    {"nvvm.barrier.cta.*",    {30, 60}},
    {"nvvm.activemask",       {30, 62}},
    {"nvvm.match.*",          {70, 60}},
    {"nvvm.nanosleep",        nvptx::Sleep},
    {"nvvm.cp.async.c*",      {80, 70}},
    {"nvvm.cp.async.wait.*",  {80, 70}}};

static constexpr StringLiteral OrdinaryOnAMDGPU[] = {
    "amdgcn.workitem.id.*", "amdgcn.workgroup.id.*", "amdgcn.implicitarg.ptr",
    "amdgcn.kernarg.segment.ptr", "amdgcn.wavefrontsize", "amdgcn.mbcnt.*",
    "amdgcn.s.barrier", "amdgcn.wave.barrier", "amdgcn.s.sleep",
    "amdgcn.ballot", "amdgcn.icmp", "amdgcn.fcmp", "amdgcn.ds.bpermute",
    "amdgcn.ds.permute", "amdgcn.ds.swizzle", "amdgcn.readfirstlane",
    "amdgcn.readlane", "amdgcn.update.dpp", "amdgcn.is.private",
    "amdgcn.is.shared", "amdgcn.class", "amdgcn.fract", "amdgcn.frexp.*",
    "amdgcn.rcp", "amdgcn.rsq", "amdgcn.sqrt", "amdgcn.exp2.f32",
    "amdgcn.log.f32", "amdgcn.sin.f32", "amdgcn.cos.f32", "amdgcn.fmed3.f32",
    "amdgcn.trig.preop.f64", "amdgcn.sbfe.i32", "amdgcn.ubfe.i32",
    "amdgcn.set.inactive.i32", "amdgcn.strict.wwm.i32"};

static constexpr StringLiteral OrdinaryOnHSA[] = {
    "amdgcn.dispatch.ptr", "amdgcn.queue.ptr"};

/// llc leaves out the jumps, and PTX has no such forms of the others.
static constexpr StringLiteral NeverCompiled[] = {
    "eh.sjlj.longjmp", "eh.return.*", "nvvm.ex2.approx.d", "nvvm.lg2.approx.d",
    "nvvm.fma.rn.ftz.bf16*", "nvvm.fma.rn.ftz.relu.bf16*",
    "nvvm.fma.rn.ftz.sat.bf16*", "nvvm.fma.rn.sat.bf16*"};

/// llc selects these for any chip.
static constexpr Gated Unchecked[] = {
    {"nvvm.cp.async.bulk.tensor.*", {90, 80}},
    {"nvvm.f2bf16.*",               {80, 70}},
    {"nvvm.f2f16.rn.relu",          {80, 70}},
    {"nvvm.f2f16.rz.relu",          {80, 70}},
    {"nvvm.ff2bf16x2.*",            {80, 70}},
    {"nvvm.ff2f16x2.*",             {80, 70}}};

/// PTX dropped these where the threads of a warp can run apart.
static constexpr Capability OnlySynchronizedVotes{70, 64};
static constexpr StringLiteral UnsynchronizedVotes[] = {
    "nvvm.vote.all", "nvvm.vote.any", "nvvm.vote.ballot", "nvvm.vote.uni"};
// clang-format on

IntrinsicName::IntrinsicName(const Function &F) {
  if (Intrinsic::ID ID = F.getIntrinsicID()) {
    Full = F.getName().drop_front(strlen("llvm."));
    Base = Intrinsic::getBaseName(ID).drop_front(strlen("llvm."));
  }
}

/// The lists of a vendor's intrinsics do not speak for their rarer overloads.
static bool hasPlainTypes(const Function &F, Vendor V) {
  return all_of(F.getFunctionType()->subtypes(), [&](Type *Ty) {
    return !Ty->isVectorTy() && !Ty->isBFloatTy() &&
           (V == Vendor::AMD || !Ty->isHalfTy());
  });
}

static bool isLaneMoveOfChip(const Function &F, const Chip &TheChip) {
  if (!TheChip.isKnown())
    return false;
  amdgpu::LaneMoves Moves = amdgpu::getLaneMoves(TheChip);
  return (Moves.HasRowXor && F.getName() == "llvm.amdgcn.permlanex16.i32") ||
         (Moves.SwapsHalves && F.getName() == "llvm.amdgcn.permlane64.i32");
}

bool gpufix::isOrdinaryIntrinsic(const Function &F, const Capabilities &Caps) {
  IntrinsicName Name(F);
  if (!F.isTargetIntrinsic())
    return isTriviallyVectorizable(F.getIntrinsicID()) ||
           Name.isIn(OrdinaryEverywhere);
  if (!hasPlainTypes(F, Caps.vendor()))
    return false;
  if (Caps.vendor() == Vendor::AMD)
    return Name.isIn(OrdinaryOnAMDGPU) || isLaneMoveOfChip(F, Caps.chip()) ||
           (Name.isIn(OrdinaryOnHSA) &&
            getTriple(*F.getParent()).getOS() == Triple::AMDHSA);
  if (Name.isIn(OrdinaryOnNVPTX))
    return true;
  const Gated *Row = Name.findIn<Gated>(OrdinaryOnLaterNVPTX);
  return Row && (!Caps.isNamedSM() || Caps.has(Row->Needed));
}

static bool isOrdinaryType(const Type &Ty) {
  switch (Ty.getTypeID()) {
  case Type::PointerTyID:
    return is_contained(
        {GenericSpace, GlobalSpace, SharedSpace, ConstantSpace, PrivateSpace},
        Ty.getPointerAddressSpace());
  case Type::FixedVectorTyID:
    return isOrdinaryType(*Ty.getScalarType());
  case Type::FP128TyID:
  case Type::PPC_FP128TyID:
  case Type::ScalableVectorTyID:
  case Type::TargetExtTyID:
  case Type::X86_AMXTyID:
  case Type::X86_FP80TyID:
    return false;
  default:
    return true;
  }
}

bool gpufix::isOrdinaryInstruction(const Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::Br:
  case Instruction::PHI:
  case Instruction::Ret:
  case Instruction::Switch:
  case Instruction::Unreachable:
    return true;
  case Instruction::AddrSpaceCast:
    if (I.getType()->getPointerAddressSpace() != GenericSpace &&
        cast<AddrSpaceCastInst>(I).getSrcAddressSpace() != GenericSpace)
      return false;
    break;
  case Instruction::Alloca:
    return cast<AllocaInst>(I).isStaticAlloca() &&
           !cast<AllocaInst>(I).getAllocatedType()->isScalableTy();
  case Instruction::VAArg:
    return false;
  default:
    if (I.isTerminator())
      return false;
  }
  return isOrdinaryType(*I.getType()) &&
         all_of(I.operands(),
                [](const Value *V) { return isOrdinaryType(*V->getType()); });
}

bool gpufix::isWronglyAccepted(const Function &F, const Capabilities &Caps) {
  IntrinsicName Name(F);
  // llc takes a name that it does not know for another file's function.
  if (!F.getIntrinsicID() || Name.isIn(NeverCompiled))
    return true;
  if (Name.isIn(UnsynchronizedVotes))
    return Caps.has(OnlySynchronizedVotes);
  const Gated *Row = Name.findIn<Gated>(Unchecked);
  return Row && !Caps.has(Row->Needed);
}
