// A tiled product of square matrices, of integers so that the result is exact.

#include "case.h"

constexpr Word Side = 16;

#ifdef DEVICE_CODE
KERNEL void compute(const Word *A, const Word *B, Word *C, Word Size) {
  SHARED Word TileA[Side][Side], TileB[Side][Side];
  Word Y = threadY(), X = threadX();
  Word Row = groupY() * Side + Y, Column = groupX() * Side + X, Sum = 0;
  for (Word First = 0; First < Size; First += Side) {
    TileA[Y][X] = A[Row * Size + First + X];
    TileB[Y][X] = B[(First + Y) * Size + Column];
    __syncthreads();
    for (Word K = 0; K < Side; ++K)
      Sum += TileA[Y][K] * TileB[K][X];
    __syncthreads();
  }
  C[Row * Size + Column] = Sum;
}
#endif

void prepareCase() {
  Word Tiles = problemSize(65, 3), Size = Tiles * Side;
  Buffer A = randomBuffer(Size * Size), B = randomBuffer(Size * Size);
  Buffer C = randomBuffer(Size * Size);
  setLaunch({Tiles, Tiles}, {Side, Side}, A, B, C, Size);
  for (Word Row = 0; Row < Size; ++Row)
    for (Word Column = 0; Column < Size; ++Column) {
      Word Sum = 0;
      for (Word K = 0; K < Size; ++K)
        Sum += A[Row * Size + K] * B[K * Size + Column];
      C[Row * Size + Column] = Sum;
    }
}
