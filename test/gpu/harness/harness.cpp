// Checks and times the variants of the case that it is linked with. run.py
// starts one process for each case, since a kernel's fault ends its context.
//
// On success it prints each one's median in microseconds, if it timed them.

#include "case.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <dlfcn.h>
#include <random>
#include <string>
#include <vector>

namespace {

/// Words on each side of a buffer that must not change. It keeps the alignment
/// of 256 bytes that the driver gives.
constexpr Word Guard = 1024;
/// The driver sizes the stack for fixed frames, but not for run-time allocas.
constexpr size_t StackBytes = 4096;
constexpr int WarmUps = 10, Samples = 21, LaunchesPerSample = 10;

struct Allocation {
  CUdeviceptr Device = 0;
  std::vector<Word> Initial, Expected;
};

struct Variant {
  std::string Name;
  CUfunction Kernel = nullptr;
  std::vector<float> Microseconds;
};

bool UseSmall;
std::mt19937_64 Random; // NOLINT(bugprone-*): main seeds it.
std::vector<Allocation> Allocations;
std::vector<std::vector<char>> Arguments;
Shape LaunchGrid, LaunchWorkgroup;
/// What a failure is about.
const char *Subject = "setup";

} // namespace

[[noreturn]] static void fail(const std::string &Message) {
  std::fprintf(stderr, "%s: %s\n", Subject, Message.c_str());
  std::exit(1);
}

static void *findInDriver(const char *Symbol) {
  static void *Driver = dlopen("libcuda.so.1", RTLD_NOW);
  void *Address = Driver ? dlsym(Driver, Symbol) : nullptr;
  if (!Address)
    fail(std::string("the driver has no ") + Symbol);
  return Address;
}

// Names pass through cuda.h's macros, which add suffixes such as _v2.
#define QUOTE(Name) #Name
#define DRIVER(Name)                                                           \
  [] {                                                                         \
    static void *Address = findInDriver(QUOTE(Name));                          \
    return reinterpret_cast<decltype(&(Name))>(Address);                       \
  }()
#define CALL(Name, ...) require(DRIVER(Name)(__VA_ARGS__), #Name)

static void require(CUresult Result, const char *Call) {
  if (Result == CUDA_SUCCESS)
    return;
  const char *Name = nullptr;
  DRIVER(cuGetErrorName)(Result, &Name);
  fail(std::string(Call) + " gave " + (Name ? Name : std::to_string(Result)));
}

Word problemSize(Word Full, Word Small) { return UseSmall ? Small : Full; }

Word randomWord() { return static_cast<Word>(Random()); }

Buffer randomBuffer(Word Words) {
  Allocation &New = Allocations.emplace_back();
  New.Initial.resize(size_t{Words} + 2 * Guard);
  std::generate(New.Initial.begin(), New.Initial.end(), randomWord);
  New.Expected = New.Initial;
  CALL(cuMemAlloc, &New.Device, New.Initial.size() * sizeof(Word));
  return {New.Device + Guard * sizeof(Word), New.Expected.data() + Guard};
}

void setShape(Shape Grid, Shape Workgroup) {
  LaunchGrid = Grid;
  LaunchWorkgroup = Workgroup;
}

void addArgument(const void *Bytes, Word Size) {
  const char *First = static_cast<const char *>(Bytes);
  Arguments.emplace_back(First, First + Size);
}

static void openDevice() {
  CUdevice Device;
  CUcontext Context;
  CALL(cuInit, 0);
  CALL(cuDeviceGet, &Device, 0);
  CALL(cuDevicePrimaryCtxRetain, &Context, Device);
  CALL(cuCtxSetCurrent, Context);
  CALL(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, StackBytes);
}

/// The driver would read past an argument that is too small.
static void checkArguments(const std::string &ParameterSizes) {
  std::string Sizes;
  for (const std::vector<char> &Argument : Arguments)
    Sizes += (Sizes.empty() ? "" : ",") + std::to_string(Argument.size());
  if (Sizes != ParameterSizes)
    fail("setLaunch passes arguments of " + Sizes +
         " bytes, but the kernel takes " + ParameterSizes);
}

