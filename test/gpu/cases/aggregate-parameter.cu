// The parameter is an aggregate value, which a front end must store to a slot
// before a helper can index it; gpufix passes the parameter's address.
//
// STOCK: frame={{[1-9]}}
// GPUFIX: frame=0

#include "../harness/case.h"

/* LLVM IR
%Table = type { i32, [32 x i32] }

define internal i32 @factor(ptr %table, i32 %key) noinline {
  %address = getelementptr %Table, ptr %table, i32 0, i32 1, i32 %key
  %factor = load i32, ptr %address
  ret i32 %factor
}

define ptx_kernel void @compute(%Table %table, ptr %in, ptr %out, i32 %count) {
entry:
  %slot = alloca %Table
  store %Table %table, ptr %slot
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %group, 256
  %i = add i32 %first, %thread
  %inside = icmp ult i32 %i, %count
  br i1 %inside, label %work, label %done

work:
  %source = getelementptr i32, ptr %in, i32 %i
  %x = load i32, ptr %source
  %key = and i32 %group, 31
  %factor = call i32 @factor(ptr %slot, i32 %key)
  %bias = load i32, ptr %slot
  %product = mul i32 %x, %factor
  %y = add i32 %product, %bias
  %result = getelementptr i32, ptr %out, i32 %i
  store i32 %y, ptr %result
  br label %done

done:
  ret void
}
*/

struct Table {
  Word Bias;
  Word Factors[32];
};

void prepareCase() {
  Word Count = problemSize(16'000'003, 10'003);
  Table T;
  T.Bias = randomWord();
  for (Word &Factor : T.Factors)
    Factor = randomWord();
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, T, In, Out, Count);
  for (Word I = 0; I < Count; ++I)
    Out[I] = In[I] * T.Factors[I / 256 % 32] + T.Bias;
}
