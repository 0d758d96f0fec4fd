//===- device.h - The markers, for C, C++, CUDA, HIP and OpenMP -----------===//
//
// No library defines these functions: the plugin replaces each call. They work
// in kernels and in helpers, at any -O level. docs/markers.md has their rules.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_DEVICE_H
#define GPUFIX_DEVICE_H

#include <stdint.h>

/// Makes a kernel of a function in plain C or C++.
#define GPUFIX_KERNEL __attribute__((annotate("gpufix.kernel"), used))

/// Put on a kernel, states the shape of its every launch. Each size is a
/// decimal literal, or a macro for one.
#define GPUFIX_WORKGROUP_SIZE(x, y, z)                                         \
  __attribute__((annotate("gpufix.workgroup-size=" GPUFIX_SPELL_(x, y, z))))
#define GPUFIX_SPELL_(x, y, z) #x "," #y "," #z

/// Put on a kernel, states the width of subgroup that it needs: 32 or 64.
#define GPUFIX_SUBGROUP_SIZE(lanes)                                            \
  __attribute__((annotate("gpufix.subgroup-size=" GPUFIX_QUOTE_(lanes))))
#define GPUFIX_QUOTE_(text) #text

/// The flag of a binding that this use only reads.
#define GPUFIX_BINDING_READ_ONLY 1

/// The type of a memref descriptor, whose offset and strides are in elements.
/// Each use is a distinct type, so name it with a typedef to pass it around.
#define GPUFIX_DESCRIPTOR(rank)                                                \
  struct {                                                                     \
    void *allocated, *aligned;                                                 \
    int64_t offset, sizes[rank], strides[rank];                                \
  }

#if defined(__CUDA__) || defined(__HIP__)
#define GPUFIX_DEVICE_ __attribute__((device, nothrow))
#define GPUFIX_ANYWHERE_ __attribute__((host, device, nothrow))
#else
#define GPUFIX_DEVICE_ __attribute__((nothrow))
#define GPUFIX_ANYWHERE_ __attribute__((nothrow))
#endif

// A CPU's optimizer must not copy a collective call into the arms of a branch.
#ifdef __clang__
#define GPUFIX_COLLECTIVE_ GPUFIX_DEVICE_ __attribute__((convergent))
#else
#define GPUFIX_COLLECTIVE_ GPUFIX_DEVICE_
#endif

