// Every trip takes a slot of 1 to 16 words. Stock LLVM grows the stack each
// time; gpufix uses one fixed slot of the largest size.
//
// STOCK: alloca.u64
// GPUFIX-NOT: alloca.u64
// GPUFIX: frame=64

#include "../harness/case.h"

#ifdef __CUDA__
KERNEL void compute(const Word *In, Word *Out, Word Count, Word Trips) {
  Word I = globalX();
  if (I >= Count)
    return;
  Word Hash = In[I];
  for (Word Trip = 0; Trip < Trips; ++Trip) {
    Word Length = (groupX() + Trip) % 16 + 1;
    auto *Slot = static_cast<Word *>(__builtin_alloca(Length * sizeof(Word)));
    for (Word J = 0; J < Length; ++J)
      Slot[J] = mix(Hash, J);
    Hash += Slot[Hash % Length];
  }
  Out[I] = Hash;
}
#endif

void prepareCase() {
  Word Count = problemSize(4'000'003, 1003), Trips = 13;
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, In, Out, Count, Trips);
  for (Word I = 0; I < Count; ++I) {
    Word Hash = In[I];
    for (Word Trip = 0; Trip < Trips; ++Trip)
      Hash += mix(Hash, Hash % ((I / 256 + Trip) % 16 + 1));
    Out[I] = Hash;
  }
}
