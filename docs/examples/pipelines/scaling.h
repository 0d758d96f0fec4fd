#pragma once

#pragma omp begin declare target
extern double Factor;
double scaledSine(double X);
#pragma omp end declare target
