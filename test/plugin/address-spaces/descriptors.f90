! Arrays in Flang's target regions are accessed as global memory before the link.
! REQUIRES: flang, llvm-22+
! DEFINE: %{flang} = flang %with_plugin -O2 -fopenmp --offload-device-only -nogpulib -S -emit-llvm %s -o -
! RUN: %{flang} --offload-arch=sm_80 | llc -mcpu=sm_80 | FileCheck %s --implicit-check-not='{{(ld|st)\.(b|v)[0-9]|ld.global.b8}}'
! RUN: %{flang} --offload-arch=gfx942 | llc -mcpu=gfx942 | FileCheck %s --check-prefix=AMD --implicit-check-not=flat_load --implicit-check-not=flat_store
! CHECK: st.global.b32
! AMD: global_store_dword

subroutine shaped(a, b, n)
  real :: a(:, :), b(:, :)
  !$omp target teams distribute parallel do
  do i = 1, n
    do j = 1, n
      a(i, j) = a(i, j) + b(i, j)
    end do
  end do
end

subroutine allocated(a, b, n)
  real, allocatable :: a(:, :)
  real, pointer :: b(:, :)
  !$omp target teams distribute parallel do
  do i = 1, n
    do j = 1, n
      a(i, j) = a(i, j) + b(i, j)
    end do
  end do
end

subroutine component(x, n)
  type holder
    sequence
    real, allocatable :: v(:)
  end type
  type(holder) :: x
  !$omp target teams distribute parallel do map(x%v)
  do i = 1, n
    x%v(i) = 2 * x%v(i)
  end do
end

subroutine serial(a, n)
  real, allocatable :: a(:)
  !$omp target
  do i = 1, n
    a(i) = 2 * a(i)
  end do
  !$omp end target
end
