//===- DirectLoads.cpp - The intrinsics that load straight to LDS ---------===//

#include "Analysis/DirectLoads.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;
using namespace gpufix;

namespace {
struct LoadIntrinsic {
  Intrinsic::ID ID;
  DirectLoad::FormTy Form;
  Intrinsic::ID PlainLoad = Intrinsic::not_intrinsic;
  /// 0 if an operand says.
  unsigned Bytes = 0;
};
} // namespace

static constexpr LoadIntrinsic LoadIntrinsics[] = {
    {Intrinsic::amdgcn_global_load_lds, DirectLoad::Pointer},
    {Intrinsic::amdgcn_load_to_lds, DirectLoad::Pointer},
    {Intrinsic::amdgcn_raw_buffer_load_lds, DirectLoad::Buffer,
     Intrinsic::amdgcn_raw_buffer_load},
    {Intrinsic::amdgcn_raw_ptr_buffer_load_lds, DirectLoad::Buffer,
     Intrinsic::amdgcn_raw_ptr_buffer_load},
    {Intrinsic::amdgcn_struct_buffer_load_lds, DirectLoad::Buffer,
     Intrinsic::amdgcn_struct_buffer_load},
    {Intrinsic::amdgcn_struct_ptr_buffer_load_lds, DirectLoad::Buffer,
     Intrinsic::amdgcn_struct_ptr_buffer_load},
    {Intrinsic::amdgcn_global_load_async_to_lds_b8, DirectLoad::Async,
     Intrinsic::not_intrinsic, 1},
    {Intrinsic::amdgcn_global_load_async_to_lds_b32, DirectLoad::Async,
     Intrinsic::not_intrinsic, 4},
    {Intrinsic::amdgcn_global_load_async_to_lds_b64, DirectLoad::Async,
     Intrinsic::not_intrinsic, 8},
    {Intrinsic::amdgcn_global_load_async_to_lds_b128, DirectLoad::Async,
     Intrinsic::not_intrinsic, 16},
};

std::optional<DirectLoad> DirectLoad::match(Instruction &I) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return std::nullopt;
  for (const LoadIntrinsic &Row : LoadIntrinsics) {
    if (Row.ID != Call->getIntrinsicID())
      continue;
    uint64_t Bytes =
        Row.Bytes != 0
            ? Row.Bytes
            : cast<ConstantInt>(Call->getArgOperand(2))->getZExtValue();
    return DirectLoad{Call, Row.Form, Bytes, Row.PlainLoad};
  }
  return std::nullopt;
}
