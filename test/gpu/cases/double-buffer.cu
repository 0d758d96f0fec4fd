// Each thread copies 16 bytes of the next chunk while the workgroup reads this
// one. Threads read what another warp copied, so a missing wait shows.
//
// STOCK-NOT: cp.async
// STOCK: st.shared
// STOCK-NOT: cp.async
// GPUFIX: cp.async.cg.shared.global {{.*}}, 16;
// GPUFIX: cp.async.wait_group 1;
// GPUFIX: frame=0

#include "../harness/case.h"

constexpr Word Threads = 128;

#ifdef __CUDA__
using Quad = Word __attribute__((ext_vector_type(4)));

KERNEL void compute(const Quad *In, Word *Out, Word Chunks) {
  SHARED Quad Stages[2][Threads];
  Word T = threadX(), Hash = 0;
  const Quad *Mine = In + groupX() * Chunks * Threads + T;
  auto Fetch = [&](Word Chunk) {
#ifdef WITH_GPUFIX
    if (Chunk < Chunks)
      __gpufix_copy_async(&Stages[Chunk % 2][T], Mine + Chunk * Threads, 16,
                          16);
    // An empty last group lets the last trip wait as the others do.
    __gpufix_copy_commit();
#else
    if (Chunk < Chunks)
      Stages[Chunk % 2][T] = Mine[Chunk * Threads];
#endif
  };
  Fetch(0);
  for (Word Chunk = 0; Chunk < Chunks; ++Chunk) {
    Fetch(Chunk + 1);
#ifdef WITH_GPUFIX
    __gpufix_copy_wait(1);
#endif
    __syncthreads();
    Quad Q = Stages[Chunk % 2][Threads - 1 - T];
    Hash = mix(mix(mix(mix(Hash, Q.x), Q.y), Q.z), Q.w);
    __syncthreads();
  }
  Out[globalX()] = Hash;
}
#endif

void prepareCase() {
  Word Groups = problemSize(1031, 3), Chunks = problemSize(127, 5);
  Buffer In = randomBuffer(Groups * Chunks * Threads * 4);
  Buffer Out = randomBuffer(Groups * Threads);
  setLaunch({Groups}, {Threads}, In, Out, Chunks);
  for (Word I = 0; I < Groups * Threads; ++I) {
    Word Group = I / Threads, Partner = Threads - 1 - I % Threads, Hash = 0;
    for (Word Chunk = 0; Chunk < Chunks; ++Chunk) {
      Word First = ((Group * Chunks + Chunk) * Threads + Partner) * 4;
      for (Word J = 0; J < 4; ++J)
        Hash = mix(Hash, In[First + J]);
    }
    Out[I] = Hash;
  }
}
