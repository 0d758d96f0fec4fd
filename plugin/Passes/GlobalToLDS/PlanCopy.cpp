//===- PlanCopy.cpp - Choose a copy's instructions ------------------------===//
//
// An instruction of some width is legal if the width divides both addresses and
// both pitches, by the marker's promise or by proof. A row that the width does
// not divide ends in narrower bands.
//
// A PerWave instruction must also find lane i's destination at base + width *
// i. For one thread's copy that takes a proof about the address. In a tile,
// consecutive threads take consecutive chunks, so it holds unless a wave can
// run over the gap between two rows.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Alignment.h"
#include "Analysis/Kernels.h"
#include "Analysis/LaneAddresses.h"
#include "Analysis/Origins.h"
#include "Passes/GlobalToLDS/GlobalToLDS.h"
#include "Support/Diagnostics.h"
#include "Transforms/StatedAlignment.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace gpufix;

/// No chip has this much shared memory. The limit keeps indices in 32 bits.
static constexpr uint64_t MaxBytes = 1 << 24;

static std::optional<int64_t> asInt(Value *V) {
  auto *Int = dyn_cast<ConstantInt>(V);
  return Int ? std::optional(Int->getSExtValue()) : std::nullopt;
}

static CopyOperands readOperands(const MarkerCall &Marked,
                                 function_ref<Value *(Value *)> Simplify) {
  CallBase &Call = *Marked.Call;
  auto Read = [&](unsigned ArgNo) {
    return Simplify(Call.getArgOperand(ArgNo));
  };
  Value *Dst = Call.getArgOperand(0);
  Value *Src = Call.getArgOperand(1);
  if (Marked.Kind == Marker::CopyTile)
    return {Dst, Src, Read(2), Read(3), Read(4), Read(5)};
  Type *Int = Call.getArgOperand(2)->getType();
  Value *Zero = ConstantInt::get(Int, 0);
  return {Dst, Src, ConstantInt::get(Int, 1), Read(2), Zero, Zero};
}

/// Whether \p Object is surely in address space \p Space, or surely is not.
static std::optional<bool> isInSpace(Value &Object, unsigned Space) {
  unsigned Own = Object.getType()->getPointerAddressSpace();
  auto *Arg = dyn_cast<Argument>(&Object);
  if (Own != GenericSpace)
    return Own == Space;
  if (isa<AllocaInst>(Object) || (Arg && Arg->hasByValAttr()))
    return false;
  if (isa<GlobalVariable>(Object) || (Arg && isKernel(*Arg->getParent())))
    return Space == GlobalSpace;
  return std::nullopt;
}

static Value *getStatedAlign(CallBase &Call) {
  return Call.getArgOperand(Call.arg_size() - 1);
}

Refusal gpufix::whyMisused(const MarkerCall &Marked) {
  CopyOperands Copy = readOperands(Marked, [](Value *V) { return V; });
  int64_t Promised = asInt(getStatedAlign(*Marked.Call)).value_or(1);
  if (Promised <= 0 || !isPowerOf2_64(Promised))
    return "its alignment, " + std::to_string(Promised) +
           ", is not a power of two";
  for (auto [Name, V] : {std::pair("byte count", Copy.RowBytes),
                         std::pair("destination pitch", Copy.DstPitch),
                         std::pair("source pitch", Copy.SrcPitch)})
    if (asInt(V).value_or(0) % Promised != 0)
      return formatv("its alignment, {0}, does not divide its {1}, {2}",
                     Promised, Name, *asInt(V));

  int64_t Rows = asInt(Copy.Rows).value_or(1);
  int64_t RowBytes = asInt(Copy.RowBytes).value_or(0);
  if (Rows < 0 || RowBytes < 0)
    return "its size is negative";
  if (SaturatingMultiply<uint64_t>(Rows, RowBytes) > MaxBytes)
    return "it is larger than any shared memory";
  if (std::optional<int64_t> Pitch = asInt(Copy.DstPitch);
      Rows > 1 && Pitch && *Pitch < RowBytes && *Pitch > -RowBytes)
    return "its rows overlap in the destination";
  SmallVector<Value *, 2> Objects = getObjects(*Copy.Dst);
  if (!Objects.empty() && all_of(Objects, [](Value *Object) {
        return isInSpace(*Object, SharedSpace) == false;
      }))
    return "its destination, the first operand, is not in shared memory";
  return std::nullopt;
}

