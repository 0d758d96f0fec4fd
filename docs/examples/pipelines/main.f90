program main
  use scaling
  implicit none
  real(8) :: values(100)
  integer :: i

  !$omp target teams distribute parallel do map(from: values)
  do i = 1, size(values)
    values(i) = factor + scaled_sine(real(i, 8))
  end do
  print '(f5.3)', values(1)
end program
