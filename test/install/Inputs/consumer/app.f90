program app
  use iso_c_binding
  use gpufix
  implicit none
  real(c_float), target :: a(5, 3)
  integer(c_int64_t) :: desc(7)

  call gpufix_descriptor_init(desc, c_loc(a), 0_8, 32_8, 2, [3_8, 5_8])
  if (.not. c_associated(gpufix_element(desc, 2, 32_8, [2_8, 1_8]), c_loc(a(2, 3)))) error stop "element"
  if (gpufix_host_register(c_loc(a), 0_c_size_t, 0) /= gpufix_success) error stop "status"
end program
