! The subgroup markers, by their generic names, from unoptimized Fortran.
! REQUIRES: flang
! RUN: rm -rf %t && mkdir %t
! RUN: flang -fsyntax-only -J%t %root/runtime/fortran/gpufix.f90
! RUN: flang -O0 -c -emit-llvm -J%t %s -o %t/cpu.bc
! RUN: %opt -passes='gpufix<device-code;kernel=lanes;arch=sm_80>' %t/cpu.bc -o %t/gpu.bc
! RUN: gpufix-sim %t/gpu.bc --kernel lanes --grid 1 --block 4 --print --arg buffer=i32:6 | FileCheck %s
! CHECK: argument 0: 32 10 2 6 -3 3

subroutine lanes(out) bind(c)
  use gpufix
  integer :: out(6), found(6), lane
  lane = gpufix_lane_id()
  found(1) = gpufix_subgroup_size()
  found(2) = int(gpufix_ballot(mod(lane, 2)))
  found(3) = gpufix_shuffle(lane, 2)
  found(4) = int(gpufix_reduce_add(real(lane)))
  found(5) = int(gpufix_reduce_min(-int(lane, 8)))
  found(6) = int(gpufix_reduce_max(dble(lane)))
  if (lane == 0) out = found
end subroutine
