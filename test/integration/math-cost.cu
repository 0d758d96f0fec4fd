// llvm.exp.f32 takes no more PTX instructions than expf does through clang's
// CUDA headers.
// REQUIRES: cuda-headers, libdevice, llvm-22+
// DEFINE: %{ptx} = clang++ -O3 -S --cuda-device-only --offload-arch=sm_80 --cuda-path=%cuda_path \
// DEFINE:   -isystem %cuda_path/include/cccl -Wno-unknown-cuda-version %s -o -
// RUN: %{ptx} | grep -c ';$' > %t.stock
// RUN: %{ptx} %with_plugin -DINTRINSIC | tee %t.ptx | grep -c ';$' > %t.gpufix
// RUN: FileCheck %s < %t.ptx
// RUN: sh -c 'test "$(cat "$0")" -le "$(cat "$1")"' %t.gpufix %t.stock

// CHECK: ex2.approx

__attribute__((global)) void apply(float *Data) {
#ifdef INTRINSIC
  Data[threadIdx.x] = __builtin_elementwise_exp(Data[threadIdx.x]);
#else
  Data[threadIdx.x] = expf(Data[threadIdx.x]);
#endif
}
