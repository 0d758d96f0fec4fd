// A workgroup of 20 x 7 threads stages 37 rows of 60 + 3 words for a stencil
// that also flips the tile. A whole row ends in less than the 16 bytes that are
// copied at a time; tiles at the edges have sizes known only at run time.
//
// STOCK-NOT: cp.async
// STOCK: st.shared
// STOCK-NOT: cp.async
// GPUFIX-DAG: cp.async.cg.shared.global {{.*}}, 16;
// GPUFIX-DAG: cp.async.ca.shared.global {{.*}}, 4;
// GPUFIX-DAG: cp.async.wait_group 0;
// GPUFIX: frame=0

#include "../harness/case.h"

constexpr Word TileRows = 37, TileColumns = 60, Halo = 3;
constexpr Word ThreadsX = 20, ThreadsY = 7;

/// How much of a tile that starts at First lies before End.
constexpr Word extent(Word First, Word Tile, Word End) {
  return End - First < Tile ? End - First : Tile;
}

#ifdef __CUDA__
KERNEL __attribute__((annotate("gpufix.workgroup-size=20,7,1"))) void
compute(const Word *In __attribute__((align_value(16))), Word *Out, Word Height,
        Word Width, Word PitchBy4) {
  alignas(16) SHARED Word Tile[TileRows][TileColumns + 4];
  long Pitch = PitchBy4 * 4L;
  Word Top = groupY() * TileRows, Left = groupX() * TileColumns;
  Word Rows = extent(Top, TileRows, Height);
  Word Columns = extent(Left, TileColumns, Width);
  long Corner = Top * Pitch + Left;
  const Word *From = In + Corner;
#ifdef WITH_GPUFIX
  if (Rows == TileRows && Columns == TileColumns)
    __gpufix_copy_tile(Tile, From, TileRows, (TileColumns + Halo) * 4L,
                       sizeof Tile[0], Pitch * 4, 4);
  else
    __gpufix_copy_tile(Tile, From, Rows, (Columns + Halo) * 4L, sizeof Tile[0],
                       Pitch * 4, 4);
  __gpufix_copy_commit();
  __gpufix_copy_wait(0);
#else
  for (Word Y = threadY(); Y < Rows; Y += ThreadsY)
    for (Word X = threadX(); X < Columns + Halo; X += ThreadsX)
      Tile[Y][X] = From[Y * Pitch + X];
#endif
  __syncthreads();
  for (Word Y = threadY(); Y < Rows; Y += ThreadsY)
    for (Word X = threadX(); X < Columns; X += ThreadsX)
      Out[Corner + Y * Pitch + X] =
          mix(Tile[Y][X], Tile[Rows - 1 - Y][X + Halo]);
}
#endif

void prepareCase() {
  Word Height = problemSize(4099, 83), Width = problemSize(8191, 151);
  Word Pitch = divideUp(Width + Halo, 4) * 4;
  Buffer In = randomBuffer(Height * Pitch), Out = randomBuffer(Height * Pitch);
  setLaunch({divideUp(Width, TileColumns), divideUp(Height, TileRows)},
            {ThreadsX, ThreadsY}, In, Out, Height, Width, Pitch / 4);
  for (Word Y = 0; Y < Height; ++Y) {
    Word Top = Y - Y % TileRows;
    Word Flipped = Top + extent(Top, TileRows, Height) - 1 - Y % TileRows;
    for (Word X = 0; X < Width; ++X)
      Out[Y * Pitch + X] =
          mix(In[Y * Pitch + X], In[Flipped * Pitch + X + Halo]);
  }
}
