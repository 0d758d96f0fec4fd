//===- Ids.cpp - Thread, lane and workgroup ids ---------------------------===//

#include "Machine.h"

using namespace llvm;
using namespace gpufix::sim;

namespace {
/// An operation's variant is one of these plus the dimension.
enum Quantity : uint8_t {
  ThreadId = ThreadIdInput,
  WorkgroupId = WorkgroupIdInput,
  WorkgroupSize = 6,
  WorkgroupCount = 9
};
enum LaneRelation : uint8_t { Below = 1, Self = 2, Above = 4 };
} // namespace

static uint32_t valueOf(const Machine &M, const Thread &T, unsigned Variant) {
  const Dim3 *Quantities[] = {&T.Id, &M.Group.Id, &M.Opts.Block, &M.Opts.Grid};
  return (*Quantities[Variant / 3])[Variant % 3];
}

static void readId(Machine &M, Thread &T) {
  T.setResult(valueOf(M, T, T.variant()));
}

static void readMarker(Machine &M, Thread &T) {
  if (T.arg(0) > 2)
    M.fault(T, "dimension " + Twine(T.signedArg(0)) + " is not 0, 1 or 2");
  T.setResult(valueOf(M, T, T.variant() + T.arg(0)));
}

static void readAMDId(Machine &M, Thread &T) {
  readId(M, T);
  // A kernel always gets the x ids, whatever its attributes say.
  if (T.variant() % 3 && *T.result())
    M.checkProvided(T, T.variant());
}

static void readAMDPointer(Machine &M, Thread &T) {
  M.checkProvided(T, T.variant());
  const Launch &L = M.launch();
  T.setResult(T.variant() == DispatchPacketInput
                  ? L.DispatchPacket->Address
                  : L.ImplicitArguments->Address);
}

static void readLaneId(Machine &, Thread &T) { T.setResult(T.Lane); }

static void readClock(Machine &M, Thread &T) {
  T.setResult(static_cast<uint32_t>(M.Group.Steps));
}

static void readWave(Machine &M, Thread &T) {
  T.setResult(T.Index / M.chip().WaveSize);
}

static void readWaveSize(Machine &M, Thread &T) {
  T.setResult(M.chip().WaveSize);
}

static void readLaneMask(Machine &, Thread &T) {
  uint64_t Own = uint64_t(1) << T.Lane;
  T.setResult((T.variant() & Below ? Own - 1 : 0) |
              (T.variant() & Self ? Own : 0) |
              (T.variant() & Above ? ~(Own - 1 + Own) : 0));
}

/// The variant is the lane that bit 0 of the mask stands for.
static void countLanesBelow(Machine &, Thread &T) {
  uint64_t Mask = T.arg(0) << T.variant();
  T.setResult(T.arg(1) + popcount(Mask & maskTrailingOnes<uint64_t>(T.Lane)));
}

static void readDynamicSharedSize(Machine &M, Thread &T) {
  T.setResult(M.launch().DynamicSharedBytes);
}

ArrayRef<Operation> gpufix::sim::idOperations() {
  static constexpr Operation Table[] = {
      {"__gpufix_thread_id", readMarker, ThreadId},
      {"__gpufix_workgroup_id", readMarker, WorkgroupId},
      {"__gpufix_workgroup_size", readMarker, WorkgroupSize},
      {"__gpufix_workgroup_count", readMarker, WorkgroupCount},
      {"llvm.nvvm.read.ptx.sreg.tid.x", readId, ThreadId},
      {"llvm.nvvm.read.ptx.sreg.tid.y", readId, ThreadId + 1},
      {"llvm.nvvm.read.ptx.sreg.tid.z", readId, ThreadId + 2},
      {"llvm.nvvm.read.ptx.sreg.ctaid.x", readId, WorkgroupId},
      {"llvm.nvvm.read.ptx.sreg.ctaid.y", readId, WorkgroupId + 1},
      {"llvm.nvvm.read.ptx.sreg.ctaid.z", readId, WorkgroupId + 2},
      {"llvm.nvvm.read.ptx.sreg.ntid.x", readId, WorkgroupSize},
      {"llvm.nvvm.read.ptx.sreg.ntid.y", readId, WorkgroupSize + 1},
      {"llvm.nvvm.read.ptx.sreg.ntid.z", readId, WorkgroupSize + 2},
      {"llvm.nvvm.read.ptx.sreg.nctaid.x", readId, WorkgroupCount},
      {"llvm.nvvm.read.ptx.sreg.nctaid.y", readId, WorkgroupCount + 1},
      {"llvm.nvvm.read.ptx.sreg.nctaid.z", readId, WorkgroupCount + 2},
      {"llvm.nvvm.read.ptx.sreg.clock", readClock},
      {"llvm.nvvm.read.ptx.sreg.dynamic_smem_size", readDynamicSharedSize},
      {"llvm.amdgcn.workitem.id.x", readAMDId, ThreadId},
      {"llvm.amdgcn.workitem.id.y", readAMDId, ThreadId + 1},
      {"llvm.amdgcn.workitem.id.z", readAMDId, ThreadId + 2},
      {"llvm.amdgcn.workgroup.id.x", readAMDId, WorkgroupId},
      {"llvm.amdgcn.workgroup.id.y", readAMDId, WorkgroupId + 1},
      {"llvm.amdgcn.workgroup.id.z", readAMDId, WorkgroupId + 2},
      {"llvm.amdgcn.implicitarg.ptr", readAMDPointer, ImplicitArgumentsInput},
      {"llvm.amdgcn.dispatch.ptr", readAMDPointer, DispatchPacketInput},
  };
  return Table;
}

ArrayRef<Operation> gpufix::sim::laneIdOperations() {
  static constexpr Operation Table[] = {
      {"__gpufix_lane_id", readLaneId},
      {"__gpufix_subgroup_size", readWaveSize},
      {"llvm.nvvm.read.ptx.sreg.laneid", readLaneId},
      {"llvm.nvvm.read.ptx.sreg.warpid", readWave},
      {"llvm.nvvm.read.ptx.sreg.warpsize", readWaveSize},
      {"llvm.nvvm.read.ptx.sreg.lanemask.eq", readLaneMask, Self},
      {"llvm.nvvm.read.ptx.sreg.lanemask.lt", readLaneMask, Below},
      {"llvm.nvvm.read.ptx.sreg.lanemask.le", readLaneMask, Below | Self},
      {"llvm.nvvm.read.ptx.sreg.lanemask.gt", readLaneMask, Above},
      {"llvm.nvvm.read.ptx.sreg.lanemask.ge", readLaneMask, Above | Self},
      {"llvm.amdgcn.mbcnt.lo", countLanesBelow, 0},
      {"llvm.amdgcn.mbcnt.hi", countLanesBelow, 32},
      {"llvm.amdgcn.wave.id", readWave},
      {"llvm.amdgcn.wavefrontsize", readWaveSize},
  };
  return Table;
}
