// A variable and a function that main.c uses on the GPU.

#include "scaling.h"
#include <math.h>

double Factor = 2;

double scaledSine(double X) { return Factor * sin(X); }
