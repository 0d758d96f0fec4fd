// Each workgroup adds up its words in variables of the module's own. The sums
// are exact, so their order does not matter. ../amd.test has the rewrite.
//
// STOCK: {{(atom|red).*}}.add.f64
// GPUFIX: {{(atom|red).*}}.add.f64

#include "../harness/case.h"

constexpr Word Threads = 128, MaxGroups = 20'000;

#ifdef DEVICE_CODE
__attribute__((device)) float Narrow[MaxGroups];
__attribute__((device)) double Wide[MaxGroups];

template <typename T> DEVICE T addUp(T &Sum, Word Mine) {
  constexpr int Order = __ATOMIC_RELAXED, Scope = __MEMORY_SCOPE_DEVICE;
  T Value = 0;
  if (threadX() == 0)
    __scoped_atomic_store(&Sum, &Value, Order, Scope);
  __syncthreads();
  __scoped_atomic_fetch_add(&Sum, T(Mine), Order, Scope);
  __syncthreads();
  __scoped_atomic_load(&Sum, &Value, Order, Scope);
  return Value;
}

KERNEL void compute(const Word *In, Word *Out) {
  Word Mine = In[globalX()];
  Word Low = addUp(Narrow[groupX()], Mine % 256);
  Out[globalX()] = mix(Low, addUp(Wide[groupX()], Mine / 256));
}
#endif

void prepareCase() {
  Word Groups = problemSize(MaxGroups, 3);
  Buffer In = randomBuffer(Groups * Threads);
  Buffer Out = randomBuffer(Groups * Threads);
  setLaunch({Groups}, {Threads}, In, Out);
  for (Word First = 0; First < Groups * Threads; First += Threads) {
    Word Low = 0, High = 0;
    for (Word I = First; I < First + Threads; ++I)
      Low += In[I] % 256, High += In[I] / 256;
    for (Word I = First; I < First + Threads; ++I)
      Out[I] = mix(Low, High);
  }
}
