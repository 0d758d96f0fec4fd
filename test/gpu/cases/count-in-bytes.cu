// An alloca's count is the size of 64 words in bytes, so the slot is four times
// too large. Each thread fills all 64, and then follows a chain through them.
//
// STOCK: frame=1024
// GPUFIX: frame=256

#include "../harness/case.h"

/* LLVM IR
define ptx_kernel void @compute(ptr %in, ptr %out, i32 %count) {
entry:
  %slot = alloca i32, i64 ptrtoint (ptr getelementptr (i32, ptr null, i32 64) to i64)
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %group, 256
  %i = add i32 %first, %thread
  %inside = icmp ult i32 %i, %count
  br i1 %inside, label %start, label %done

start:
  %source = getelementptr i32, ptr %in, i32 %i
  %seed = load i32, ptr %source
  br label %fill

fill:
  %j = phi i32 [ 0, %start ], [ %j.next, %fill ]
  %x = phi i32 [ %seed, %start ], [ %x.next, %fill ]
  %cell = getelementptr i32, ptr %slot, i32 %j
  store i32 %x, ptr %cell
  %scaled = mul i32 %x, 1664525
  %x.next = add i32 %scaled, 1013904223
  %j.next = add i32 %j, 1
  %filled = icmp eq i32 %j.next, 64
  br i1 %filled, label %follow, label %fill

follow:
  %step = phi i32 [ 0, %fill ], [ %step.next, %follow ]
  %sum = phi i32 [ %seed, %fill ], [ %sum.next, %follow ]
  %key = lshr i32 %sum, 26
  %link = getelementptr i32, ptr %slot, i32 %key
  %value = load i32, ptr %link
  %sum.next = add i32 %sum, %value
  %step.next = add i32 %step, 1
  %followed = icmp eq i32 %step.next, 8
  br i1 %followed, label %finish, label %follow

finish:
  %result = getelementptr i32, ptr %out, i32 %i
  store i32 %sum.next, ptr %result
  br label %done

done:
  ret void
}
*/

void prepareCase() {
  Word Count = problemSize(4'000'003, 1003);
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, In, Out, Count);
  for (Word I = 0; I < Count; ++I) {
    Word Cells[64] = {In[I]};
    for (Word J = 1; J < 64; ++J)
      Cells[J] = Cells[J - 1] * 1664525 + 1013904223;
    Word Sum = In[I];
    for (Word Step = 0; Step < 8; ++Step)
      Sum += Cells[Sum >> 26];
    Out[I] = Sum;
  }
}
