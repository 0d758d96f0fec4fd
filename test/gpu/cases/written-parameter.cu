// A helper writes to the parameter, so every thread must keep its own copy, and
// no thread may see another's write.
//
// STOCK: frame={{[1-9]}}
// GPUFIX-NOT: cvta.param
// GPUFIX: frame={{[1-9]}}

#include "../harness/case.h"

struct State {
  Word Entries[16];
};

#ifdef __CUDA__
NOINLINE void deposit(State &S, Word Key) { S.Entries[Key % 16] += Key; }

KERNEL void compute(State S, const Word *In, Word *Out, Word Count) {
  Word I = globalX();
  if (I >= Count)
    return;
  deposit(S, In[I]);
  Word Hash = 0;
  for (Word Cell : S.Entries)
    Hash = mix(Hash, Cell);
  Out[I] = Hash;
}
#endif

void prepareCase() {
  launchWithTable<State>([](const State &S, Buffer In, Word I) {
    Word Hash = 0;
    for (Word J = 0; J < 16; ++J)
      Hash = mix(Hash, S.Entries[J] + (J == In[I] % 16 ? In[I] : 0));
    return Hash;
  });
}
