! The Fortran module's registration functions, with no object file for it.
! REQUIRES: cuda-headers, flang
! RUN: rm -rf %t && mkdir %t
! RUN: flang -std=f2018 -Werror -fsyntax-only -J%t %root/runtime/fortran/gpufix.f90
! RUN: flang -O0 %with_plugin -I%t -c %s -o %t.o && flang %t.o %with_runtime -o %t/run && %t/run
! RUN: flang -O3 %with_plugin -I%t -c %s -o %t.o && flang %t.o %with_runtime -o %t/run && %t/run

program registration
  use iso_c_binding
  use gpufix
  implicit none
  interface
    integer(c_size_t) function pinned_bytes() bind(c, name="standin_pinned_bytes")
      import
    end function
  end interface
  real(c_float), target, save :: a(10, 8)
  integer(c_int64_t) :: desc(7)
  type(c_ptr) :: alias

  call expect(gpufix_host_register(c_loc(a), 24_c_size_t, gpufix_register_read_only), 24)
  if (gpufix_host_register(c_loc(a), 24_c_size_t, 0) == gpufix_success) error stop "read-only"
  alias = c_null_ptr
  call expect(gpufix_host_device_pointer(alias, c_loc(a), 24_c_size_t), 24)
  if (.not. c_associated(alias)) error stop "device pointer"
  call expect(gpufix_host_unregister(c_loc(a), 24_c_size_t), 0)

  call expect(gpufix_host_register_cfi(a(9:3:-2, 2), 0), 28)
  call expect(gpufix_host_unregister_cfi(a(9:3:-2, 2)), 0)

  call gpufix_descriptor_init(desc, c_loc(a), 0_8, 32_8, 2, [3_8, 10_8])
  if (.not. c_associated(gpufix_element(desc, 2, 32_8, [2_8, 4_8]), c_loc(a(5, 3)))) error stop "element"
  call expect(gpufix_host_register_memref(2_8, desc, 4_c_size_t, 0), 120)
  call expect(gpufix_host_unregister_memref(2_8, desc, 4_c_size_t), 0)

  call expect(gpufix_register(a(3, 2)), 320)
contains
  subroutine expect(status, bytes)
    integer(c_int), value :: status, bytes
    if (status /= gpufix_success) error stop "status"
    if (pinned_bytes() /= bytes) error stop "pinned bytes"
  end subroutine
end program
