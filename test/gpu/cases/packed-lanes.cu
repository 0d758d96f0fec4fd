// Every video instruction that gpufix turns into integer arithmetic, against
// the same operation lane by lane. Stock LLVM compiles the latter, since the
// stand-in driver cannot run the instructions.
//
// STOCK: .entry compute
// GPUFIX: .entry compute
// GPUFIX-NOT: inline asm

#include "../harness/case.h"

// X and Y are one lane of each operand, and the lane holds Lowest to Highest.
#define OPERATIONS(DO, N, T)                                                   \
  DO("vadd" N T T T, X + Y)                                                    \
  DO("vadd" N T T T ".sat", clamp(X + Y, Lowest, Highest))                     \
  DO("vsub" N T T T, X - Y)                                                    \
  DO("vsub" N T T T ".sat", clamp(X - Y, Lowest, Highest))                     \
  DO("vavrg" N T T T, (X + Y + (X + Y >= 0)) >> 1)                             \
  DO("vmin" N T T T, X < Y ? X : Y)                                            \
  DO("vmax" N T T T, X < Y ? Y : X)                                            \
  DO("vset" N T T ".eq", X == Y)                                               \
  DO("vset" N T T ".ne", X != Y)                                               \
  DO("vset" N T T ".lt", X < Y)                                                \
  DO("vset" N T T ".le", X <= Y)                                               \
  DO("vset" N T T ".gt", X > Y)                                                \
  DO("vset" N T T ".ge", X >= Y)
#define DISTANCES(DO, N, T)                                                    \
  DO("vabsdiff" N T T T, distance(X, Y))                                       \
  DO("vabsdiff" N T T T ".sat", clamp(distance(X, Y), Lowest, Highest))

constexpr int clamp(int X, int Lowest, int Highest) {
  return X < Lowest ? Lowest : X > Highest ? Highest : X;
}
constexpr int distance(int X, int Y) { return X < Y ? Y - X : X - Y; }

#define EACH_LANE(STEP)                                                        \
  for (int Shift = 0; Shift < 32; Shift += Bits) {                             \
    int X = (((A >> Shift) - Lowest) & Mask) + Lowest;                         \
    int Y = (((B >> Shift) - Lowest) & Mask) + Lowest;                         \
    Result += (STEP);                                                          \
  }

#if defined(__CUDA__) && defined(WITH_GPUFIX)
#define RUN(NAME, ...)                                                         \
  asm(NAME " %0,%1,%2,%3;" : "=r"(Result) : "r"(A), "r"(B), "r"(Hash));        \
  Hash = mix(Hash, Result);
#define TOTAL(NAME) RUN(NAME)
#define FUNCTION DEVICE
#else
#define RUN(NAME, LANE)                                                        \
  Result = 0;                                                                  \
  EACH_LANE((Word(LANE) & Mask) << Shift)                                      \
  Hash = mix(Hash, Result);
#define TOTAL(NAME)                                                            \
  Result = Hash;                                                               \
  EACH_LANE(distance(X, Y))                                                    \
  Hash = mix(Hash, Result);
#define FUNCTION constexpr
#endif

#define LANES(BITS, LOWEST)                                                    \
  [[maybe_unused]] constexpr int Bits = (BITS), Mask = (1 << Bits) - 1,        \
                                 Lowest = (LOWEST), Highest = Lowest + Mask;
#define ALL(N, T)                                                              \
  OPERATIONS(RUN, N, T) DISTANCES(RUN, N, T) TOTAL("vabsdiff" N T T T ".add")

/// Moves each byte next to 0, 128 or 256.
FUNCTION Word toEdges(Word X) {
  return (X & 0x81818181) | (X & 0x02020202) * 63;
}

FUNCTION Word hashAll(Word A, Word B, bool AtEdges) {
  A = AtEdges ? toEdges(A) : A;
  B = AtEdges ? toEdges(B) : B;
  Word Hash = 1, Result = 0;
  {
    LANES(8, 0) OPERATIONS(RUN, "4", ".u32")
  }
  {
    LANES(8, -128) ALL("4", ".s32")
  }
  {
    LANES(16, 0) ALL("2", ".u32")
  }
  {
    LANES(16, -32768) ALL("2", ".s32")
  }
  return Hash;
}

#ifdef __CUDA__
KERNEL void compute(const Word *In, Word *Out, Word Count) {
  if (Word I = globalX(); I < Count)
    Out[I] = hashAll(In[I], In[Count + I], I % 2);
}
#else
void prepareCase() {
  Word Count = problemSize(2'000'003, 20'003);
  Buffer In = randomBuffer(2 * Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, In, Out, Count);
  for (Word I = 0; I < Count; ++I)
    Out[I] = hashAll(In[I], In[Count + I], I % 2);
}
#endif
