// Each thread copies one aligned struct of 256 bytes from a random place.

#include "case.h"

constexpr Word RecordWords = 64;

#ifdef DEVICE_CODE
struct alignas(16) Record {
  Word Fields[RecordWords];
};

KERNEL void compute(const Record *__restrict__ In, const Word *Keys,
                    Record *__restrict__ Out, Word Count) {
  if (Word I = globalX(); I < Count)
    Out[I] = In[Keys[I] % Count];
}
#endif

void prepareCase() {
  Word Count = problemSize(500'009, 307);
  Buffer In = randomBuffer(Count * RecordWords), Keys = randomBuffer(Count);
  Buffer Out = randomBuffer(Count * RecordWords);
  setLaunch({divideUp(Count, 256)}, {256}, In, Keys, Out, Count);
  for (Word I = 0; I < Count; ++I)
    for (Word J = 0; J < RecordWords; ++J)
      Out[I * RecordWords + J] = In[Keys[I] % Count * RecordWords + J];
}
