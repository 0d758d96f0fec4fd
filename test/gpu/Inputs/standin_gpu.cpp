// A stand-in for libcuda.so.1 that runs kernels on the CPU. For K.ptx it loads
// K.so from the library path, which make_standin.py compiled from that PTX's IR.
//
// Workgroups run in turn, with a fiber for each thread. An asynchronous copy
// lands only when a wait demands it.
//
// STANDIN_INIT=N makes cuInit return N. STANDIN_CORRUPT=TEXT flips a bit after
// each launch of a module whose path contains TEXT.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <deque>
#include <dlfcn.h>
#include <map>
#include <string>
#include <ucontext.h>
#include <vector>

struct CUctx_st {};
struct CUfunc_st {
  void (*Entry)(void **Arguments);
  bool Corrupts;
};
struct CUmod_st {
  CUfunc_st Kernel;
};
struct CUevent_st {
  std::chrono::steady_clock::time_point Time;
};

namespace {

struct Copy {
  void *To;
  const void *From;
  size_t Bytes;
};

struct Thread {
  ucontext_t Context;
  std::vector<char> Stack = std::vector<char>(64 << 10);
  unsigned Id[3];
  bool Done;
  std::vector<Copy> Uncommitted;
  std::deque<std::vector<Copy>> Groups;
};

CUctx_st Primary;
bool Initialized, HasContext;
/// Sizes by address.
std::map<CUdeviceptr, size_t> Allocations;
char *NewestMiddle;
/// As on a device, a kernel's fault is reported by a later call.
CUresult Fault = CUDA_SUCCESS;

ucontext_t Scheduler;
Thread *Running;
CUfunction Kernel;
void **Arguments;
unsigned GroupId[3], GroupSize[3];

} // namespace

static void *toHost(CUdeviceptr Address, size_t Bytes) {
  auto After = Allocations.upper_bound(Address);
  if (After == Allocations.begin())
    return nullptr;
  auto [Base, Size] = *std::prev(After);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return Address + Bytes <= Base + Size ? (void *)Address : nullptr;
}

static void startCopy(void *To, const void *From, size_t Bytes) {
  if ((uintptr_t)To % Bytes || (uintptr_t)From % Bytes)
    Fault = CUDA_ERROR_MISALIGNED_ADDRESS;
  else if (!toHost((CUdeviceptr)From, Bytes))
    Fault = CUDA_ERROR_ILLEGAL_ADDRESS;
  else
    Running->Uncommitted.push_back({To, From, Bytes});
}

static void runThread() {
  Kernel->Entry(Arguments);
  Running->Done = true;
}

static void runWorkgroup(std::vector<Thread> &Threads) {
  unsigned Index = 0;
  for (Thread &T : Threads) {
    T.Id[0] = Index % GroupSize[0];
    T.Id[1] = Index / GroupSize[0] % GroupSize[1];
    T.Id[2] = Index++ / GroupSize[0] / GroupSize[1];
    T.Done = false;
    T.Uncommitted.clear();
    T.Groups.clear();
    getcontext(&T.Context);
    T.Context.uc_stack.ss_sp = T.Stack.data();
    T.Context.uc_stack.ss_size = T.Stack.size();
    T.Context.uc_link = &Scheduler;
    makecontext(&T.Context, runThread, 0);
  }
  // Each pass takes every thread to its next barrier.
  for (size_t Left = Threads.size(); Left;) {
    for (Thread &T : Threads) {
      if (T.Done)
        continue;
      Running = &T;
      swapcontext(&Scheduler, &T.Context);
      Left -= T.Done;
    }
  }
}

// The llvm.nvvm intrinsics, as make_standin.py renames them.
extern "C" {
#define SPECIAL_REGISTER(Name, Values)                                         \
  unsigned nvvm_read_ptx_sreg_##Name##_x() { return (Values)[0]; }             \
  unsigned nvvm_read_ptx_sreg_##Name##_y() { return (Values)[1]; }             \
  unsigned nvvm_read_ptx_sreg_##Name##_z() { return (Values)[2]; }
SPECIAL_REGISTER(tid, Running->Id)
SPECIAL_REGISTER(ntid, GroupSize)
SPECIAL_REGISTER(ctaid, GroupId)

void nvvm_barrier_cta_sync_aligned_all(int) {
  swapcontext(&Running->Context, &Scheduler);
}

#define ASYNC_COPY(Cache, Bytes)                                               \
  void nvvm_cp_async_##Cache##_shared_global_##Bytes(void *To, void *From) {   \
    startCopy(To, From, Bytes);                                                \
  }
ASYNC_COPY(ca, 4)
ASYNC_COPY(ca, 8)
ASYNC_COPY(ca, 16)
ASYNC_COPY(cg, 16)

void nvvm_cp_async_commit_group() {
  Running->Groups.emplace_back().swap(Running->Uncommitted);
}

void nvvm_cp_async_wait_group(unsigned Pending) {
  for (; Running->Groups.size() > Pending; Running->Groups.pop_front())
    for (const Copy &C : Running->Groups.front())
      std::memcpy(C.To, C.From, C.Bytes);
}

