// Three stages of words, two of them in flight. The last two groups are empty,
// so AMD's wait has to count at run time; see ../amd.test.
//
// STOCK-NOT: cp.async
// GPUFIX: cp.async.wait_group 2;

#include "../harness/case.h"

constexpr Word Threads = 128, Depth = 3;

#ifdef DEVICE_CODE
#ifdef WITH_GPUFIX
GPUFIX_WORKGROUP_SIZE(128, 1, 1)
#endif
KERNEL void compute(const Word *In, Word *Out, Word Rows) {
  SHARED Word Stages[Depth][Threads];
  Word T = threadX(), Hash = 0;
  In += groupX() * Rows * Threads + T;
  for (Word Row = 0; Row < Rows + Depth - 1; ++Row) {
#ifdef WITH_GPUFIX
    if (Row < Rows)
      __gpufix_copy_async(&Stages[Row % Depth][T], In + Row * Threads, 4, 4);
    __gpufix_copy_commit();
    __gpufix_copy_wait(Depth - 1);
#else
    if (Row < Rows)
      Stages[Row % Depth][T] = In[Row * Threads];
#endif
    __syncthreads();
    if (Row >= Depth - 1)
      Hash = mix(Hash, Stages[(Row + 1) % Depth][T ^ (Threads - 1)]);
    __syncthreads();
  }
  Out[globalX()] = Hash;
}
#endif

void prepareCase() {
  Word Count = Threads * problemSize(1031, 3), Rows = problemSize(255, 7);
  Buffer In = randomBuffer(Count * Rows), Out = randomBuffer(Count);
  setLaunch({Count / Threads}, {Threads}, In, Out, Rows);
  for (Word I = 0; I < Count; ++I) {
    Word Top = (I / Threads * Rows * Threads + I % Threads) ^ (Threads - 1);
    Out[I] = 0;
    for (Word Row = 0; Row < Rows; ++Row)
      Out[I] = mix(Out[I], In[Top + Row * Threads]);
  }
}
