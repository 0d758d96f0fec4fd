//===- Markers.cpp - The __gpufix_* functions -----------------------------===//

#include "Analysis/Markers.h"
#include "Support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace gpufix;

// clang-format off
#define SUBGROUP_MARKERS(Suffix, Ty)                                           \
  {Marker::Shuffle, "__gpufix_shuffle_" Suffix, Ty " (" Ty ", i32)",           \
   PassID::Interface, true, true},                                             \
  {Marker::ReduceAdd, "__gpufix_reduce_add_" Suffix, Ty " (" Ty ")",           \
   PassID::Interface, true, true},                                             \
  {Marker::ReduceMin, "__gpufix_reduce_min_" Suffix, Ty " (" Ty ")",           \
   PassID::Interface, true, true},                                             \
  {Marker::ReduceMax, "__gpufix_reduce_max_" Suffix, Ty " (" Ty ")",           \
   PassID::Interface, true, true}

static constexpr MarkerInfo Markers[] = {
  {Marker::ThreadId, "__gpufix_thread_id", "i32 (i32)",
   PassID::Interface, /*OnDevice=*/true, /*Convergent=*/false},
  {Marker::WorkgroupId, "__gpufix_workgroup_id", "i32 (i32)",
   PassID::Interface, true, false},
  {Marker::WorkgroupSize, "__gpufix_workgroup_size", "i32 (i32)",
   PassID::Interface, true, false},
  {Marker::WorkgroupCount, "__gpufix_workgroup_count", "i32 (i32)",
   PassID::Interface, true, false},
  {Marker::Barrier, "__gpufix_barrier", "void ()",
   PassID::Interface, true, true},
  {Marker::Shared, "__gpufix_shared", "void (ptr)",
   PassID::Interface, true, false},
  {Marker::Binding, "__gpufix_binding", "ptr (i32, i64, i32)",
   PassID::Interface, true, false},
  {Marker::Constant, "__gpufix_constant", "i32 (i32)",
   PassID::Interface, true, false},
  {Marker::DescriptorInit, "__gpufix_descriptor_init",
   "void (ptr, ptr, i64, i64, i32, ptr)", PassID::Interface, true, false},
  {Marker::Element, "__gpufix_element", "ptr (ptr, i32, i64, ptr)",
   PassID::Interface, true, false},
  {Marker::CopyAsync, "__gpufix_copy_async", "void (ptr, ptr, i64, i32)",
   PassID::GlobalToLDS, true, true},
  {Marker::CopyTile, "__gpufix_copy_tile",
   "void (ptr, ptr, i64, i64, i64, i64, i32)",
   PassID::GlobalToLDS, true, true},
  {Marker::CopyCommit, "__gpufix_copy_commit", "void ()",
   PassID::GlobalToLDS, true, true},
  {Marker::CopyWait, "__gpufix_copy_wait", "void (i32)",
   PassID::GlobalToLDS, true, true},
  {Marker::LaneId, "__gpufix_lane_id", "i32 ()",
   PassID::Interface, true, false},
  {Marker::SubgroupSize, "__gpufix_subgroup_size", "i32 ()",
   PassID::Interface, true, false},
  {Marker::Ballot, "__gpufix_ballot", "i64 (i32)",
   PassID::Interface, true, true},
  SUBGROUP_MARKERS("i32", "i32"),
  SUBGROUP_MARKERS("i64", "i64"),
  SUBGROUP_MARKERS("f32", "float"),
  SUBGROUP_MARKERS("f64", "double"),
  {Marker::Register, "__gpufix_register", "i32 (ptr)",
   PassID::DescriptorSize, false, false},
  {Marker::Launch, "__gpufix_launch", "i32 (ptr, ptr, ...)",
   PassID::Launch, false, false},
};
#undef SUBGROUP_MARKERS
// clang-format on

bool MarkerInfo::accepts(const CallBase &Call) const {
  // Going by the operands admits C's declarations without a prototype.
  auto Spell = [](const Value *V) {
    Type &Ty = *V->getType();
    return Ty.isPointerTy() ? "ptr" : describe(Ty);
  };
  std::string Given =
      Spell(&Call) + " (" + join(map_range(Call.args(), Spell), ", ");
  StringRef Fixed = Signature;
  if (Fixed.consume_back("...)"))
    return StringRef(Given + ", ").starts_with(Fixed);
  return Signature == Given + ")";
}

bool gpufix::hasMarkerName(const Function &F) {
  return F.isDeclaration() && F.getName().starts_with("__gpufix_");
}

const MarkerInfo *gpufix::getMarkerInfo(const Function &F) {
  if (hasMarkerName(F))
    for (const MarkerInfo &Info : Markers)
      if (Info.Name == F.getName())
        return &Info;
  return nullptr;
}

SmallVector<MarkerCall, 0> gpufix::getMarkerCalls(Module &M, PassID Pass) {
  DenseMap<const Value *, const MarkerInfo *> Declared;
  for (Function &F : M)
    if (const MarkerInfo *Info = getMarkerInfo(F))
      if (Info->LoweredBy == Pass)
        Declared[&F] = Info;
  if (Declared.empty())
    return {};

  SmallVector<MarkerCall, 0> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (const MarkerInfo *Info = Declared.lookup(Call->getCalledOperand()))
          if (Info->accepts(*Call))
            Calls.push_back({Call, Info->Kind});
  return Calls;
}
