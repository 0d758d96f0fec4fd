! OpenMP offload from Fortran. Debian has no OpenMP device runtime, so the
! __kmpc functions stay undefined.
! REQUIRES: flang
! DEFINE: %{flang} = flang %with_plugin -fopenmp --offload-device-only -nogpulib -S -emit-llvm %s -o -
! RUN: %{flang} --offload-arch=sm_80 -O0 | %backend sm_80 -O0 --no-link | FileCheck %s --check-prefix=PTX
! RUN: %{flang} --offload-arch=sm_80 -O3 | %backend sm_80 --no-link | FileCheck %s --check-prefix=PTX
! RUN: %{flang} --offload-arch=gfx942 -O0 | %backend gfx942 -O0 --no-link | FileCheck %s --check-prefix=GCN
! RUN: %{flang} --offload-arch=gfx942 -O3 | %backend gfx942 --no-link | FileCheck %s --check-prefix=GCN

! flang shows no diagnostics of plugins by itself.
! RUN: env GPUFIX_OPTIONS=disable=interface not %{flang} --offload-arch=sm_80 2>&1 | FileCheck %s --check-prefix=ERROR

! PTX-NOT: __gpufix
! PTX: %tid.x
! PTX-NOT: __gpufix
! GCN-NOT: __gpufix
! GCN: .amdhsa_kernel __omp_offloading
! GCN-NOT: __gpufix
! ERROR: error: gpufix: in '{{.*}}': a call to '__gpufix_thread_id' is left over

subroutine saxpy(n, a, x, y)
  use iso_c_binding
  interface
    integer(c_int) function thread_id(dim) bind(c, name="__gpufix_thread_id")
      import
      integer(c_int), value :: dim
      !$omp declare target
    end function
  end interface
  integer :: n, i
  real :: a, x(n), y(n)
  !$omp target teams distribute parallel do map(to: x) map(tofrom: y)
  do i = 1, n
    y(i) = a * x(i) + y(i) + thread_id(0)
  end do
end subroutine
