//===- MLIRCode.cpp - What MLIR's gpu dialect leaves in the IR ------------===//
//
// Dynamic shared memory is an external array. MLIR defines an empty one, to
// which NVPTX gives one static byte, so the kernel overwrites its neighbours:
//
//   @__dynamic_shmem__0 = internal addrspace(3) global [0 x i8] undef
//     =>  @__dynamic_shmem__0 = external addrspace(3) global [0 x i8], align 16
//
// Legal because all such arrays begin at the same address.
//
// On AMDGPU, MLIR asks ROCm's library ockl for the sizes of a launch:
//
//   call i64 @__ockl_get_local_size(i32 0)
//     =>  zext (call i32 @__gpufix_workgroup_size(i32 0))
//
// Legal when the module does not define the function, and the axis is known.
//
// MLIR 22's gpu.shuffle for AMDGPU takes its width for a power of two, which in
// gpu.all_reduce it need not be, and counts a lane below 0 as valid:
//
//   source <s ((lane + width) & -width)
//     =>  source <u (lane & -bit_ceil(width)) + width
//
// That is what gpu.shuffle means, and the same wherever MLIR's code was right.
// HIP's shuffles have this shape too, so the lane must be read as MLIR does it.
//
//===----------------------------------------------------------------------===//

#include "Passes/Interface/MLIRCode.h"
#include "Analysis/ControlFlow.h"
#include "Target/GPUTarget.h"
#include "Transforms/Calls.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace gpufix;

static bool declareDynamicShared(Module &M) {
  GlobalVariable *First = nullptr;
  for (GlobalVariable &Array : make_early_inc_range(M.globals())) {
    if (!Array.getName().starts_with("__dynamic_shmem_") ||
        !Array.hasLocalLinkage() || Array.getAddressSpace() != SharedSpace ||
        !Array.getValueType()->isEmptyTy())
      continue;
    if (!First) {
      First = &Array;
      First->setInitializer(nullptr);
      First->setLinkage(GlobalValue::ExternalLinkage);
    }
    // MLIR views the bytes as any type, and for AMDGPU states no alignment.
    First->setAlignment(std::max({Align(16), First->getAlign().valueOrOne(),
                                  Array.getAlign().valueOrOne()}));
    if (First != &Array) {
      Array.replaceAllUsesWith(First);
      Array.eraseFromParent();
    }
  }
  return First != nullptr;
}

static bool answerOcklQuery(Module &M, StringRef Name, StringRef MarkerName) {
  Function *Query = M.getFunction(Name);
  if (!Query || !Query->isDeclaration())
    return false;
  bool Changed = false;
  for (CallBase *Call : getCallsTo(*Query)) {
    auto *Axis = Call->arg_size() == 1
                     ? dyn_cast<ConstantInt>(Call->getArgOperand(0))
                     : nullptr;
    if (!Axis || Axis->uge(3) || !Call->getType()->isIntegerTy(64))
      continue;
    IRBuilder<> B(Call);
    Value *Size = B.CreateCall(
        M.getOrInsertFunction(MarkerName, B.getInt32Ty(), B.getInt32Ty()),
        B.getInt32(Axis->getZExtValue()));
    replaceCall(*Call, B.CreateZExt(Size, Call->getType()));
    Changed = true;
  }
  return Changed;
}

/// MLIR states that the lower half's count is below 32, as no other does.
static bool isMLIRLane(Value &Lane) {
  using namespace PatternMatch;
  Value *Low = nullptr;
  return match(&Lane, m_Intrinsic<Intrinsic::amdgcn_mbcnt_hi>(m_AllOnes(),
                                                              m_Value(Low))) &&
         match(Low, m_Intrinsic<Intrinsic::amdgcn_mbcnt_lo>(m_AllOnes(),
                                                            m_Zero())) &&
         cast<CallBase>(Low)->getRange() ==
             ConstantRange(APInt(32, 0), APInt(32, 32));
}

static bool repairMLIRShuffle(Instruction &I) {
  using namespace PatternMatch;
  Value *Test, *Source, *Lane, *Width, *Mask;
  if (!match(&I, m_Intrinsic<Intrinsic::amdgcn_ds_bpermute>(m_Shl(
                     m_Select(m_Value(Test), m_Value(Source), m_Value(Lane)),
                     m_SpecificInt(2)))))
    return false;
  auto *IsValid = dyn_cast<ICmpInst>(Test);
  if (!IsValid || IsValid->getPredicate() != ICmpInst::ICMP_SLT ||
      IsValid->getOperand(0) != Source || !isMLIRLane(*Lane) ||
      !match(IsValid->getOperand(1),
             m_And(m_Add(m_Specific(Lane), m_Value(Width)), m_Value(Mask))))
    return false;
  auto *Known = dyn_cast<ConstantInt>(Width);
  if (Known ? Mask != ConstantExpr::getNeg(Known)
            : !match(Mask, m_Neg(m_Specific(Width))))
    return false;

  IRBuilder<> B(IsValid);
  Value *Last = B.CreateAnd(B.CreateSub(Width, B.getInt32(1)), 63);
  Value *Zeros = B.CreateBinaryIntrinsic(Intrinsic::ctlz, Last, B.getFalse());
  Mask = B.CreateShl(B.getInt32(~0U), B.CreateSub(B.getInt32(32), Zeros));
  IsValid->setOperand(1, B.CreateAdd(B.CreateAnd(Lane, Mask), Width));
  IsValid->setPredicate(ICmpInst::ICMP_ULT);
  return true;
}

bool gpufix::adoptMLIRCode(Module &M, const PassContext &Ctx) {
  bool Changed = declareDynamicShared(M);
  if (getVendor(M) != Vendor::AMD)
    return Changed;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      Changed |= repairMLIRShuffle(I);
  // clang, which signs its modules, links ockl by itself.
  if (M.getNamedMetadata("llvm.ident") && !Ctx.Opts.WholeProgram)
    return Changed;
  Changed |=
      answerOcklQuery(M, "__ockl_get_local_size", "__gpufix_workgroup_size");
  Changed |=
      answerOcklQuery(M, "__ockl_get_num_groups", "__gpufix_workgroup_count");
  return Changed;
}
