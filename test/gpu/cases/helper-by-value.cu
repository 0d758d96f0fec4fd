// A helper takes the parameter struct by value. Stock LLVM copies it to every
// thread's stack; gpufix passes the parameter's address.
//
// STOCK: frame={{[1-9]}}
// GPUFIX: frame=0

#include "../harness/case.h"

struct Filter {
  Word Taps[64];
  Word Gain;
};

#ifdef __CUDA__
NOINLINE Word weigh(Filter F, Word Key) { return F.Taps[Key % 64] * F.Gain; }

KERNEL void compute(Filter F, const Word *In, Word *Out, Word Count) {
  if (Word I = globalX(); I < Count)
    Out[I] = mix(In[I], weigh(F, groupX()));
}
#endif

void prepareCase() {
  Word Count = problemSize(16'000'003, 20'003);
  Filter F;
  for (Word &Tap : F.Taps)
    Tap = randomWord();
  F.Gain = randomWord() | 1;
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, F, In, Out, Count);
  for (Word I = 0; I < Count; ++I)
    Out[I] = mix(In[I], F.Taps[I / 256 % 64] * F.Gain);
}
