// Each thread reads nine words of a shared tile, from a base that is negative
// in the first threads. gpufix lets the reads share one address.
//
// STOCK-NOT: ld.shared{{.*}}+144]
// GPUFIX: ld.shared{{.*}}+144]

#include "../harness/case.h"

constexpr Word Threads = 128, Taps = 9, Step = 4, Tile = 2 * Threads;

#ifdef __CUDA__
KERNEL void compute(const Word *In, Word *Out, Word Shift) {
  SHARED Word Words[Tile];
  Word Thread = globalX() % Threads;
  Words[Thread] = In[globalX()];
  Words[Thread + Threads] = ~In[globalX()];
  __syncthreads();
  Word Base = Thread - Shift, Hash = 0;
#pragma unroll
  for (Word Tap = 1; Tap <= Taps; ++Tap)
    Hash = mix(Hash, Words[Base + Tap * Step]);
  Out[globalX()] = Hash;
}
#endif

void prepareCase() {
  Word Groups = problemSize(100'000, 3), Count = Groups * Threads, Shift = 3;
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({Groups}, {Threads}, In, Out, Shift);
  for (Word I = 0; I < Count; ++I) {
    Word Thread = I % Threads, Hash = 0;
    for (Word Tap = 1; Tap <= Taps; ++Tap) {
      Word At = Thread - Shift + Tap * Step;
      Word Item = In[I - Thread + At % Threads];
      Hash = mix(Hash, At < Threads ? Item : ~Item);
    }
    Out[I] = Hash;
  }
}
