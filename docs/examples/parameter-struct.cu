// A helper takes the kernel's parameter struct by value, so stock LLVM copies
// it to every thread's stack. This compiles as CUDA and as HIP.
// Chips: sm_90+ptx80 gfx942

extern "C" __attribute__((device)) int __gpufix_thread_id(int dim);

struct Filter {
  float taps[64];
  float gain;
};

__attribute__((device, noinline)) static float weight(Filter f, int i) {
  return f.taps[i] * f.gain;
}

extern "C" __attribute__((global)) void apply(Filter f, float *data) {
  int t = __gpufix_thread_id(0);
  data[t] *= weight(f, t);
}
