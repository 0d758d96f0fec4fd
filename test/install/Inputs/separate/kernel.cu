#include "library/library.h"

extern "C" __global__ void split(char *Text, char **Out) {
  Out[0] = strtok(Text, " ");
  Out[Words] = next_word();
}

#ifndef __CUDA_ARCH__
void launch() { split<<<1, 1>>>(nullptr, nullptr); }
#endif
