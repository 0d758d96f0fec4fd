program main
  use library
  real(8) :: x
  x = command_argument_count()
  !$omp target map(x)
  x = wave(x)
  !$omp end target
  print *, x
end program
