! A variable and a function that main.f90 uses on the GPU.

module scaling
  implicit none
  real(8) :: factor = 2
  !$omp declare target(factor)
contains
  real(8) function scaled_sine(x)
    !$omp declare target
    real(8), value :: x
    scaled_sine = factor * sin(x)
  end function
end module
