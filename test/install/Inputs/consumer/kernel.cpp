#include <gpufix/device.h>

void number(int *Out) { *Out = __gpufix_thread_id(0); }
