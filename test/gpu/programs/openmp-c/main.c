// Target regions in both of OpenMP's modes, with routines and variables from
// another file.

#include "routines.h"
#include <stdio.h>

enum { COUNT = 300, TEAMS = 3, ROW = COUNT / TEAMS };

static int values[COUNT];

static int report(const char *name, int wrong) {
  printf("%s: %d wrong\n", name, wrong);
  return wrong;
}

/// All threads run the whole region. The variable has its initial value.
static int spmd(void) {
#pragma omp target teams distribute parallel for map(from : values)
  for (int i = 0; i < COUNT; ++i) {
    struct pair parts = split(weigh(i));
    values[i] = parts.high - parts.low;
  }
  int wrong = 0;
  for (int i = 0; i < COUNT; ++i) {
    int product = i * weights[i % WEIGHTS];
    wrong += values[i] != (product / 16) - (product % 16);
  }
  return report("spmd", wrong);
}

/// The host changes one variable, and reads what two regions left in another.
static int reduction(void) {
  weights[2] = -7;
#pragma omp target update to(weights)
  long sum = 5;
  double greatest = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)            \
    reduction(max : greatest)
  for (int i = 0; i < COUNT; ++i) {
    int product = weigh(i);
    sum += product;
    greatest = product > greatest ? product : greatest;
  }
#pragma omp target update from(calls)
  for (int i = 0; i < COUNT; ++i)
    sum -= (long)i * weights[i % WEIGHTS];
  return report("reduction",
                (sum != 5) + (greatest != 293 * 9) + (calls != 2 * COUNT));
}

/// One thread of each team runs the region, and wakes the others for each
/// parallel loop. They read its local variables.
static int generic(void) {
#pragma omp target teams distribute num_teams(TEAMS) map(from : values)
  for (int team = 0; team < TEAMS; ++team) {
    int *row = &values[team * ROW];
    int steps[2] = {weigh(team), weigh(team + 1)};
#pragma omp parallel for
    for (int i = 0; i < ROW; ++i)
      row[i] = steps[i % 2];
    add_squares(row, ROW, row[ROW - 1]);
  }
  int wrong = 0;
  for (int i = 0; i < COUNT; ++i) {
    int team = i / ROW, column = i % ROW, step = team + (column % 2);
    wrong += values[i] != (step * weights[step]) + (column * column) +
                              ((team + 1) * weights[team + 1]);
  }
  return report("generic", wrong);
}

/// Threads of two teams take turns at an update that is not atomic.
static int critical(void) {
  int turns = 0, sum = 0;
#pragma omp target teams distribute parallel for num_teams(2) map(turns, sum)
  for (int i = 0; i < COUNT; ++i) {
#pragma omp critical
    sum += ++turns;
  }
  return report("critical",
                (turns != COUNT) + (sum != COUNT * (COUNT + 1) / 2));
}

int main(void) {
  int wrong = spmd();
  wrong += reduction();
  wrong += generic();
  wrong += critical();
  return wrong != 0;
}
