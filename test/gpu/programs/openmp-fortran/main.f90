! Target regions in both of OpenMP's modes, with routines and variables from a
! module in another file.
module regions
  use library
  implicit none
  integer, parameter :: n = 300
contains
  ! All threads run the whole region. The last element must stay as it is.
  integer function spmd() result(wrong)
    integer :: values(n + 1), i
    values = -1
    !$omp target teams distribute parallel do map(tofrom: values)
    do i = 1, n
      values(i) = weigh(i)
    end do
    wrong = merge(0, 1, values(n + 1) == -1)
    do i = 1, n
      if (values(i) /= i * weights(modulo(i, 8) + 1)) wrong = wrong + 1
    end do
  end function

  ! The host changes one variable, and reads what two regions left in another.
  integer function reduction() result(wrong)
    integer :: total, i
    weights(3) = -7
    !$omp target update to(weights)
    total = 5
    !$omp target teams distribute parallel do map(total) reduction(+: total)
    do i = 1, n
      total = total + weigh(i)
    end do
    !$omp target update from(calls)
    do i = 1, n
      total = total - i * weights(modulo(i, 8) + 1)
    end do
    wrong = merge(0, 1, total == 5) + merge(0, 1, calls == 2 * n)
  end function

  ! One thread runs the first region, and all share the second.
  integer function generic() result(wrong)
    integer :: table(5, 40), measures(40), j
    !$omp target map(from: table)
    do j = 1, 40
      table(:, j) = weights(2:6) + j
    end do
    print *, 'corner:', table(5, 40)
    !$omp end target
    !$omp target parallel do map(to: table) map(from: measures)
    do j = 1, 40
      measures(j) = measure(table(1:5:2, j))
    end do
    wrong = count([(any(table(:, j) /= weights(2:6) + j), j = 1, 40)]) + &
            count([(measures(j) /= measure(table(1:5:2, j)), j = 1, 40)])
  end function

  ! The region calls no routine, so its array is known to be global, and its
  ! loop gets the slots for `word` and for the copies of the descriptor.
  integer function descriptor() result(wrong)
    integer, allocatable :: grid(:, :)
    character(12) :: words(2), word
    integer :: i, j, k, first
    words = ['abcdefghijkl', 'zyxwvutsrqpo']
    allocate (grid(-1:38, 3), source=5)
    !$omp target teams distribute parallel do private(word, k, first) map(grid)
    do i = -1, 38
      do j = 1, 3
        k = grid(i, j) + j
        word = words(1)
        first = ichar(word(k:k))
        word = words(2)
        grid(i, j) = i * (ichar(word(k:k)) - first)
      end do
    end do
    wrong = count([((grid(i, j) /= i * (17 - 2 * j), i = -1, 38), j = 1, 3)])
  end function

  subroutine count_up(row)
    !$omp declare target
    integer :: row(8), i
    !$omp parallel do
    do i = 1, 8
      row(i) = row(i) + i
    end do
  end subroutine

  ! A parallel region starts in a team's main thread, and then inside another.
  integer function nested() result(wrong)
    integer :: table(8, 3), j
    table = 0
    !$omp target teams distribute map(tofrom: table)
    do j = 1, 3
      call count_up(table(:, j))
    end do
    !$omp target parallel do map(tofrom: table)
    do j = 1, 3
      call count_up(table(:, j))
    end do
    wrong = count(table /= spread([(2 * j, j = 1, 8)], 2, 3))
  end function

  ! A team runs the statements around a parallel loop once, and shares `total`.
  integer function sequential() result(wrong)
    integer :: table(8, 3), sums(3), total, i, j
    table = 1
    sums = 0
    !$omp target map(table, sums)
    sums(1) = sums(1) + 1
    !$omp parallel do
    do i = 1, 8
      table(i, 1) = table(i, 1) + sums(1)
    end do
    !$omp end target
    !$omp target teams distribute private(total) map(table, sums)
    do j = 1, 3
      total = j
      !$omp parallel do reduction(+: total)
      do i = 1, 8
        total = total + table(i, j)
      end do
      sums(j) = sums(j) + total
    end do
    wrong = count(sums /= [18, 10, 11])
    ! The optimizer would run this in SPMD mode, with a `last` for each thread.
    !$omp target map(table)
    block
      integer :: last
      last = 0
      !$omp parallel do reduction(+: last)
      do i = 1, 8
        last = last + i
      end do
      !$omp parallel do
      do i = 1, 8
        table(i, 1) = last
      end do
    end block
    !$omp end target
    wrong = wrong + count(table(:, 1) /= 36)
    ! The output statement keeps this region in generic mode.
    !$omp target teams map(table)
    if (table(1, 1) == 0) print *, 'unset'
    !$omp distribute parallel do
    do i = 1, 8
      table(i, 2) = 5
    end do
    !$omp distribute parallel do
    do i = 1, 8
      table(i, 3) = 5
    end do
    !$omp end target teams
    wrong = wrong + count(table(:, 2:) /= 5)
  end function
end module

program main
  use regions
  implicit none
  integer :: wrong(6)
  wrong(1) = spmd()
  wrong(2) = reduction()
  wrong(3) = generic()
  wrong(4) = descriptor()
  wrong(5) = nested()
  wrong(6) = sequential()
  print *, 'wrong:', wrong
  if (any(wrong /= 0)) stop 1
end program
