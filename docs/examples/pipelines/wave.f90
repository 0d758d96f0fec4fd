! Neither back end can compile a sine in double precision by itself.

subroutine wave(values, n)
  integer :: n, i
  real(8) :: values(n)
  !$omp target teams distribute parallel do map(tofrom: values)
  do i = 1, n
    values(i) = sin(values(i))
  end do
end subroutine
