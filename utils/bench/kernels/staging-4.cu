// A workgroup stages a tile a word at a time, and reads it backwards.

#include "case.h"

constexpr Word Threads = 256, TileWords = 8 * Threads;

#ifdef DEVICE_CODE
KERNEL void compute(const Word *In, Word *Out) {
  SHARED Word Tile[TileWords];
  Word First = groupX() * TileWords;
  for (Word Step = 0; Step < TileWords; Step += Threads)
    Tile[Step + threadX()] = In[First + Step + threadX()];
  __syncthreads();
  Word Hash = 0;
  for (Word Step = 0; Step < TileWords; Step += Threads)
    Hash = mix(Hash, Tile[TileWords - 1 - Step - threadX()]);
  Out[globalX()] = Hash;
}
#endif

void prepareCase() {
  Word Tiles = problemSize(16'001, 3);
  Buffer In = randomBuffer(Tiles * TileWords);
  Buffer Out = randomBuffer(Tiles * Threads);
  setLaunch({Tiles}, {Threads}, In, Out);
  for (Word I = 0; I < Tiles * Threads; ++I) {
    Word Last = (I / Threads + 1) * TileWords - 1 - I % Threads;
    Out[I] = 0;
    for (Word Step = 0; Step < TileWords; Step += Threads)
      Out[I] = mix(Out[I], In[Last - Step]);
  }
}