#ifdef __cplusplus
extern "C" {
#endif
#ifdef _OPENMP
#pragma omp declare target
#endif

// A dimension is 0, 1 or 2. These are not const, which would only let a CPU's
// optimizer vectorize more loops, at a cost in registers on the GPU.
GPUFIX_DEVICE_ int __gpufix_thread_id(int dim);
GPUFIX_DEVICE_ int __gpufix_workgroup_id(int dim);
GPUFIX_DEVICE_ int __gpufix_workgroup_size(int dim);
GPUFIX_DEVICE_ int __gpufix_workgroup_count(int dim);
/// The workgroup's barrier, with its fences.
GPUFIX_COLLECTIVE_ void __gpufix_barrier(void);
/// Puts a static variable in shared memory, where it has no initial value
/// unless it is given one other than zero. `extern T name[]` is the dynamic
/// shared memory.
GPUFIX_DEVICE_ void __gpufix_shared(void *variable);

// A subgroup is a warp or a wave. The lanes that reach a call together are its
// active lanes; docs/subgroups.md has the rules.
GPUFIX_DEVICE_ int __gpufix_lane_id(void);
/// 32 or 64, also in a partial subgroup. It becomes a constant.
GPUFIX_DEVICE_ int __gpufix_subgroup_size(void);
/// One bit for each active lane whose predicate is not 0.
GPUFIX_COLLECTIVE_ uint64_t __gpufix_ballot(int predicate);
/// The value of \p lane, modulo the size, or 0 if that lane is not active.
GPUFIX_COLLECTIVE_ int32_t __gpufix_shuffle_i32(int32_t value, int lane);
GPUFIX_COLLECTIVE_ int64_t __gpufix_shuffle_i64(int64_t value, int lane);
GPUFIX_COLLECTIVE_ float __gpufix_shuffle_f32(float value, int lane);
GPUFIX_COLLECTIVE_ double __gpufix_shuffle_f64(double value, int lane);
/// Each active lane gets the result over all of them.
GPUFIX_COLLECTIVE_ int32_t __gpufix_reduce_add_i32(int32_t value);
GPUFIX_COLLECTIVE_ int64_t __gpufix_reduce_add_i64(int64_t value);
GPUFIX_COLLECTIVE_ float __gpufix_reduce_add_f32(float value);
GPUFIX_COLLECTIVE_ double __gpufix_reduce_add_f64(double value);
GPUFIX_COLLECTIVE_ int32_t __gpufix_reduce_min_i32(int32_t value);
GPUFIX_COLLECTIVE_ int64_t __gpufix_reduce_min_i64(int64_t value);
GPUFIX_COLLECTIVE_ float __gpufix_reduce_min_f32(float value);
GPUFIX_COLLECTIVE_ double __gpufix_reduce_min_f64(double value);
GPUFIX_COLLECTIVE_ int32_t __gpufix_reduce_max_i32(int32_t value);
GPUFIX_COLLECTIVE_ int64_t __gpufix_reduce_max_i64(int64_t value);
GPUFIX_COLLECTIVE_ float __gpufix_reduce_max_f32(float value);
GPUFIX_COLLECTIVE_ double __gpufix_reduce_max_f64(double value);

// A kernel with no parameters gets its bindings as parameters, in their order,
// and then its constants. Bindings are 16-byte aligned and do not overlap.
GPUFIX_DEVICE_ void *__gpufix_binding(int binding, int64_t byte_offset,
                                      int flags);
GPUFIX_DEVICE_ int __gpufix_constant(int ordinal);

/// Fills in a GPUFIX_DESCRIPTOR(rank) for a row-major array. \p byte_offset is
/// a whole number of elements.
GPUFIX_ANYWHERE_ void __gpufix_descriptor_init(void *desc, const void *base,
                                               int64_t byte_offset,
                                               int64_t element_bits, int rank,
                                               const int64_t *sizes);
/// The address of an element, which must be whole bytes.
GPUFIX_ANYWHERE_ void *__gpufix_element(const void *desc, int rank,
                                        int64_t element_bits,
                                        const int64_t *indices);

/// Starts a copy of this thread's own bytes. \p align divides both addresses
/// and the byte count.
GPUFIX_COLLECTIVE_ void __gpufix_copy_async(void *shared_dst,
                                            const void *global_src,
                                            int64_t bytes, int align);
/// Starts a copy by the whole workgroup, whose threads pass the same arguments.
/// \p align divides the pitches too.
GPUFIX_COLLECTIVE_ void __gpufix_copy_tile(void *shared_dst,
                                           const void *global_src, int64_t rows,
                                           int64_t row_bytes, int64_t dst_pitch,
                                           int64_t src_pitch, int align);
/// Closes a group of this thread's copies.
GPUFIX_COLLECTIVE_ void __gpufix_copy_commit(void);
/// Waits for this thread's groups, but for the newest \p pending. Other
/// threads' bytes need a barrier after it.
GPUFIX_COLLECTIVE_ void __gpufix_copy_wait(int pending);

#ifdef _OPENMP
#pragma omp end declare target
#endif

/// On the host, registers the whole object that \p object leads into. Returns a
/// gpufix_status, and needs libgpufix_rt.
__attribute__((nothrow)) int __gpufix_register(const void *object);

#ifdef __cplusplus
}
#endif

#undef GPUFIX_DEVICE_
#undef GPUFIX_COLLECTIVE_
#undef GPUFIX_ANYWHERE_

#endif // GPUFIX_DEVICE_H
