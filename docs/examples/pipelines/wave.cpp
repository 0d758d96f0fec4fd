// Neither back end can compile a sine in double precision by itself.

void wave(double *Data, int Count) {
#pragma omp target teams distribute parallel for map(tofrom : Data[0 : Count])
  for (int I = 0; I < Count; ++I)
    Data[I] = __builtin_sin(Data[I]);
}
