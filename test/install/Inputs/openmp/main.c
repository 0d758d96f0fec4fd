double wave(double x);
#pragma omp declare target(wave)

int main(int count, char **words) {
  double x = count;
#pragma omp target map(x)
  x = wave(x);
  return x < 0;
}
