! Flang lowers much differently for a GPU's triple, and differently for each
! vendor. What OpenMP's device compile makes still gives what the CPU gives.
! REQUIRES: flang, libdevice, ocml, llvm-22+
! DEFINE: %{compare} = %tool like_cpu %s --openmp --grid 1 --block 1 --tolerance 16 --gpu-level 0
! RUN: %{compare} --levels 0 --chips gfx942 -- -ffp-contract=off | FileCheck %s
! RUN: %{compare} --levels 2 --chips sm_80 -- -ffp-contract=off | FileCheck %s
! CHECK: 5 kernels agree

subroutine k_reals_f32(x, y) bind(c)
  !$omp declare target
  real :: x(8), y(16, 4), a, u
  do n = 1, 4
    a = x(n)
    u = a / 129
    y(:, n) = [anint(a), modulo(a, x(n + 4)), u**n, u**(-3), abs(a)**u, erf(u), &
      atan2(a, u), sind(a), cospi(u), fraction(a), spacing(a), scale(a, n), &
      nearest(a, u), hypot(a, u), real(floor(a)), real(nint(a, 8))]
  end do
end subroutine

subroutine k_bits(x, y) bind(c)
  !$omp declare target
  integer :: x(4), y(10, 4), a
  do n = 1, 4
    a = x(n)
    y(:, n) = [modulo(a, -n), 3**n, ishftc(a, -n, 9), ibits(a, n, 5), poppar(a), &
      leadz(int(a, 2)), trailz(int(a, 8)), dshiftr(a, n, n), maskl(n), iparity(x(:n))]
  end do
end subroutine

subroutine k_complex_f64(x, y) bind(c)
  !$omp declare target
  complex(8) :: x(8), y(10, 4), z, w
  do n = 1, 4
    z = x(n) / 64
    w = x(n + 4) / 128
    y(:, n) = [z / w, abs(z) * conjg(w), sqrt(z), exp(z), log(z), sin(z), asin(z), &
      z**w, z**1.5d0, dot_product(x(:n), x(5:4 + n)) / 1d4]
  end do
end subroutine

! Whole powers are exact, and a character's length still reaches the callee.
subroutine k_powers(x, y) bind(c)
  !$omp declare target
  integer :: x(4), y(8, 0:3)
  complex :: z
  do n = 0, 3
    z = cmplx(n * mod(x(n + 1), 9), n)
    y(:4, n) = transfer([z**2 + (1, 1), z**n + (1, 1)], 0, 4)
    y(5:, n) = transfer(dcmplx(z)**int(n, 8) + power(z, 'abc') + (1, 1), 0, 4)
  end do
contains
  complex function power(base, text)
    !$omp declare target
    complex, value :: base
    character(*) :: text
    power = base**len(text)
  end function
end subroutine

subroutine k_arrays_f64(x, y) bind(c)
  !$omp declare target
  real(8) :: x(4, 4), y(4, 8)
  real(8), allocatable :: w(:)
  n = 3 + merge(1, 0, x(1, 1) > 0)
  w = x(n:1:-1, 2)
  w(2:) = w(:n - 1)
  y(:n, :n) = matmul(x(:n, :n), transpose(x(:n, :n)))
  y(:n, 5) = sum(x(:n, :), 2) + w
  y(1:3, 6) = [maxval(x, x < 0), dot_product(w, x(1, :n)), sum(w)]
end subroutine
