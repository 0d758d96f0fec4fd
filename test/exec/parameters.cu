// RUN: %agree %s --chips sm_80,sm_90,gfx942,gfx1100 --blocks 70,1,1 -- --grid 1 --arg value=i32:99 --arg buffer=i32:70

#include "device.h"

struct Row {
  unsigned cell[33];
};
struct Table {
  Row row[3];
};

#define KERNEL(name, ...)                                                      \
  GLOBAL void name(Table table, unsigned *out) {                               \
    int t = __gpufix_thread_id(0);                                             \
    int i = t % 33;                                                            \
    __VA_ARGS__;                                                               \
  }

static NOINLINE unsigned byReference(const Row &row, int i) {
  return row.cell[i];
}
template <int N> NOINLINE unsigned byValue(Row row, int i) {
  return row.cell[i] + N;
}
static NOINLINE unsigned scribbles(Row row, int i) {
  row.cell[i] = i;
  return row.cell[7];
}
static NOINLINE unsigned snapshot(const Row &row, unsigned *changed, int i) {
  Row before = row;
  ++*changed;
  return before.cell[i];
}
static NOINLINE bool isSame(Row copy, const Row *original) {
  return &copy == original;
}

KERNEL(reference, out[t] = byReference(table.row[1], i))
KERNEL(value,
       out[t] = byValue<1>(table.row[2], i) + byValue<1>(table.row[t % 3], i))
KERNEL(helper_writes,
       out[t] = scribbles(table.row[0], i) + table.row[0].cell[i])
KERNEL(kernel_writes, table.row[1].cell[i] = t;
       out[t] = byValue<2>(table.row[1], 7))
KERNEL(copy_then_write, Row old = table.row[0]; table.row[0].cell[i] = 0;
       out[t] = old.cell[i])
KERNEL(either, Row a = table.row[0]; Row b = table.row[2];
       out[t] = (t % 2 ? a : b).cell[i])
KERNEL(each, for (Row row : table.row) out[t] += byReference(row, i))
KERNEL(walk, for (const unsigned *p = table.row[1].cell;
                  p != table.row[1].cell + i; ++p) out[t] += *p)
KERNEL(identity, out[t] = isSame(table.row[i % 3], &table.row[i % 3]))
KERNEL(two_callers, Row own = table.row[1];
       out[t] = snapshot(table.row[0], &own.cell[0], i) +
                snapshot(own, &own.cell[i], i))
