// Only some threads set Kept, and they do so on every trip. gpufix does not
// carry it round the loop, so the 12345 is in a select.
//
// STOCK: mov.{{.}}32 {{.*}}, 12345;
// GPUFIX: selp.b32 {{.*}}12345

#include "../harness/case.h"

constexpr Word hashRun(const Word *Run, Word Thread) {
  Word Hash = 0, Kept = 12345;
#pragma nounroll
  for (Word I = 0; I < 9; ++I) {
    Word Item = Run[I];
    Kept = Thread % 4 == 1 ? Item : Kept;
    Kept = Thread % 8 == 2 ? Hash : Kept;
    Hash = mix(Hash + Item, Kept);
  }
  return Hash;
}

#ifdef __CUDA__
KERNEL void compute(const Word *In, Word *Out, Word Count) {
  if (Word I = globalX(); I < Count)
    Out[I] = hashRun(In + I, I);
}
#endif

void prepareCase() {
  Word Count = problemSize(2'000'003, 203);
  Buffer In = randomBuffer(Count + 9), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, In, Out, Count);
  for (Word I = 0; I < Count; ++I)
    Out[I] = hashRun(&In[I], I);
}
