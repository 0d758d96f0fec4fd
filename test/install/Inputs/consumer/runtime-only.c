#include <gpufix/runtime.h>

int main(void) { return *gpufix_last_error() != '\0'; }
