//===- Fiber.h - A stack that can be left and resumed ---------------------===//

#pragma once

#include <cstddef>
#ifndef __x86_64__
#include <ucontext.h>
#endif

namespace gpufix::sim {

class Fiber {
public:
  static constexpr size_t StackBytes = 2 << 20;

  Fiber();
  ~Fiber();
  Fiber(const Fiber &) = delete;
  Fiber &operator=(const Fiber &) = delete;

  /// Drops whatever the fiber was doing, without unwinding. The next resume()
  /// calls \p NewEntry, which must not return.
  void restart(void (*NewEntry)());
  /// Runs the fiber until it suspends.
  void resume();
  /// From the fiber: returns to the caller of resume().
  void suspend();
  /// From the fiber: whether half of the stack is in use.
  bool isHalfFull() const;

private:
  static void start();

  char *Stack;
  void (*Entry)() = nullptr;
#ifdef __x86_64__
  void *Inside = nullptr, *Outside = nullptr;
#else
  ucontext_t Inside, Outside;
#endif
  /// AddressSanitizer's record of the fiber's frames.
  void *FakeStack = nullptr;
};

} // namespace gpufix::sim
