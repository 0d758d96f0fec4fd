module library
  real(8) :: scale = 2
  !$omp declare target(scale)
contains
  real(8) function wave(x)
    real(8), value :: x
    !$omp declare target
    wave = scale * sin(x)
  end function
end module
