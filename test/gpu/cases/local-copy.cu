// The kernel copies its parameter to a local and only reads that; gpufix reads
// the parameter. Lanes read different entries, which is the parameter bank's
// worst case.
//
// STOCK: frame={{[1-9]}}
// GPUFIX: frame=0

#include "../harness/case.h"

struct Table {
  Word Entries[48];
};

#ifdef __CUDA__
KERNEL void compute(Table T, const Word *In, Word *Out, Word Count) {
  Table Local = T;
  if (Word I = globalX(); I < Count)
    Out[I] = mix(In[I], Local.Entries[In[I] % 48]);
}
#endif

void prepareCase() {
  Word Count = problemSize(16'000'003, 1003);
  Table T;
  for (Word &Entry : T.Entries)
    Entry = randomWord();
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, T, In, Out, Count);
  for (Word I = 0; I < Count; ++I)
    Out[I] = mix(In[I], T.Entries[In[I] % 48]);
}
