// The kernel writes a field of its parameter, copies the parameter into a
// larger object, and hands that to a helper. Only the written words are private.
//
// STOCK: frame={{[1-9]}}
// GPUFIX: frame=0

#include "../harness/case.h"

struct Table {
  Word Entries[48];
};

#ifdef __CUDA__
struct Context {
  Word Key;
  Table Copy;
};

NOINLINE Word lookUp(const Context &C) {
  return mix(C.Key, C.Copy.Entries[C.Key % 48]);
}

KERNEL void compute(Table T, const Word *In, Word *Out, Word Count) {
  Word I = globalX();
  if (I >= Count)
    return;
  T.Entries[5] = I;
  const Word *Either = I % 2 ? T.Entries : In;
  Out[I] = mix(lookUp({In[I], T}), Either[I % 47]);
}
#endif

void prepareCase() {
  launchWithTable<Table>([](Table T, Buffer In, Word I) {
    T.Entries[5] = I;
    return mix(mix(In[I], T.Entries[In[I] % 48]),
               I % 2 ? T.Entries[I % 47] : In[I % 47]);
  });
}
