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
//===----------------------------------------------------------------------===//

#include "Passes/Interface/MLIRCode.h"
#include "Analysis/ControlFlow.h"
#include "Target/GPUTarget.h"
#include "Transforms/Calls.h"
#include "llvm/IR/IRBuilder.h"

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

bool gpufix::adoptMLIRCode(Module &M, const PassContext &Ctx) {
  bool Changed = declareDynamicShared(M);
  // clang, which signs its modules, links ockl by itself.
  if (getVendor(M) != Vendor::AMD ||
      (M.getNamedMetadata("llvm.ident") && !Ctx.Opts.WholeProgram))
    return Changed;
  Changed |=
      answerOcklQuery(M, "__ockl_get_local_size", "__gpufix_workgroup_size");
  Changed |=
      answerOcklQuery(M, "__ockl_get_num_groups", "__gpufix_workgroup_count");
  return Changed;
}
