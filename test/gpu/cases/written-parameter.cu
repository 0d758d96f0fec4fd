// A helper writes to the parameter, so every thread must keep its own copy, and
// no thread may see another's write.
//
// STOCK: frame={{[1-9]}}
// GPUFIX-NOT: cvta.param
// GPUFIX: frame={{[1-9]}}

#include "../harness/case.h"

struct State {
  Word Cells[16];
};

#ifdef __CUDA__
NOINLINE void deposit(State &S, Word Key) { S.Cells[Key % 16] += Key; }

KERNEL void compute(State S, const Word *In, Word *Out, Word Count) {
  Word I = globalX();
  if (I >= Count)
    return;
  deposit(S, In[I]);
  Word Hash = 0;
  for (Word Cell : S.Cells)
    Hash = mix(Hash, Cell);
  Out[I] = Hash;
}
#endif

void prepareCase() {
  Word Count = problemSize(16'000'003, 1003);
  State S;
  for (Word &Cell : S.Cells)
    Cell = randomWord();
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, S, In, Out, Count);
  for (Word I = 0; I < Count; ++I) {
    Word Hash = 0;
    for (Word J = 0; J < 16; ++J)
      Hash = mix(Hash, S.Cells[J] + (J == In[I] % 16 ? In[I] : 0));
    Out[I] = Hash;
  }
}