namespace {
class Planner {
public:
  Planner(CopyPlan &Plan, const GPUTarget &Target, Analyses &AM)
      : Plan(Plan), Copy(Plan.Operands), F(*Plan.Call->getFunction()),
        Target(Target), Unit(Target.chip().Copies), AM(AM) {}

  void run(Align Promised);

private:
  bool fitsWaves(unsigned Width, const Band &Columns);
  Band chooseFor(Band Columns);
  void explain() const;

  CopyPlan &Plan;
  CopyOperands &Copy;
  Function &F;
  const GPUTarget &Target;
  const CopyUnit &Unit;
  Analyses &AM;
};
} // namespace

bool Planner::fitsWaves(unsigned Width, const Band &Columns) {
  if (getLaneStride(Width) != Width)
    return false;
  if (!Plan.IsTile)
    return Columns.Bytes == Width &&
           hasLaneStride(*Copy.Dst, Width, *Plan.Call, Target, AM);

  bool IsWholeRows =
      !Columns.Bytes || asInt(Copy.RowBytes) == int64_t(*Columns.Bytes);
  if (asInt(Copy.Rows) == 1 || (IsWholeRows && Copy.DstPitch == Copy.RowBytes))
    return true;
  std::optional<WorkgroupShape> Shape = getWorkgroupShape(F);
  unsigned Wave = Target.waveSize();
  return Shape && Shape->threads() % Wave == 0 && Columns.Bytes &&
         *Columns.Bytes % (uint64_t(Width) * Wave) == 0;
}

/// \p Columns comes with the widest load and store that are legal for it.
Band Planner::chooseFor(Band Columns) {
  if (!Plan.IsFromGlobal)
    return Columns;
  // Narrower copy instructions still spare the registers, down to a word.
  for (unsigned Width = Columns.Width;
       Width != 0 && (Width >= 4 || Columns.Width == 1); Width /= 2)
    if (Unit.hasWidth(Width) &&
        (Unit.Kind == CopyUnit::PerThread || fitsWaves(Width, Columns)))
      return {Width, Unit.Kind, Columns.Start, Columns.Bytes};
  return Columns;
}

void Planner::explain() const {
  CallBase &Call = *Plan.Call;
  const Band &First = Plan.Bands.front();
  if (First.Via != CopyUnit::None)
    return remarkDone(PassID::GlobalToLDS, "DirectCopy", Call,
                      describe(Call) + " copies directly, " +
                          Twine(First.Width) + " bytes at a time");
  std::string Why;
  if (Unit.Kind == CopyUnit::None)
    Why = Target.chipName() + " is not known to have a direct copy";
  else if (!Plan.IsFromGlobal)
    Why = "its source is not in global memory";
  else if (First.Width < 4)
    Why = "it is not aligned to 4 bytes";
  else if (Plan.IsTile)
    Why = "a wave may run over the gap between two destination rows";
  else
    Why = "the lanes are not proved to write neighbouring chunks of one "
          "instruction's size, which needs a stated workgroup size";
  remarkMissed(PassID::GlobalToLDS, "PlainCopy", Call,
               describe(Call) + " uses loads and stores of " +
                   Twine(First.Width) + " bytes: " + Why);
}

