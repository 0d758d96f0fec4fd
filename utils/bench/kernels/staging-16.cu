// A workgroup stages a tile 16 bytes at a time, and reads it backwards.

#include "case.h"

constexpr Word Threads = 256, TileQuads = 8 * Threads;

#ifdef DEVICE_CODE
struct alignas(16) Quad {
  Word Words[4];
};

KERNEL void compute(const Quad *In, Word *Out) {
  SHARED Quad Quads[TileQuads];
  Word First = groupX() * TileQuads;
  for (Word Step = 0; Step < TileQuads; Step += Threads)
    Quads[Step + threadX()] = In[First + Step + threadX()];
  __syncthreads();
  Word Hash = 0;
  for (Word Step = 0; Step < TileQuads; Step += Threads)
    for (Word Value : Quads[TileQuads - 1 - Step - threadX()].Words)
      Hash = mix(Hash, Value);
  Out[globalX()] = Hash;
}
#endif

void prepareCase() {
  Word Tiles = problemSize(4001, 3);
  Buffer In = randomBuffer(Tiles * TileQuads * 4);
  Buffer Out = randomBuffer(Tiles * Threads);
  setLaunch({Tiles}, {Threads}, In, Out);
  for (Word I = 0; I < Tiles * Threads; ++I) {
    Word Last = (I / Threads + 1) * TileQuads - 1 - I % Threads;
    Out[I] = 0;
    for (Word Step = 0; Step < TileQuads; Step += Threads)
      for (Word J = 0; J < 4; ++J)
        Out[I] = mix(Out[I], In[(Last - Step) * 4 + J]);
  }
}
