// A five-point stencil. Its tile and halo are staged by guarded loops.

#include "case.h"

constexpr Word Columns = 32, Rows = 8;

constexpr Word blend(Word Up, Word Left, Word Middle, Word Right, Word Down) {
  return Up + 3 * Left + 5 * Middle + 7 * Right + 9 * Down;
}

#ifdef DEVICE_CODE
/// In has a border of one word around Height rows of Width words.
KERNEL void compute(const Word *In, Word *Out, Word Height, Word Width) {
  SHARED Word Tile[Rows + 2][Columns + 2];
  Word Top = groupY() * Rows, Left = groupX() * Columns;
  for (Word Y = threadY(); Y < Rows + 2; Y += Rows)
    for (Word X = threadX(); X < Columns + 2; X += Columns)
      if (Top + Y < Height + 2 && Left + X < Width + 2)
        Tile[Y][X] = In[(Top + Y) * (Width + 2) + Left + X];
  __syncthreads();
  Word Y = threadY(), X = threadX();
  if (Top + Y < Height && Left + X < Width)
    Out[(Top + Y) * Width + Left + X] =
        blend(Tile[Y][X + 1], Tile[Y + 1][X], Tile[Y + 1][X + 1],
              Tile[Y + 1][X + 2], Tile[Y + 2][X + 1]);
}
#endif

void prepareCase() {
  Word Height = problemSize(4099, 19), Width = problemSize(8191, 75);
  Word Pitch = Width + 2;
  Buffer In = randomBuffer((Height + 2) * Pitch);
  Buffer Out = randomBuffer(Height * Width);
  setLaunch({divideUp(Width, Columns), divideUp(Height, Rows)}, {Columns, Rows},
            In, Out, Height, Width);
  for (Word Y = 0; Y < Height; ++Y)
    for (Word X = 0; X < Width; ++X) {
      Word I = (Y + 1) * Pitch + X + 1;
      Out[Y * Width + X] =
          blend(In[I - Pitch], In[I - 1], In[I], In[I + 1], In[I + Pitch]);
    }
}
