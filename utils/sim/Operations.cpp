//===- Operations.cpp - The table of operations, and control flow ---------===//

#include "Operations.h"
#include "Machine.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;
using namespace gpufix::sim;

const Operation *gpufix::sim::findOperation(StringRef Name) {
  static const StringMap<const Operation *> Table = [] {
    StringMap<const Operation *> All;
    for (ArrayRef<Operation> Family :
         {accessOperations(), barrierOperations(), bufferOperations(),
          consoleOperations(), controlOperations(), copyOperations(),
          heapOperations(), idOperations(), interfaceOperations(),
          laneOperations(), laneIdOperations(), mathOperations(),
          rowOperations(), subgroupOperations(), wholeWaveOperations()})
      for (const Operation &Op : Family)
        All[Op.Name] = &Op;
    return All;
  }();
  return Table.lookup(Name);
}

bool gpufix::sim::dependsOnWidth(const Operation &Op) {
  for (ArrayRef<Operation> Family :
       {laneOperations(), laneIdOperations(), rowOperations(),
        subgroupOperations(), wholeWaveOperations()})
    if (is_contained(make_pointer_range(Family), &Op))
      return true;
  return false;
}

/// How long a thread may poll before the others get to run.
static constexpr uint32_t TripsPerTurn = 256;

void gpufix::sim::runOperation(const Site *S, uint64_t *Words) {
  Machine &M = Machine::running();
  Thread &T = M.current();
  T.At = S;
  T.Words = Words;
  S->Op->Run(M, T);
}

void gpufix::sim::runLoopHeader(const Site *S) {
  Machine &M = Machine::running();
  Thread &T = M.current();
  T.At = S;
  M.step(T);
  size_t Level = T.PathBase + S->Depth;
  bool Again = T.Path.size() >= Level && T.Path[Level - 1].Order == S->Order;
  T.Path.resize(Level);
  Progress &Loop = T.Path.back();
  Loop = {S->Order, Again ? Loop.Trip + 1 : 0};
  // Yielding on every trip would keep threads in step, and hide a lost barrier.
  if (std::exchange(T.Polled, false) && Again && Loop.Trip % TripsPerTurn == 0)
    M.block(T, Thread::Yielded);
}

static void enterCall(Machine &M, Thread &T) {
  M.step(T);
  if (T.Context.isHalfFull())
    M.fault(T, "stack overflow: calls nest too deeply");
  T.recordPosition();
  T.Frames.push_back({T.PathBase, T.Slots.size()});
  T.PathBase = T.Path.size();
}

static void leaveCall(Machine &, Thread &T) {
  Thread::Frame Caller = T.Frames.pop_back_val();
  T.PathBase = Caller.PathBase;
  T.Slots.truncate(Caller.Slots);
}

/// OpenMP's runtime passes a region's 64-bit integers as pointers, and its
/// 16-bit level in 32 bits.
static bool fitsOpenMPRegion(const Function &Callee, const FunctionType &Call) {
  auto Fits = [](const Type *Formal, const Type *Given) {
    return Formal == Given ||
           (Formal->isIntegerTy(16) && Given->isIntegerTy(32)) ||
           (Formal->isIntegerTy(64) && Given->isPointerTy() &&
            Given->getPointerAddressSpace() == GenericSpace);
  };
  return Callee.getParent()->getModuleFlag("openmp-device") &&
         Callee.getReturnType() == Call.getReturnType() &&
         Callee.isVarArg() == Call.isVarArg() &&
         equal(Callee.getFunctionType()->params(), Call.params(), Fits);
}

static void resolveCallee(Machine &M, Thread &T) {
  const Program::Callee *Target = M.program().calleeAt(T.arg(0));
  if (!Target)
    M.fault(T, "call through a pointer that leads to no function");
  // One such function stands for every pure virtual one.
  bool OnlyStops =
      Target->Source->arg_empty() && Target->Source->doesNotReturn();
  const FunctionType *Called = getCalledType(*cast<CallBase>(T.At->Source));
  if (!OnlyStops && Target->Source->getFunctionType() != Called &&
      !fitsOpenMPRegion(*Target->Source, *Called))
    M.fault(T, "call of '" + Target->Source->getName() +
                   "' with the wrong signature");
  T.setResult(Target->Code);
}

static void check(Machine &M, Thread &T) {
  if (!T.arg(0))
    M.fault(T, T.At->Text);
}

static void exitThread(Machine &M, Thread &T) { M.block(T, Thread::Done); }
static void doNothing(Machine &, Thread &) {}

ArrayRef<Operation> gpufix::sim::controlOperations() {
  static constexpr Operation Table[] = {
      {"ir.enter", enterCall},
      {"ir.leave", leaveCall},
      {"ir.callee", resolveCallee},
      {"ir.check", check},
      {"llvm.nvvm.exit", exitThread},
      {"llvm.amdgcn.endpgm", exitThread},
      // Hints about timing, and fences: all threads see one memory.
      {"llvm.nvvm.membar.cta", doNothing},
      {"llvm.nvvm.membar.gl", doNothing},
      {"llvm.nvvm.membar.sys", doNothing},
      {"llvm.nvvm.nanosleep", doNothing},
      {"llvm.amdgcn.s.nop", doNothing},
      {"llvm.amdgcn.s.sleep", doNothing},
      {"llvm.amdgcn.s.setprio", doNothing},
      {"llvm.amdgcn.s.wait.dscnt", doNothing},
      {"llvm.amdgcn.s.wait.kmcnt", doNothing},
      {"llvm.amdgcn.s.wait.loadcnt", doNothing},
      {"llvm.amdgcn.s.wait.storecnt", doNothing},
      {"llvm.amdgcn.sched.barrier", doNothing},
      {"llvm.amdgcn.sched.group.barrier", doNothing},
      {"llvm.amdgcn.iglp.opt", doNothing},
  };
  return Table;
}
