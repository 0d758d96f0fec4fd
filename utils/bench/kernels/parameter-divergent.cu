// As parameter-table.cu, but each lane looks up a key of its own.

#include "case.h"

struct Table {
  Word Entries[64];
};

#ifdef DEVICE_CODE
DEVICE Word lookUp(Table T, Word Key) {
  return mix(T.Entries[Key % 64], T.Entries[Key / 64 % 64]);
}

KERNEL void compute(Table T, const Word *In, Word *Out, Word Count) {
  Word I = globalX();
  if (I < Count)
    Out[I] = lookUp(T, In[I]);
}
#endif

void prepareCase() {
  Word Count = problemSize(16'000'003, 1003);
  Table T;
  for (Word &Entry : T.Entries)
    Entry = randomWord();
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, T, In, Out, Count);
  for (Word I = 0; I < Count; ++I) {
    Word Key = In[I];
    Out[I] = mix(T.Entries[Key % 64], T.Entries[Key / 64 % 64]);
  }
}