static void launch(const Variant &V, int Times) {
  std::vector<void *> Pointers;
  Pointers.reserve(Arguments.size());
  for (std::vector<char> &Argument : Arguments)
    Pointers.push_back(Argument.data());
  for (int I = 0; I < Times; ++I)
    CALL(cuLaunchKernel, V.Kernel, LaunchGrid.X, LaunchGrid.Y, LaunchGrid.Z,
         LaunchWorkgroup.X, LaunchWorkgroup.Y, LaunchWorkgroup.Z, 0, nullptr,
         Pointers.data(), nullptr);
}

/// Launches once on fresh data, and compares every buffer with its guards.
static void checkResults(const Variant &V) {
  Subject = V.Name.c_str();
  for (const Allocation &A : Allocations)
    CALL(cuMemcpyHtoD, A.Device, A.Initial.data(),
         A.Initial.size() * sizeof(Word));
  launch(V, 1);
  CALL(cuStreamSynchronize, nullptr);
  for (const Allocation &A : Allocations) {
    std::vector<Word> Actual(A.Expected.size());
    CALL(cuMemcpyDtoH, Actual.data(), A.Device, Actual.size() * sizeof(Word));
    auto [Got, Wanted] =
        std::mismatch(Actual.begin(), Actual.end(), A.Expected.begin());
    if (Got != Actual.end())
      fail("word " + std::to_string(Got - Actual.begin() - Guard) +
           " of buffer " + std::to_string(&A - Allocations.data()) + " is " +
           std::to_string(*Got) + ", not " + std::to_string(*Wanted));
  }
}

/// The variants take turns, and turns at going first, so that a drifting clock
/// favours none.
static void measure(std::vector<Variant> &Variants) {
  CUevent Start, Stop;
  CALL(cuEventCreate, &Start, CU_EVENT_DEFAULT);
  CALL(cuEventCreate, &Stop, CU_EVENT_DEFAULT);
  for (int Round = 0; Round < WarmUps + Samples; ++Round) {
    for (size_t Turn = 0; Turn < Variants.size(); ++Turn) {
      Variant &V = Variants[(Round + Turn) % Variants.size()];
      Subject = V.Name.c_str();
      // The device is busy with this launch while the timed ones are queued.
      launch(V, 1);
      CALL(cuEventRecord, Start, nullptr);
      launch(V, LaunchesPerSample);
      CALL(cuEventRecord, Stop, nullptr);
      CALL(cuEventSynchronize, Stop);
      float Milliseconds;
      CALL(cuEventElapsedTime, &Milliseconds, Start, Stop);
      if (Round >= WarmUps)
        V.Microseconds.push_back(Milliseconds * 1000 / LaunchesPerSample);
    }
  }
}

static float median(std::vector<float> Values) {
  std::sort(Values.begin(), Values.end());
  return Values[Values.size() / 2];
}

int main(int Count, char **Words) {
  constexpr int FirstVariant = 5;
  if (Count < FirstVariant + 2)
    fail("expected PARAMETER-SIZES SEED small|full check|time (NAME PTX)...");
  Random.seed(std::strtoull(Words[2], nullptr, 10));
  UseSmall = std::string(Words[3]) == "small";

  openDevice();
  prepareCase();
  checkArguments(Words[1]);
  bool Writes = false;
  for (const Allocation &A : Allocations)
    Writes |= A.Initial != A.Expected;
  if (!Writes)
    fail("the reference writes nothing");

  std::vector<Variant> Variants;
  for (int I = FirstVariant; I + 1 < Count; I += 2) {
    Variant &V = Variants.emplace_back();
    V.Name = Words[I];
    Subject = V.Name.c_str();
    CUmodule Module;
    CALL(cuModuleLoad, &Module, Words[I + 1]);
    CALL(cuModuleGetFunction, &V.Kernel, Module, "compute");
    checkResults(V);
  }
  if (std::string(Words[4]) == "time") {
    measure(Variants);
    // A race may show only at full clock speed.
    for (const Variant &V : Variants)
      checkResults(V);
    for (const Variant &V : Variants)
      std::printf("%f\n", median(V.Microseconds));
  }
  return 0;
}
