! The markers of gpufix/device.h, without their two leading underscores, and the
! registration functions of gpufix/runtime.h. The module has no code to link.
module gpufix
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_int, c_int64_t, c_ptr, c_size_t
  implicit none
  private :: c_double, c_float, c_int, c_int64_t, c_ptr, c_size_t

  integer(c_int), parameter :: gpufix_success = 0
  integer(c_int), parameter :: gpufix_binding_read_only = 1
  integer(c_int), parameter :: gpufix_register_read_only = 1

  ! For device code.
  interface
    integer(c_int) function gpufix_thread_id(dim) bind(c, name="__gpufix_thread_id")
      import
      integer(c_int), value :: dim
      !$omp declare target
    end function

    integer(c_int) function gpufix_workgroup_id(dim) bind(c, name="__gpufix_workgroup_id")
      import
      integer(c_int), value :: dim
      !$omp declare target
    end function

    integer(c_int) function gpufix_workgroup_size(dim) bind(c, name="__gpufix_workgroup_size")
      import
      integer(c_int), value :: dim
      !$omp declare target
    end function

    integer(c_int) function gpufix_workgroup_count(dim) bind(c, name="__gpufix_workgroup_count")
      import
      integer(c_int), value :: dim
      !$omp declare target
    end function

    subroutine gpufix_barrier() bind(c, name="__gpufix_barrier")
      !$omp declare target
    end subroutine

    ! Takes a saved or module variable, of any type and rank.
    subroutine gpufix_shared(variable) bind(c, name="__gpufix_shared")
      type(*), target :: variable
      !dir$ ignore_tkr(r) variable
      !$omp declare target
    end subroutine

    type(c_ptr) function gpufix_binding(binding, byte_offset, flags) &
        bind(c, name="__gpufix_binding")
      import
      integer(c_int), value :: binding, flags
      integer(c_int64_t), value :: byte_offset
      !$omp declare target
    end function

    integer(c_int) function gpufix_constant(ordinal) bind(c, name="__gpufix_constant")
      import
      integer(c_int), value :: ordinal
      !$omp declare target
    end function

    ! A descriptor is row-major: its last index varies fastest. Indices start at 0.
    subroutine gpufix_descriptor_init(desc, base, byte_offset, element_bits, rank, sizes) &
        bind(c, name="__gpufix_descriptor_init")
      import
      type(c_ptr), value :: base
      integer(c_int64_t), value :: byte_offset, element_bits
      integer(c_int), value :: rank
      integer(c_int64_t), intent(out) :: desc(3 + 2 * rank)
      integer(c_int64_t), intent(in) :: sizes(rank)
      !$omp declare target
    end subroutine

    type(c_ptr) function gpufix_element(desc, rank, element_bits, indices) &
        bind(c, name="__gpufix_element")
      import
      integer(c_int), value :: rank
      integer(c_int64_t), value :: element_bits
      integer(c_int64_t), intent(in) :: desc(3 + 2 * rank), indices(rank)
      !$omp declare target
    end function

    subroutine gpufix_copy_async(shared_dst, global_src, bytes, align) &
        bind(c, name="__gpufix_copy_async")
      import
      type(c_ptr), value :: shared_dst, global_src
      integer(c_int64_t), value :: bytes
      integer(c_int), value :: align
      !$omp declare target
    end subroutine

    subroutine gpufix_copy_tile(shared_dst, global_src, rows, row_bytes, dst_pitch, &
        src_pitch, align) &
        bind(c, name="__gpufix_copy_tile")
      import
      type(c_ptr), value :: shared_dst, global_src
      integer(c_int64_t), value :: rows, row_bytes, dst_pitch, src_pitch
      integer(c_int), value :: align
      !$omp declare target
    end subroutine

    subroutine gpufix_copy_commit() bind(c, name="__gpufix_copy_commit")
      !$omp declare target
    end subroutine

    subroutine gpufix_copy_wait(pending) bind(c, name="__gpufix_copy_wait")
      import
      integer(c_int), value :: pending
      !$omp declare target
    end subroutine

    ! Lanes count from 0.
    integer(c_int) function gpufix_lane_id() bind(c, name="__gpufix_lane_id")
      import
      !$omp declare target
    end function

    integer(c_int) function gpufix_subgroup_size() bind(c, name="__gpufix_subgroup_size")
      import
      !$omp declare target
    end function

    integer(c_int64_t) function gpufix_ballot(predicate) bind(c, name="__gpufix_ballot")
      import
      integer(c_int), value :: predicate
      !$omp declare target
    end function
  end interface

  ! For device code too. Each generic name takes any of the four types.
  interface gpufix_shuffle
    integer(c_int) function gpufix_shuffle_i32(x, lane) bind(c, name="__gpufix_shuffle_i32")
      import
      integer(c_int), value :: x
      integer(c_int), value :: lane
      !$omp declare target
    end function

    integer(c_int64_t) function gpufix_shuffle_i64(x, lane) bind(c, name="__gpufix_shuffle_i64")
      import
      integer(c_int64_t), value :: x
      integer(c_int), value :: lane
      !$omp declare target
    end function

    real(c_float) function gpufix_shuffle_f32(x, lane) bind(c, name="__gpufix_shuffle_f32")
      import
      real(c_float), value :: x
      integer(c_int), value :: lane
      !$omp declare target
    end function

    real(c_double) function gpufix_shuffle_f64(x, lane) bind(c, name="__gpufix_shuffle_f64")
      import
      real(c_double), value :: x
      integer(c_int), value :: lane
      !$omp declare target
    end function
  end interface

  interface gpufix_reduce_add
    integer(c_int) function gpufix_reduce_add_i32(x) bind(c, name="__gpufix_reduce_add_i32")
      import
      integer(c_int), value :: x
      !$omp declare target
    end function

    integer(c_int64_t) function gpufix_reduce_add_i64(x) bind(c, name="__gpufix_reduce_add_i64")
      import
      integer(c_int64_t), value :: x
      !$omp declare target
    end function

    real(c_float) function gpufix_reduce_add_f32(x) bind(c, name="__gpufix_reduce_add_f32")
      import
      real(c_float), value :: x
      !$omp declare target
    end function

    real(c_double) function gpufix_reduce_add_f64(x) bind(c, name="__gpufix_reduce_add_f64")
      import
      real(c_double), value :: x
      !$omp declare target
    end function
  end interface

  interface gpufix_reduce_min
    integer(c_int) function gpufix_reduce_min_i32(x) bind(c, name="__gpufix_reduce_min_i32")
      import
      integer(c_int), value :: x
      !$omp declare target
    end function

    integer(c_int64_t) function gpufix_reduce_min_i64(x) bind(c, name="__gpufix_reduce_min_i64")
      import
      integer(c_int64_t), value :: x
      !$omp declare target
    end function

    real(c_float) function gpufix_reduce_min_f32(x) bind(c, name="__gpufix_reduce_min_f32")
      import
      real(c_float), value :: x
      !$omp declare target
    end function

    real(c_double) function gpufix_reduce_min_f64(x) bind(c, name="__gpufix_reduce_min_f64")
      import
      real(c_double), value :: x
      !$omp declare target
    end function
  end interface

  interface gpufix_reduce_max
    integer(c_int) function gpufix_reduce_max_i32(x) bind(c, name="__gpufix_reduce_max_i32")
      import
      integer(c_int), value :: x
      !$omp declare target
    end function

    integer(c_int64_t) function gpufix_reduce_max_i64(x) bind(c, name="__gpufix_reduce_max_i64")
      import
      integer(c_int64_t), value :: x
      !$omp declare target
    end function

    real(c_float) function gpufix_reduce_max_f32(x) bind(c, name="__gpufix_reduce_max_f32")
      import
      real(c_float), value :: x
      !$omp declare target
    end function

    real(c_double) function gpufix_reduce_max_f64(x) bind(c, name="__gpufix_reduce_max_f64")
      import
      real(c_double), value :: x
      !$omp declare target
    end function
  end interface

  ! For the host. Each returns a status, and needs libgpufix_rt.
  interface
    ! A marker: registers the whole variable that its argument is, or is part of.
    integer(c_int) function gpufix_register(object) bind(c, name="__gpufix_register")
      import
      type(*), target :: object(*)
    end function

    integer(c_int) function gpufix_host_register(ptr, bytes, flags) &
        bind(c, name="gpufix_host_register")
      import
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: bytes
      integer(c_int), value :: flags
    end function

    integer(c_int) function gpufix_host_unregister(ptr, bytes) &
        bind(c, name="gpufix_host_unregister")
      import
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function gpufix_host_device_pointer(device_ptr, ptr, bytes) &
        bind(c, name="gpufix_host_device_pointer")
      import
      type(c_ptr), intent(out) :: device_ptr
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: bytes
    end function

    ! Takes any scalar, array or section, from its lowest byte to its highest.
    integer(c_int) function gpufix_host_register_cfi(array, flags) &
        bind(c, name="gpufix_host_register_cfi")
      import
      type(*), dimension(..), target :: array
      integer(c_int), value :: flags
    end function

    integer(c_int) function gpufix_host_unregister_cfi(array) &
        bind(c, name="gpufix_host_unregister_cfi")
      import
      type(*), dimension(..), target :: array
    end function

    integer(c_int) function gpufix_host_register_memref(rank, desc, element_bytes, flags) &
        bind(c, name="gpufix_host_register_memref")
      import
      integer(c_int64_t), value :: rank
      integer(c_int64_t), intent(in) :: desc(3 + 2 * rank)
      integer(c_size_t), value :: element_bytes
      integer(c_int), value :: flags
    end function

    integer(c_int) function gpufix_host_unregister_memref(rank, desc, element_bytes) &
        bind(c, name="gpufix_host_unregister_memref")
      import
      integer(c_int64_t), value :: rank
      integer(c_int64_t), intent(in) :: desc(3 + 2 * rank)
      integer(c_size_t), value :: element_bytes
    end function
  end interface
end module
