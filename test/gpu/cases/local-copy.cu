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
  launchWithTable<Table>([](const Table &T, Buffer In, Word I) {
    return mix(In[I], T.Entries[In[I] % 48]);
  });
}
