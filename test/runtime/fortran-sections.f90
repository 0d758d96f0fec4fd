! The descriptors that flang makes register the bytes that a section touches.
! REQUIRES: cuda-headers, flang
! RUN: flang -c %s -o %t.o && flang %t.o %with_runtime -o %t && %t

program sections
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function hold(array, flags) bind(c, name="gpufix_host_register_cfi")
      import
      type(*), dimension(..) :: array
      integer(c_int), value :: flags
    end function
    integer(c_int) function drop(array) bind(c, name="gpufix_host_unregister_cfi")
      import
      type(*), dimension(..) :: array
    end function
    integer(c_size_t) function pinned_bytes() bind(c, name="standin_pinned_bytes")
      import
    end function
    logical(c_bool) function is_pinned(ptr, bytes) bind(c, name="standin_is_pinned")
      import
      type(c_ptr), value :: ptr
      integer(c_size_t), value :: bytes
    end function
  end interface
  type, bind(c) :: pair
    real(c_double) :: x, y
  end type
  real(c_float), target :: a(10, -2:5)
  type(pair), target :: pairs(5)

  call check(a, c_loc(a), 320)
  call check(a(3, 1), c_loc(a(3, 1)), 4)
  call check(a(9:3:-2, 0), c_loc(a(3, 0)), 28)
  call check(a(2:3, 4:0:-4), c_loc(a(2, 0)), 168)
  call check(a(5:4, :), c_loc(a), 0)
  call check(pairs, c_loc(pairs), 80)
  call check(pairs%y, c_loc(pairs(1)%y), 72)
contains
  subroutine check(array, first, bytes)
    type(*), dimension(..), target :: array
    type(c_ptr), value :: first
    integer, value :: bytes
    if (hold(array, 0) /= 0) error stop 1
    if (pinned_bytes() /= bytes) error stop 2
    if (.not. is_pinned(first, int(bytes, c_size_t))) error stop 3
    if (drop(array) /= 0) error stop 4
    if (pinned_bytes() /= 0) error stop 5
  end subroutine
end program
