// Every device marker of gpufix/device.h, in helpers, from each language.
// Debian has no OpenMP device runtime, so its functions stay undefined.
// DEFINE: %{openmp} = -fopenmp --offload-device-only -nogpulib -nogpuinc
// DEFINE: %{clang} =
// DEFINE: %{chip} =
// DEFINE: %{link} =
// DEFINE: %{check} =
// DEFINE: %{compile} = %{clang} %with_plugin -I%root/runtime/include -Wall -Wextra -Werror -S -emit-llvm %s -o -
// DEFINE: %{match} = FileCheck %s --implicit-check-not=__gpufix --check-prefixes=%{check}
// DEFINE: %{run} = %{compile} -O0 | %backend %{chip} -O0 %{link} | %{match} && \
// DEFINE:   %{compile} -O3 | %backend %{chip} %{link} | %{match}

// REDEFINE: %{chip} = sm_80+ptx80
// REDEFINE: %{check} = PTX,PTX-SHAPE,BOUND
// REDEFINE: %{clang} = %cuda --offload-arch=sm_80
// RUN: %{run}
// REDEFINE: %{clang} = clang --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx80 -ffreestanding -std=c99 -pedantic
// RUN: %{run}

// REDEFINE: %{chip} = gfx942
// REDEFINE: %{check} = GCN,GCN-SHAPE,BOUND
// REDEFINE: %{clang} = %hip --offload-arch=gfx942
// RUN: %if llvm-20+ %{ %{run} %}
// REDEFINE: %{clang} = clang -xc++ --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -ffreestanding
// RUN: %if llvm-20+ %{ %{run} %}

// REDEFINE: %{link} = --no-link
// REDEFINE: %{check} = GCN
// REDEFINE: %{clang} = clang -xc++ %{openmp} --offload-arch=gfx942
// RUN: %if llvm-20+ %{ %{run} %}
// REDEFINE: %{chip} = sm_80+ptx80
// REDEFINE: %{check} = PTX
// REDEFINE: %{clang} = clang %{openmp} --offload-arch=sm_80 --cuda-feature=+ptx80 -Wno-unknown-cuda-version
// RUN: %{run}

// The host passes of the same file.
// REDEFINE: %{clang} = clang -xcuda --offload-host-only -nogpulib -Wno-unknown-cuda-version \
// REDEFINE:   --cuda-path=%cuda_path -isystem %cuda_path/include/cccl
// RUN: %if cuda-headers && llvm-22+ %{ %{compile} -O1 | FileCheck %s --check-prefix=HOST %}
// REDEFINE: %{clang} = clang -xhip --offload-host-only -nogpuinc -nogpulib -fno-hip-new-launch-api
// RUN: %{compile} -O1 | FileCheck %s --check-prefix=HOST
// REDEFINE: %{clang} = clang -fopenmp
// RUN: %{compile} -O1 | FileCheck %s --check-prefix=HOST

// PTX-DAG: cp.async.c
// PTX-DAG: cp.async.wait_group
// PTX-DAG: bar{{(rier)?}}.sync
// PTX-DAG: %nctaid.x
// PTX-SHAPE-DAG: .reqntid 64, 2, 1
// GCN-DAG: global_load_lds_dword
// GCN-DAG: s_barrier
// GCN-SHAPE-DAG: .max_flat_workgroup_size: 128
// BOUND: parameters=[0:8 8:8 16:4 20:4]
// HOST: call i32 @gpufix_host_register(ptr {{.*}}, i64 400, i32 0)

#include "gpufix/device.h"

#if defined(__CUDA__) || defined(__HIP__)
#define HELPER __attribute__((device)) static
#define KERNEL __attribute__((global))
__attribute__((shared)) float tile[3][128];
#else
#define HELPER static
#if __has_attribute(device_kernel)
#define KERNEL __attribute__((device_kernel))
#elif defined(__NVPTX__)
#define KERNEL __attribute__((nvptx_kernel))
#else
#define KERNEL __attribute__((amdgpu_kernel))
#endif
float tile[3][128] __attribute__((address_space(3), loader_uninitialized));
#endif
#ifdef _OPENMP
#pragma omp declare target(tile)
#endif

#define WIDTH 64
typedef GPUFIX_DESCRIPTOR(2) matrix;

HELPER const float *element(const matrix *m, int64_t row, int64_t column) {
  int64_t indices[] = {row, column};
  return (const float *)__gpufix_element(m, 2, 32, indices);
}

HELPER void sum_rows(const void *in, float *out, int columns) {
  int t = __gpufix_thread_id(1) * __gpufix_workgroup_size(0) +
          __gpufix_thread_id(0);
  int row = 3 * __gpufix_workgroup_id(0);
  int64_t sizes[] = {3 * __gpufix_workgroup_count(0), columns};
  matrix m;
  __gpufix_descriptor_init(&m, in, 0, 32, 2, sizes);
  __gpufix_copy_tile((void *)tile, element(&m, row, 0), 2, 512, 512,
                     4 * m.strides[0], 4);
  __gpufix_copy_async((void *)&tile[2][t], element(&m, row + 2, t), 4, 4);
  __gpufix_copy_commit();
  __gpufix_copy_wait(0);
  __gpufix_barrier();
  out[t] = tile[0][t] + tile[1][t] + tile[2][127 - t] + m.sizes[0];
}

#ifdef _OPENMP
// A target region has parameters of its own, so it cannot take bindings.
void offload(const float *in, float *out, int columns) {
#pragma omp target parallel is_device_ptr(in, out)
  sum_rows(in, out, columns);
}
#else
HELPER float *output(void) { return (float *)__gpufix_binding(5, 16, 0); }

KERNEL GPUFIX_WORKGROUP_SIZE(WIDTH, 2, 1) void kernel(void) {
  sum_rows(__gpufix_binding(2, 0, GPUFIX_BINDING_READ_ONLY), output(),
           __gpufix_constant(1));
}
#endif

#if __STDC_HOSTED__
static int numbers[100];
int hold(void) { return __gpufix_register(&numbers[7]); }
#endif
