// One field of a parameter is written. The table beside it is only read.

#include "case.h"

struct Filter {
  Word Weights[62];
  Word Taps, State;
};

#ifdef DEVICE_CODE
KERNEL void compute(Filter F, const Word *In, Word *Out, Word Count) {
  Word I = globalX();
  if (I >= Count)
    return;
  F.State ^= In[I];
  for (Word Tap = 0; Tap < F.Taps; ++Tap)
    F.State = mix(F.State, F.Weights[Tap]);
  Out[I] = F.State;
}
#endif

void prepareCase() {
  Word Count = problemSize(16'000'003, 1003);
  Filter F{{}, 5, randomWord()};
  for (Word &Weight : F.Weights)
    Weight = randomWord();
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, F, In, Out, Count);
  for (Word I = 0; I < Count; ++I) {
    Out[I] = F.State ^ In[I];
    for (Word Tap = 0; Tap < F.Taps; ++Tap)
      Out[I] = mix(Out[I], F.Weights[Tap]);
  }
}
