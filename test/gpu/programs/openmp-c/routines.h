#pragma once

enum { WEIGHTS = 8 };

struct pair {
  int low, high;
};

#pragma omp begin declare target
extern int weights[WEIGHTS];
extern int calls;

/// Counts itself in `calls`.
int weigh(int i);
struct pair split(int value);
/// Has a parallel loop of its own.
void add_squares(int *values, int count, int offset);
#pragma omp end declare target
