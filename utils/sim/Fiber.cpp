//===- Fiber.cpp - A stack that can be left and resumed -------------------===//
//
// swapcontext makes a system call on each switch, to save the signal mask. On
// x86-64 a switch is a few pushes and pops instead.
//
//===----------------------------------------------------------------------===//

#include "Fiber.h"
#include "llvm/Support/Compiler.h"
#include "llvm/Support/ErrorHandling.h"
#include <algorithm>
#include <cstdint>
#include <sys/mman.h>
#if LLVM_ADDRESS_SANITIZER_BUILD
#include <sanitizer/common_interface_defs.h>
#endif

using namespace gpufix::sim;

static constexpr size_t GuardBytes = 64 << 10;

static Fiber *Resumed;
static const void *MainStack;
static size_t MainStackBytes;

#ifdef __x86_64__
__attribute__((naked, noinline)) static void switchStacks(void ** /*Save*/,
                                                          void ** /*Load*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
      "mov %rsp, (%rdi); mov (%rsi), %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}
#else
static void switchStacks(ucontext_t *Save, ucontext_t *Load) {
  swapcontext(Save, Load);
}
#endif

#if LLVM_ADDRESS_SANITIZER_BUILD
static constexpr auto BeforeSwitch = __sanitizer_start_switch_fiber;
static constexpr auto AfterSwitch = __sanitizer_finish_switch_fiber;
#else
static constexpr auto BeforeSwitch = [](void **, const void *, size_t) {};
static constexpr auto AfterSwitch = [](void *, const void **, size_t *) {};
#endif

Fiber::Fiber() {
  void *Mapping = mmap(nullptr, StackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Mapping == MAP_FAILED || mprotect(Mapping, GuardBytes, PROT_NONE))
    llvm::report_fatal_error("no memory for the threads' stacks",
                             /*gen_crash_diag=*/false);
  Stack = static_cast<char *>(Mapping);
}

Fiber::~Fiber() {
  __asan_unpoison_memory_region(Stack, StackBytes);
  munmap(Stack, StackBytes);
}

void Fiber::start() {
  AfterSwitch(Resumed->FakeStack, &MainStack, &MainStackBytes);
  Resumed->Entry();
  llvm_unreachable("a fiber's entry returned");
}

void Fiber::restart(void (*NewEntry)()) {
  Entry = NewEntry;
#ifdef __x86_64__
  // Dropped frames leave their red zones behind.
  if (Inside) {
    [[maybe_unused]] size_t Used =
        Stack + StackBytes - static_cast<char *>(Inside);
    __asan_unpoison_memory_region(Inside, Used);
  }
  // Stagger the tops, or all the stacks would compete for the same cache sets.
  size_t Stagger = reinterpret_cast<uintptr_t>(Stack) / StackBytes % 61 * 1088;
  // Six registers, the address to return to, and a null caller.
  auto *Frame = reinterpret_cast<uintptr_t *>(Stack + StackBytes - Stagger) - 8;
  std::fill_n(Frame, 8, 0);
  Frame[6] = reinterpret_cast<uintptr_t>(&start);
  Inside = Frame;
#else
  getcontext(&Inside);
  Inside.uc_stack.ss_sp = Stack;
  Inside.uc_stack.ss_size = StackBytes;
  Inside.uc_link = nullptr;
  makecontext(&Inside, start, 0);
#endif
}

void Fiber::resume() {
  Resumed = this;
  void *MainFakeStack = nullptr;
  BeforeSwitch(&MainFakeStack, Stack, StackBytes);
  switchStacks(&Outside, &Inside);
  AfterSwitch(MainFakeStack, nullptr, nullptr);
}

void Fiber::suspend() {
  BeforeSwitch(&FakeStack, MainStack, MainStackBytes);
  switchStacks(&Inside, &Outside);
  AfterSwitch(FakeStack, &MainStack, &MainStackBytes);
}

bool Fiber::isHalfFull() const {
  return static_cast<char *>(__builtin_frame_address(0)) <
         Stack + StackBytes / 2;
}
