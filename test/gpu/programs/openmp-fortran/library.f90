module library
  implicit none
  integer :: weights(8) = [3, 1, 4, 1, 5, 9, 2, 6]
  integer :: calls = 0
  !$omp declare target(weights, calls)
contains
  ! Counts itself in `calls`.
  integer function weigh(i)
    !$omp declare target
    integer, value :: i
    !$omp atomic update
    calls = calls + 1
    weigh = i * weights(modulo(i, 8) + 1)
  end function

  ! Takes a descriptor, and calls Flang's runtime.
  integer function measure(v)
    !$omp declare target
    integer, intent(in) :: v(:)
    measure = sum(pack(v, v > 9)) + maxval(v) + dot_product(v, cshift(v, 1)) + &
              findloc(v, 12, dim=1)
  end function
end module
