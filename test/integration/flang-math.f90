! Fortran's intrinsic functions compile for both vendors, with nothing left to link.
! REQUIRES: flang, libdevice, ocml
! DEFINE: %{flang} = flang %with_plugin -fopenmp --offload-device-only -nogpulib -S %s -o -
! DEFINE: %{check} = FileCheck %s --implicit-check-not='{{_Fortran|__ocml|__nv_}}'
! RUN: %{flang} --offload-arch=sm_80 -O0 -emit-llvm | %backend sm_80 -O0 --no-link | %{check}
! RUN: %{flang} --offload-arch=sm_80 -O3 | %{check}
! RUN: %if ptxas %{ %{flang} --offload-arch=sm_80 -O3 > %t.ptx && ptxas -c -arch=sm_80 %t.ptx -o %t.o %}
! RUN: %{flang} --offload-arch=gfx942 -O3 -emit-llvm | %backend gfx942 --no-link | %{check}

! CHECK: __omp_offloading

subroutine mix(n, x, y, m, d)
  integer :: n, i, m(n)
  real :: x(n), y(n)
  real(8) :: d(n)
  !$omp target teams distribute parallel do map(to: x) map(tofrom: y, m, d)
  do i = 1, n
    y(i) = exp(x(i)) + tanh(x(i)) + x(i)**y(i) + x(i)**m(i) + atan2(x(i), y(i)) + mod(x(i), y(i))
    d(i) = modulo(d(i), 3d0) + d(i)**int(n, 8) + erfc_scaled(d(i)) + scale(d(i), n)
    m(i) = nint(x(i))
  end do
end subroutine
