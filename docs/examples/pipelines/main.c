#include "scaling.h"
#include <stdio.h>

int main(void) {
  double Values[100];
#pragma omp target teams distribute parallel for map(from : Values)
  for (int I = 0; I < 100; ++I)
    Values[I] = Factor + scaledSine(I + 1);
  printf("%.3f\n", Values[0]);
}
