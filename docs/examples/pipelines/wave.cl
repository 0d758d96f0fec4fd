// AMDGPU has no instruction for a sine in double precision.

int __gpufix_thread_id(int dim);

kernel void wave(global double *data) {
  int i = __gpufix_thread_id(0);
  data[i] = __builtin_elementwise_sin(data[i]);
}
