#include "routines.h"

#pragma omp begin declare target
int weights[WEIGHTS] = {3, 1, 4, 1, 5, 9, 2, 6};
int calls;

int weigh(int i) {
#pragma omp atomic
  ++calls;
  return i * weights[i % WEIGHTS];
}

struct pair split(int value) { return (struct pair){value % 16, value / 16}; }

void add_squares(int *values, int count, int offset) {
#pragma omp parallel for
  for (int i = 0; i < count; ++i)
    values[i] += (i * i) + offset;
}
#pragma omp end declare target
