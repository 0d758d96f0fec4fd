// Lets one test compile as CUDA and as HIP, without the vendors' headers.
#pragma once

#define GLOBAL extern "C" __attribute__((global))
#define DEVICE __attribute__((device))
#define NOINLINE __attribute__((device, noinline))

extern "C" {
DEVICE int __gpufix_thread_id(int dim);
DEVICE void __gpufix_barrier();
DEVICE void __gpufix_copy_async(void *dst, const void *src, long bytes,
                                int align);
DEVICE void __gpufix_copy_tile(void *dst, const void *src, long rows,
                               long row_bytes, long dst_pitch, long src_pitch,
                               int align);
DEVICE void __gpufix_copy_commit();
DEVICE void __gpufix_copy_wait(int pending);
}
