// A functor with state goes by value through the layers of a generic library,
// the last of which keeps its address.

#include "case.h"

struct Polynomial {
  Word Degree;
  Word Coefficients[31];

  constexpr Word operator()(Word X) const {
    Word Sum = 0;
    for (Word I = 0; I <= Degree; ++I)
      Sum = Sum * X + Coefficients[I];
    return Sum;
  }
};

#ifdef DEVICE_CODE
template <typename Op> struct TransformIterator {
  const Word *Base;
  const Op *Apply;
  constexpr Word operator[](Word I) const { return (*Apply)(Base[I]); }
};

template <typename Iterator>
NOINLINE void copyOne(Iterator From, Word *To, Word I) {
  To[I] = From[I];
}

template <typename Op>
DEVICE void transform(const Word *In, Word *Out, Word Count, Op Apply) {
  if (Word I = globalX(); I < Count)
    copyOne(TransformIterator<Op>{In, &Apply}, Out, I);
}

KERNEL void compute(Polynomial P, const Word *In, Word *Out, Word Count) {
  transform(In, Out, Count, P);
}
#endif

void prepareCase() {
  Word Count = problemSize(16'000'003, 1003);
  Polynomial P{6, {}};
  for (Word &Coefficient : P.Coefficients)
    Coefficient = randomWord();
  Buffer In = randomBuffer(Count), Out = randomBuffer(Count);
  setLaunch({divideUp(Count, 256)}, {256}, P, In, Out, Count);
  for (Word I = 0; I < Count; ++I)
    Out[I] = P(In[I]);
}
