double wave(double x);
#pragma omp declare target(wave)

int main(void) {
  double x = 1;
#pragma omp target map(x)
  x = wave(x);
  return x < 0;
}