void Planner::run(Align Promised) {

  std::optional<int64_t> Rows = asInt(Copy.Rows);
  std::optional<int64_t> RowBytes = asInt(Copy.RowBytes);
  // A size that is too large is in code that cannot run.
  if (Rows.value_or(1) <= 0 || RowBytes.value_or(1) <= 0 ||
      SaturatingMultiply<uint64_t>(Rows.value_or(1), RowBytes.value_or(1)) >
          MaxBytes)
    return;
  // Rows with no gaps between them are one long row.
  if (Rows && RowBytes && Copy.DstPitch == Copy.RowBytes &&
      Copy.SrcPitch == Copy.RowBytes) {
    RowBytes = *Rows * *RowBytes;
    Rows = 1;
    Copy.Rows = ConstantInt::get(Copy.Rows->getType(), 1);
    Copy.RowBytes = ConstantInt::get(Copy.Rows->getType(), *RowBytes);
  }

  SmallVector<Value *, 5> Divided = {Copy.Dst, Copy.Src};
  if (Rows != 1)
    Divided.append({Copy.DstPitch, Copy.SrcPitch});
  if (!RowBytes)
    Divided.push_back(Copy.RowBytes);
  Align Proved(MaxWidth);
  for (Value *V : Divided)
    Proved = std::min(Proved, getProvedAlign(*V, *Plan.Call, AM));
  unsigned Widest = std::max(Proved, Promised).value();

  if (!RowBytes) {
    Plan.Bands.push_back(chooseFor({Widest, CopyUnit::None}));
    return explain();
  }
  // Three words are one instruction, where the lanes are four words apart.
  if (!Plan.IsTile && Plan.IsFromGlobal && RowBytes == 12 &&
      Unit.hasWidth(12) && Widest >= 4 &&
      getProvedAlign(*Copy.Dst, *Plan.Call, AM) == MaxWidth &&
      hasLaneStride(*Copy.Dst, MaxWidth, *Plan.Call, Target, AM)) {
    Plan.Bands.push_back({12, CopyUnit::PerWave, 0, 12});
    return explain();
  }
  uint64_t Start = 0;
  for (unsigned Width = Widest; Width != 0; Width /= 2) {
    if (uint64_t Bytes = alignDown(*RowBytes - Start, Width)) {
      Plan.Bands.push_back(chooseFor({Width, CopyUnit::None, Start, Bytes}));
      Start += Bytes;
    }
  }
  // A band by itself has gaps that whole rows, in narrower chunks, may not
  // have.
  if (Unit.Kind == CopyUnit::PerWave && Plan.Bands[0].Via == CopyUnit::None) {
    unsigned Common = MinAlign(Widest, *RowBytes);
    Band Whole = chooseFor({Common, CopyUnit::None, 0, *RowBytes});
    if (Whole.Via != CopyUnit::None)
      Plan.Bands = {Whole};
  }
  explain();
}

CopyPlan gpufix::planCopy(const MarkerCall &Marked, const GPUTarget &Target,
                          Analyses &AM) {
  CallBase &Call = *Marked.Call;
  CopyPlan Plan;
  Plan.Call = &Call;
  Plan.IsTile = Marked.Kind == Marker::CopyTile;
  const DataLayout &DL = Call.getDataLayout();
  Plan.Operands = readOperands(Marked, [&](Value *V) -> Value * {
    if (std::optional<int64_t> Known = getConstant(*V, DL))
      return ConstantInt::getSigned(V->getType(), *Known);
    return &lookThrough(*V,
                        &AM.get<DominatorTreeAnalysis>(*Call.getFunction()));
  });
  // An alignment that is known only at run time promises nothing now.
  int64_t Stated = getConstant(*getStatedAlign(Call), DL).value_or(1);
  Align Promised(MinAlign(std::max<int64_t>(Stated, 1), MaxWidth));
  // Front ends align a shared array only as its element. Make the promise true.
  stateAlignment(*Plan.Operands.Dst, Promised);
  stateAlignment(*Plan.Operands.Src);
  Plan.IsFromGlobal =
      none_of(getObjects(*Plan.Operands.Src), [](Value *Object) {
        return isInSpace(*Object, GlobalSpace) == false;
      });
  Planner(Plan, Target, AM).run(Promised);
  return Plan;
}
