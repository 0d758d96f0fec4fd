#pragma omp declare target
double scale = 2;
double wave(double x) { return scale * __builtin_sin(x); }
#pragma omp end declare target