void nvvm_cp_async_wait_all() {
  nvvm_cp_async_commit_group();
  nvvm_cp_async_wait_group(0);
}
}

// The driver's functions. cuda.h gives them their names and C linkage.

CUresult cuInit(unsigned) {
  if (const char *Result = std::getenv("STANDIN_INIT"))
    return static_cast<CUresult>(std::strtol(Result, nullptr, 10));
  Initialized = true;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult, const char **Name) {
  *Name = nullptr;
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGet(CUdevice *Device, int Ordinal) {
  *Device = Ordinal;
  return Initialized ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuDeviceGetName(char *Name, int Size, CUdevice) {
  std::snprintf(Name, Size, "Stand-in on the CPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *Value, CUdevice_attribute Which, CUdevice) {
  if (Which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
    *Value = 9;
  else if (Which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
    *Value = 0;
  else
    return CUDA_ERROR_INVALID_VALUE;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *Context, CUdevice) {
  *Context = &Primary;
  return Initialized ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuCtxSetCurrent(CUcontext Context) {
  HasContext = Context == &Primary;
  return CUDA_SUCCESS;
}

static CUresult status() {
  return HasContext ? Fault : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxSetLimit(CUlimit, size_t) { return status(); }
CUresult cuStreamSynchronize(CUstream) { return status(); }
CUresult cuEventSynchronize(CUevent) { return status(); }

CUresult cuMemAlloc(CUdeviceptr *Address, size_t Bytes) {
  void *Memory;
  if (posix_memalign(&Memory, 256, Bytes))
    return CUDA_ERROR_OUT_OF_MEMORY;
  *Address = (CUdeviceptr)Memory;
  Allocations[*Address] = Bytes;
  NewestMiddle = static_cast<char *>(Memory) + Bytes / 2;
  return status();
}

static CUresult transfer(void *To, const void *From, size_t Bytes) {
  if (!To || !From)
    return CUDA_ERROR_INVALID_VALUE;
  std::memcpy(To, From, Bytes);
  return status();
}

CUresult cuMemcpyHtoD(CUdeviceptr To, const void *From, size_t Bytes) {
  return transfer(toHost(To, Bytes), From, Bytes);
}

CUresult cuMemcpyDtoH(void *To, CUdeviceptr From, size_t Bytes) {
  return transfer(To, toHost(From, Bytes), Bytes);
}

CUresult cuModuleLoad(CUmodule *Module, const char *Path) {
  std::string Library = Path;
  Library.erase(0, Library.rfind('/') + 1);
  Library.replace(Library.rfind(".ptx"), 4, ".so");
  void *Handle = dlopen(Library.c_str(), RTLD_NOW);
  if (!Handle) {
    std::fprintf(stderr, "%s\n", dlerror());
    return CUDA_ERROR_INVALID_PTX;
  }
  const char *Victim = std::getenv("STANDIN_CORRUPT");
  *Module = new CUmod_st{{(void (*)(void **))dlsym(Handle, "standin_entry"),
                          Victim && std::strstr(Path, Victim)}};
  return status();
}

CUresult cuModuleGetFunction(CUfunction *Function, CUmodule Module,
                             const char *Name) {
  *Function = &Module->Kernel;
  return std::strcmp(Name, "compute") == 0 ? status() : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction Function, unsigned GridX, unsigned GridY,
                        unsigned GridZ, unsigned X, unsigned Y, unsigned Z,
                        unsigned SharedBytes, CUstream, void **Parameters,
                        void **Extra) {
  if (!GridX || !GridY || !GridZ || GridY > 65535 || GridZ > 65535 || !X ||
      !Y || !Z || Z > 64 || X * Y * Z > 1024 || SharedBytes || Extra)
    return CUDA_ERROR_INVALID_VALUE;
  CUresult Before = status();
  Kernel = Function;
  Arguments = Parameters;
  GroupSize[0] = X, GroupSize[1] = Y, GroupSize[2] = Z;
  static std::vector<Thread> Threads;
  Threads.resize(X * Y * Z);
  for (GroupId[2] = 0; GroupId[2] < GridZ; ++GroupId[2])
    for (GroupId[1] = 0; GroupId[1] < GridY; ++GroupId[1])
      for (GroupId[0] = 0; GroupId[0] < GridX; ++GroupId[0])
        runWorkgroup(Threads);
  if (Function->Corrupts)
    *NewestMiddle ^= 1;
  return Before;
}

CUresult cuEventCreate(CUevent *Event, unsigned) {
  *Event = new CUevent_st;
  return status();
}

CUresult cuEventRecord(CUevent Event, CUstream) {
  Event->Time = std::chrono::steady_clock::now();
  return status();
}

CUresult cuEventElapsedTime(float *Milliseconds, CUevent Start, CUevent Stop) {
  using Duration = std::chrono::duration<float, std::milli>;
  *Milliseconds = Duration(Stop->Time - Start->Time).count();
  return status();
}
