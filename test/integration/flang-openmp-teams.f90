! A team keeps its threads unless flang's SPMD mode would change the result.
! REQUIRES: flang, llvm-22+
! DEFINE: %{flang} = flang %with_plugin -fopenmp --offload-device-only -nogpulib -S -emit-llvm %s -o %t.ll
! DEFINE: %{check} = grep '_kernel_environment =' %t.ll | FileCheck %s
! RUN: %{flang} --offload-arch=sm_80 -O0 -g 2>&1 | FileCheck %s --check-prefix=WARN
! RUN: %{check}
! RUN: %{flang} --offload-arch=gfx942 -O1
! RUN: %{check}

! CHECK: _store_{{.*}} i8 2, i32 1, i32 1,
subroutine store(a, c)
  integer :: a(99), c, i
  !$omp target map(a, c)
  ! WARN: teams.f90:[[@LINE+1]]:{{.*}} each team of this target region gets one thread
  c = c + 1
  !$omp parallel do
  do i = 1, 99
    a(i) = c
  end do
  !$omp end target
end

! CHECK: _counter_{{.*}} i8 3, i32 1, i32 1,
subroutine counter(a)
  integer :: a(99, 9), next, i, j
  !$omp target teams distribute private(next)
  do j = 1, 9
    next = 0
    !$omp parallel do
    do i = 1, 99
      !$omp atomic capture
      next = next + 1
      a(i, j) = next
      !$omp end atomic
    end do
  end do
end

! CHECK: _scratch_{{.*}} i8 3, i32 1, i32 1,
subroutine scratch(s)
  integer :: s, row(9), i, j
  !$omp target teams distribute private(row) reduction(+: s)
  do j = 1, 9
    !$omp parallel do
    do i = 1, 9
      row(i) = i * j
    end do
    s = s + row(j)
  end do
end

! CHECK: _scalars_{{.*}} i8 3, i32 1, i32 {{128|256}},
subroutine scalars(a, s)
  real :: a(99, 9), s, t
  integer :: i, j
  !$omp target teams distribute private(t) reduction(+: s)
  do j = 1, 9
    t = sqrt(a(1, j)) + sin(a(2, j)) + erf(a(2, j))
    !$omp parallel do reduction(+: s)
    do i = 3, 99
      s = s + a(i, j) * t
    end do
  end do
end

! CHECK: _combined_{{.*}} i8 2, i32 1, i32 {{128|256}},
subroutine combined(a, n, s, w)
  real :: a(:), s(3), w(4), t
  integer :: n, i
  !$omp target teams distribute parallel do private(t) reduction(+: s)
  do i = 1, n
    t = a(i) * w(2)
    s(1) = s(1) + t
  end do
end

! CHECK: _copies_{{.*}} i8 2, i32 1, i32 {{128|256}},
subroutine copies(a, n, w, b)
  real :: a(n), w(n), t
  real, allocatable :: b(:)
  integer :: n, i
  !$omp target
  !$omp teams firstprivate(w, b)
  !$omp distribute parallel do
  do i = 1, n
    t = w(i) + b(i)
    a(i) = t
  end do
  !$omp end teams
  !$omp end target
end
